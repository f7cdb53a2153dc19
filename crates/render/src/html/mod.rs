//! One HTML page, with no script and nothing to fetch. The template escapes every value but the
//! charts, and no outside text goes into a chart.

mod bytes;
mod chart;
mod costs;
mod findings;

use std::path::Path;

use anyhow::Result;
use dissent_results::{Finding, History, Saved, Untested, Verdict};
use minijinja::{Environment, Value, context};

use crate::page::{plural, printable_lines, thousands};

/// `earlier` are stored findings that no result has, and `unread` what couldn't be read.
pub fn render(
    results: &[Saved],
    earlier: &[Finding],
    history: Option<&History>,
    unread: &[Untested],
    out: &Path,
) -> Result<String> {
    let shifts = history.map(|history| history.shifts.as_slice()).unwrap_or_default();
    let findings = || results.iter().flat_map(|result| &result.findings);
    let untested: Vec<&Untested> =
        unread.iter().chain(results.iter().flat_map(|result| &result.untested)).collect();
    let has = |verdict: Verdict| results.iter().any(|result| result.verdict == verdict);
    let verdict = match () {
        () if has(Verdict::Error) => Verdict::Error,
        () if has(Verdict::Findings) => Verdict::Findings,
        () if has(Verdict::Incomplete) || results.is_empty() || !unread.is_empty() => Verdict::Incomplete,
        () => Verdict::Pass,
    };
    let counts = [
        (findings().filter(|finding| finding.fails).count(), "failing finding", ""),
        (findings().filter(|finding| !finding.fails).count(), "finding", " known, shared or only noted"),
        (earlier.len(), "finding", " from earlier or unfinished runs"),
        (untested.iter().filter(|untested| untested.fails).count(), "thing", " asked for and not tested"),
        (shifts.iter().filter(|shift| shift.is_open).count(), "unexplained shift", " in cost"),
    ];
    let counts =
        counts.into_iter().filter(|count| count.0 > 0).map(|(count, noun, rest)| plural(count, noun) + rest);
    let result = |result: &Saved| {
        context! {
            title => result.title,
            verdict => result.verdict,
            ended => result.ended.map(|time| time.strftime("%Y-%m-%d %H:%M UTC").to_string()),
            work => format!("{} comparisons in {:.0} s", thousands(result.comparisons), result.seconds),
            error => result.error,
            confinement => result.confinement,
            notes => result.notes,
            reach => result.reach,
            unreached => result.unreached,
            crates => result.details.get("crates"),
            review => result.details.get("review"),
            study => result.details.get("study"),
            costs => costs::measured(result),
        }
    };
    let page = context! {
        verdict,
        counts => Value::from_iter(counts),
        results => Value::from_iter(results.iter().map(result)),
        matrices => Value::from_iter(results.iter().flat_map(findings::matrices)),
        failing => Value::from_iter(findings().filter(|finding| finding.fails).map(|finding| findings::card(finding, out))),
        others => Value::from_iter(findings().filter(|finding| !finding.fails).map(|finding| findings::card(finding, out))),
        earlier => Value::from_iter(earlier.iter().map(|finding| findings::card(finding, out))),
        untested,
        history => history.map(costs::over_time),
        style => Value::from_safe_string(include_str!("style.css").to_owned()),
        version => env!("CARGO_PKG_VERSION"),
    };

    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    // Escaping keeps text from being markup. It doesn't keep a control character from reordering a line.
    templates.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => minijinja::escape_formatter(out, state, &printable_lines(text).into()),
        None => minijinja::escape_formatter(out, state, value),
    });
    Ok(templates.render_named_str("page.html", include_str!("page.html"), page)?)
}
