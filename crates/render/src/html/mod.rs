//! One HTML page, with no script and nothing to fetch. The template escapes every value but the
//! charts, and no outside text goes into a chart.

mod audit;
mod bytes;
mod chart;
mod costs;
mod findings;

use std::path::Path;

use anyhow::Result;
use dissent_results::{CrateChange, Finding, History, Saved, Untested, Verdict};
use minijinja::{Environment, Value, context};

use crate::page::{plural, printable_lines, thousands};

/// The crates' diffs mark the rest.
const MOST_UNREACHED: usize = 12;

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
    let changes: Vec<Vec<CrateChange>> = results.iter().map(audit::changed_crates).collect();
    let cards = |fails: bool| {
        let of_result =
            |(result, changes): (&Saved, &Vec<CrateChange>)| findings::cards(result, changes, fails, out);
        Value::from_iter(results.iter().zip(&changes).flat_map(of_result))
    };
    let result = |(result, changes): (&Saved, &Vec<CrateChange>)| {
        context! {
            title => result.title,
            verdict => result.verdict,
            ended => result.ended.map(|time| time.strftime("%Y-%m-%d %H:%M UTC").to_string()),
            work => format!("{} comparisons in {:.0} s", thousands(result.comparisons), result.seconds),
            error => result.error,
            confinement => result.confinement,
            notes => result.notes,
            reach => result.reach,
            unreached => Vec::from_iter(result.unreached.iter().filter(|lines| !lines.ran_on_target).take(MOST_UNREACHED)),
            coverage => (!changes.is_empty()).then(|| crate::crates::coverage(changes)),
            headlines => Value::from_iter(crate::headlines::of(&result.findings).iter().map(|it| context! { title => it.title(), deeds => it.deeds })),
            crates => audit::rows(result, changes),
            to_read => audit::to_read(result),
            study => result.details.get("study"),
            costs => costs::measured(result),
        }
    };
    let page = context! {
        verdict,
        counts => Value::from_iter(counts),
        results => Value::from_iter(results.iter().zip(&changes).map(result)),
        matrices => Value::from_iter(results.iter().flat_map(findings::matrices)),
        failing => cards(true),
        others => cards(false),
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
