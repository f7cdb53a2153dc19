//! An audit's crates in words: which were compared, and what never ran.

use std::collections::BTreeMap;

use dissent_results::{
    Background, CrateChange, Finding, HarnessKind, Report, Standing, TargetLines, Unreached, Why,
};

use crate::page::{Page, plural, some_of, thousands};

const MOST_UNREACHED: usize = 5;
/// Beside a change, which has the reader's attention.
const MOST_UNREACHED_BESIDE_CHANGES: usize = 1;
const WIDEST_OF_CHANGELOG: usize = 200;
/// More crates than this take one line in all.
const MOST_COMPARED: usize = 3;
const MOST_OF_CHANGELOG: usize = 3;

/// The crate that a finding is laid to.
pub fn of_finding<'a>(changes: &'a [CrateChange], finding: &Finding) -> Option<&'a CrateChange> {
    let named = changes.iter().filter(|change| Some(&change.name) == finding.audited.as_ref());
    // A project can hold several releases of one crate.
    named.max_by_key(|change| {
        [&change.old, &change.new].map(|side| finding.versions.iter().any(|it| it.ends_with(side)))
    })
}

pub fn write_background(page: &mut Page, change: &CrateChange) {
    let Background { dependents, changelog, diff_url, .. } = &change.background;
    let title = format!("{} {}", change.name, change.sides());
    let users = (!dependents.is_empty()).then(|| format!(", used by {}", some_of(dependents, 4)));
    let link = diff_url.as_ref().map(|url| format!(" {url}")).unwrap_or_default();
    let said = if changelog.is_some() { "Its changelog says:" } else { "It has no changelog for this." };
    page.paragraph(0, 2, format!("{title}{}.{link} {said}", users.unwrap_or_default()));
    let lines: Vec<&str> = changelog.iter().flat_map(|text| text.lines()).collect();
    let most = if page.screen.is_verbose { lines.len() } else { MOST_OF_CHANGELOG };
    for (at, line) in lines.iter().take(most).enumerate() {
        let rest = if at + 1 == most && lines.len() > most { " […] (-v shows more)" } else { "" };
        page.line(2, format!("| {line:.WIDEST_OF_CHANGELOG$}{rest}"));
    }
    page.gap();
}

pub fn write_compared(page: &mut Page, report: &Report) {
    let compared: Vec<&CrateChange> =
        report.crates.iter().flatten().filter(|change| change.standing == Standing::Compared).collect();
    if compared.len() > MOST_COMPARED && !page.screen.is_verbose {
        let names: Vec<&str> = compared.iter().map(|change| change.name.as_str()).collect();
        return page.paragraph(0, 2, format!("Tested (-v says how): {}", names.join(" ")));
    }
    for change in compared {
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

pub fn standing(standing: Standing) -> &'static str {
    match standing {
        Standing::Compared => "compared",
        Standing::SameCode => "same code",
        Standing::Read => "only read",
        Standing::Failed => "failed",
    }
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
            let is_split = report.unreached.iter().any(|lines| lines.ran_on_target);
            let here = if is_split { " on this machine" } else { "" };
            format!("{} of {all} ran{here} ({share}%).", thousands(reach.ran_lines as u64))
        }
        None => "No change is in a line of Rust that can run.".to_owned(),
    };
    let is_brief = !page.screen.is_verbose && report.findings.iter().any(|finding| finding.change.is_some());
    let most = if is_brief { MOST_UNREACHED_BESIDE_CHANGES } else { MOST_UNREACHED };
    let unreached: Vec<&Unreached> = report.unreached.iter().filter(|lines| !lines.ran_on_target).collect();
    page.line(
        0,
        match unreached.len() {
            0 => ran,
            all if all <= most => format!("{ran} These never did:"),
            all => format!("{ran} These never did, of {all} places that --format json lists:"),
        },
    );
    for lines in unreached.iter().take(most) {
        page.line(2, format!("{} {}:{}: {}", lines.package, lines.file, lines.line, why_unreached(lines)));
        for line in lines.source.iter().take(if is_brief { 0 } else { 2 }) {
            page.line(6, format!("| {:.100}", line.replace('\t', "    ")));
        }
    }
    write_targets(page, report.crates.as_deref().unwrap_or_default());
    page.gap();
}

/// A line for each processor that has changed lines of its own.
fn write_targets(page: &mut Page, crates: &[CrateChange]) {
    let mut by_target: BTreeMap<&str, Vec<(&str, &TargetLines)>> = BTreeMap::new();
    for change in crates {
        for lines in &change.background.targets {
            by_target.entry(&lines.target).or_default().push((&change.name, lines));
        }
    }
    for (target, own) in by_target {
        let names: Vec<String> = own.iter().map(|(name, _)| (*name).to_owned()).collect();
        let all = plural(own.iter().map(|(_, lines)| lines.changed_lines).sum::<usize>(), "changed line");
        let all = format!("{all} of {} that this machine can't run", some_of(&names, 4));
        let ran = own.iter().filter_map(|(_, lines)| lines.ran_lines).reduce(|sum, ran| sum + ran);
        let line = match ran {
            Some(ran) => format!("{target} has {all}. Instructions from {ran} ran there."),
            None if own[0].1.named => format!("{target} has {all}. It isn't known which ran there."),
            None => format!("`--target {target}` would reach {all}."),
        };
        page.paragraph(0, 2, line);
    }
}

fn why_unreached(lines: &Unreached) -> String {
    let why = match (lines.why, &lines.condition, &lines.declaration) {
        _ if lines.target.is_some() => "only for another processor".to_owned(),
        (Why::BranchNeverTaken, Some(condition), _) => format!("a branch never taken, on `{condition:.70}`"),
        (Why::BranchNeverTaken, None, _) => "a branch never taken".to_owned(),
        (Why::FunctionNeverCalled, _, Some(name)) => format!("`{name:.70}` is named by no code that ran"),
        (Why::FunctionNeverCalled, _, None) => "a function never called".to_owned(),
        (Why::NotCompiled, ..) => "not compiled for this target and these features".to_owned(),
        (Why::NoCoverage, ..) => "code that coverage doesn't see".to_owned(),
    };
    if lines.deleted { format!("deleted, and on the old side {why}") } else { why }
}
