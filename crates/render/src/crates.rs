//! An audit's crates in words: which were compared, and what never ran.

use dissent_results::{CrateChange, HarnessKind, Report, Standing, Unreached, Why};

use crate::page::{Page, plural, thousands};

const MOST_UNREACHED: usize = 5;

pub fn write_compared(page: &mut Page, report: &Report) {
    for change in report.crates.iter().flatten().filter(|change| change.standing == Standing::Compared) {
        let mut line = format!("Tested {} {}", change.name, change.sides());
        if change.old == change.new && !change.features.is_empty() {
            line += &format!(" (features {})", change.features.join(" "));
        }
        let is_itself = |host: &&String| host.split(['@', '/', '+']).next() == Some(&change.name);
        let hosts: Vec<&str> =
            change.through.iter().filter(|host| !is_itself(host)).map(String::as_str).collect();
        if !hosts.is_empty() {
            line += &format!(", through {}", hosts.join(" and "));
        }
        page.paragraph(0, 2, line + &harnesses(change));
    }
}

/// Only an adapter can have a specification behind it, so a reader is told which ran.
fn harnesses(change: &CrateChange) -> String {
    let by = match change.harnesses[..] {
        [HarnessKind::Generated] => "a generated harness",
        [HarnessKind::Adapter] => return ", by an adapter".to_owned(),
        [] => return String::new(),
        _ => "an adapter and a generated harness",
    };
    let mut counts = Vec::new();
    if let Some(it) = &change.functions {
        counts.push(format!("{} of {} called", it.called, plural(it.functions, "function")));
        counts
            .extend((!it.added_functions.is_empty()).then(|| format!("{} added", it.added_functions.len())));
        counts.extend(
            (!it.removed_functions.is_empty()).then(|| format!("{} removed", it.removed_functions.len())),
        );
    }
    if counts.is_empty() { format!(", by {by}") } else { format!(", by {by}: {}", counts.join(", ")) }
}

/// Such as "2 of 9 changed crates tested, 3 with the same code, 4 only read".
pub fn coverage(crates: &[CrateChange]) -> String {
    let count = |standing| crates.iter().filter(|change| change.standing == standing).count();
    let mut line =
        format!("{} of {} tested", count(Standing::Compared), plural(crates.len(), "changed crate"));
    let others = [
        (Standing::SameCode, "with the same code"),
        (Standing::Read, "only read"),
        (Standing::Failed, "failed"),
    ];
    for (standing, words) in others.into_iter().filter(|(standing, _)| count(*standing) > 0) {
        line += &format!(", {} {words}", count(standing));
    }
    line
}

pub fn write_reach(page: &mut Page, report: &Report) {
    let Some(reach) = &report.reach else { return };
    let ran = match (reach.ran_lines * 100).checked_div(reach.changed_lines) {
        Some(share) => {
            let all = plural(reach.changed_lines, "changed line");
            format!("{} of {all} ran ({share}%).", thousands(reach.ran_lines as u64))
        }
        None => "No change is in a line of Rust that can run.".to_owned(),
    };
    page.line(0, if report.unreached.is_empty() { ran } else { format!("{ran} These never did:") });
    for lines in report.unreached.iter().take(MOST_UNREACHED) {
        page.line(2, format!("{} {}:{}: {}", lines.package, lines.file, lines.line, why_unreached(lines)));
        for line in lines.source.iter().take(2) {
            page.line(6, format!("| {:.100}", line.replace('\t', "    ")));
        }
    }
    if report.unreached.len() > MOST_UNREACHED {
        page.line(
            2,
            format!("and {} more, which --format json lists", report.unreached.len() - MOST_UNREACHED),
        );
    }
    page.gap();
}

fn why_unreached(lines: &Unreached) -> String {
    let why = match (lines.why, &lines.condition, &lines.declaration) {
        (Why::BranchNeverTaken, Some(condition), _) => format!("a branch never taken, on `{condition:.70}`"),
        (Why::BranchNeverTaken, None, _) => "a branch never taken".to_owned(),
        (Why::FunctionNeverCalled, _, Some(name)) => format!("`{name:.70}` is named by no code that ran"),
        (Why::FunctionNeverCalled, _, None) => "a function never called".to_owned(),
        (Why::NotCompiled, ..) => "not compiled for this target and these features".to_owned(),
        (Why::NoCoverage, ..) => "code that coverage doesn't see".to_owned(),
    };
    if lines.deleted { format!("deleted, and on the old side {why}") } else { why }
}
