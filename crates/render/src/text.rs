//! The report for a terminal. It opens with the verdict and all that fails, and ends with the verdict again, where the eye lands.

use std::collections::BTreeSet;

use dissent_results::{Disposition, End, Note, Report, Skip, Untested, Verdict, View};

use crate::page::{Page, Screen, plural, thousands};
use crate::{changes, crates, detail, headlines, table, words};

/// A longer list of untested crates gives their names alone. The JSON has the versions.
const MOST_IN_FULL: usize = 12;

pub fn render(report: &Report) -> String {
    render_on(report, Screen::default())
}

pub fn render_on(report: &Report, screen: Screen) -> String {
    let mut page = Page::on(screen);
    let is_bad = report.verdict() != Verdict::Pass;
    if report.error.is_none()
        && report.product.is_none()
        && matches!(report.view, View::Changes | View::Table)
    {
        write_opening(&mut page, report);
    }
    report.tried.iter().for_each(|tried| crate::tried::write(&mut page, tried));
    report.product.iter().for_each(|made| crate::product::write(&mut page, made));
    report.history.iter().for_each(|update| crate::history::write(&mut page, update));
    page.gap();
    crate::timing::write(&mut page, report);
    match report.view {
        View::Plain => {}
        View::Table => report.runs.iter().for_each(|run| table::write(&mut page, report, run)),
        View::Changes => changes::write(&mut page, report),
        View::Full => report.findings.iter().for_each(|finding| detail::write_in_full(&mut page, finding)),
    }
    page.gap();
    write_untested(&mut page, report);
    crates::write_compared(&mut page, report);
    write_notes(&mut page, report);
    if report.error.is_none() && (report.view != View::Plain || is_bad) {
        page.alert(is_bad, |page| page.line(0, verdict_line(report)));
    }
    page.into_text()
}

/// What is routine shares one paragraph.
fn write_notes(page: &mut Page, report: &Report) {
    let mut routine = Vec::new();
    for note in &report.notes {
        match note {
            Note::BuiltWith { .. } | Note::NoneMalicious => routine.push(words::note::sentence(note)),
            _ => page.paragraph(0, 2, words::note::sentence(note)),
        }
    }
    if report.error.is_none() {
        let has_run = !report.runs.is_empty();
        if has_run && page.screen.is_verbose && !report.cpu_features.is_empty() {
            routine.push(format!("CPU features: {}.", report.cpu_features.join(" ")));
        }
        if let Some(confinement) = &report.confinement {
            routine.push(format!("Confinement: {}.", words::confinement::level(confinement)));
            routine.extend(report.seed.filter(|_| has_run).map(|seed| format!("Seed: {seed}.")));
        }
    }
    if !routine.is_empty() {
        page.paragraph(0, 2, routine.join(" "));
    }
}

/// A report with nothing new is short, and needs none.
fn write_opening(page: &mut Page, report: &Report) {
    let is_bad = report.verdict() != Verdict::Pass;
    if !is_bad && report.findings.iter().all(|finding| finding.status > Disposition::Accepted) {
        return;
    }
    page.alert(is_bad, |page| page.paragraph(0, 2, verdict_line(report)));
    let headlines = headlines::of(&report.findings);
    // A lone change comes next anyway.
    if report.view == View::Table || headlines.iter().map(|headline| headline.changes).sum::<usize>() > 1 {
        headlines.iter().for_each(|it| page.paragraph(2, 4, format!("{}: {}", it.title(), it.deeds)));
    }
    page.gap();
}

pub(crate) fn write_untested(page: &mut Page, report: &Report) {
    let untested = words::ledger::untested(&report.ledger);
    let mut pending: Vec<&Untested> = untested.iter().collect();
    pending.sort_by_key(|untested| !untested.fails);
    while let Some(&first) = pending.first() {
        let alike = pending.extract_if(.., |other| (&other.why, other.fails) == (&first.why, first.fails));
        let what: Vec<&str> = alike.map(|untested| untested.what.as_str()).collect();
        let (title, mut why) = (if first.fails { "NOT TESTED" } else { "Not tested" }, first.why.lines());
        let reason = why.next().unwrap_or_default();
        match what.as_slice() {
            [only] => page.paragraph(0, 2, format!("{title}: {only}: {reason}")),
            many if many.len() > MOST_IN_FULL && !first.fails => {
                page.paragraph(
                    0,
                    2,
                    format!("{title} ({reason}; {} in all): {}", many.len(), abridged(many)),
                );
            }
            _ => page.paragraph(0, 2, format!("{title} ({reason}): {}", what.join(", "))),
        }
        why.for_each(|line| page.line(2, line));
    }
    page.gap();
}

pub(crate) fn verdict_line(report: &Report) -> String {
    let count = |status| report.findings.iter().filter(|finding| finding.status == status).count();
    let failing = report.findings.iter().filter(|finding| finding.fails).count();
    let statuses = [Disposition::New, Disposition::Known, Disposition::Accepted, Disposition::Shared];
    let counts: Vec<String> = statuses
        .iter()
        .filter(|&&status| count(status) > 0)
        .map(|&status| format!("{} {}", count(status), status.name()))
        .collect();
    let mut parts = vec![match (report.findings.len(), failing) {
        (0, _) => "no findings".to_owned(),
        (all, 0) => format!("{} ({}), none failing", plural(all, "finding"), counts.join(", ")),
        (all, failing) => {
            format!("{} ({}), {failing} failing", plural(all, "finding"), counts.join(", "))
        }
    }];
    if let Some(crates) = &report.crates {
        parts.push(crates::coverage(crates));
    }
    let targets: BTreeSet<&str> = report
        .runs
        .iter()
        .filter(|run| run.comparisons > 0)
        .filter_map(|run| run.target.as_deref())
        .collect();
    if !targets.is_empty() {
        parts.push(format!("also on {}", Vec::from_iter(targets).join(", ")));
    }
    parts.extend(report.shard.map(|shard| format!("shard {}/{}", shard.index, shard.count)));
    if report.ledger.entries().iter().any(|entry| entry.end == End::Skipped(Skip::Narrowed)) {
        parts.push("narrowed by --only or --skip".to_owned());
    }
    if !report.runs.is_empty() {
        parts.push(format!("{} comparisons in {:.0} s", thousands(report.comparisons), report.seconds));
    }
    let verdict = match report.verdict() {
        Verdict::Pass => "PASS",
        Verdict::Findings => "FINDINGS",
        Verdict::Error => "ERROR",
        Verdict::Incomplete => "INCOMPLETE",
    };
    format!("{verdict}: {}", parts.join("; "))
}

/// A long list by its first words, which are names. If those tell nothing apart, by its first entries.
fn abridged(entries: &[&str]) -> String {
    let mut names: Vec<&str> = entries.iter().filter_map(|entry| entry.split(' ').next()).collect();
    let distinct = BTreeSet::from_iter(&names).len();
    names.dedup();
    if distinct * 2 > entries.len() { names.join(" ") } else { format!("{}, …", entries[..3].join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_still_names_something() {
        assert_eq!(abridged(&["hex 1 → 2", "hex 3 → 4", "sha2 1 → 2"]), "hex sha2");
        let costs = ["the cost of add", "the cost of sign", "the cost of verify", "the cost of prove"];
        assert_eq!(
            abridged(&["leaks in a", "the cost of a"].repeat(4)),
            "leaks in a, the cost of a, leaks in a, …"
        );
        assert_eq!(abridged(&costs), "the cost of add, the cost of sign, the cost of verify, …");
    }
}
