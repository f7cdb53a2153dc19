//! An audit's crates for the page, each with its diff.

use std::ops::Range;

use dissent_results::{CrateChange, Finding, Hunk, Saved, Standing};
use minijinja::{Value, context};

use crate::page::{plural, some_of, thousands};
use crate::{change, crates, review};

/// Empty if the result isn't an audit's.
pub fn changed_crates(result: &Saved) -> Vec<CrateChange> {
    let listed = result.details.get("crates").cloned();
    listed.and_then(|crates| serde_json::from_value(crates).ok()).unwrap_or_default()
}

/// Those that need a look come first.
pub fn rows(result: &Saved, changes: &[CrateChange]) -> Vec<Value> {
    let findings_in = |change: &CrateChange| -> Vec<&Finding> {
        let is_its = |finding: &&Finding| {
            finding.change.is_some()
                && crates::of_finding(changes, finding).is_some_and(|it| std::ptr::eq(it, change))
        };
        result.findings.iter().filter(is_its).collect()
    };
    let mut changes: Vec<(&CrateChange, Vec<&Finding>)> =
        changes.iter().map(|it| (it, findings_in(it))).collect();
    changes.sort_by_key(|(change, findings)| {
        let fails = findings.iter().any(|finding| finding.fails);
        (
            !fails,
            change.standing != Standing::Failed,
            findings.is_empty(),
            change.standing != Standing::Compared,
        )
    });
    changes.into_iter().map(|(change, findings)| row(change, findings)).collect()
}

fn row(change: &CrateChange, findings: Vec<&Finding>) -> Value {
    let (background, entries) = (&change.background, change::entries(findings));
    let lines = change.lines.filter(|lines| lines.changed_lines > 0);
    context! {
        anchor => anchor(change),
        name => change.name,
        versions => change.sides(),
        standing => crates::standing(change.standing),
        fails => change.standing == Standing::Failed || entries.iter().any(|entry| entry.example().fails),
        changes => (!entries.is_empty()).then(|| plural(entries.len(), "change")),
        lines => lines.map(|it| format!("{} of {} ran", thousands(it.ran_lines as u64), plural(it.changed_lines, "line"))),
        dependents => some_of(&background.dependents, 6),
        url => background.diff_url.as_ref().filter(|url| url.starts_with("https://diff.rs/")),
        changelog => background.changelog,
        hunks => Value::from_iter(background.diff.iter().map(|it| hunk(it, 0..it.lines.len()))),
        is_partial => background.diff_is_partial,
    }
}

pub fn anchor(change: &CrateChange) -> String {
    format!("c{:x}", xxhash_rust::xxh3::xxh3_64(format!("{} {}", change.name, change.sides()).as_bytes()))
}

pub fn hunk(hunk: &Hunk, positions: Range<usize>) -> Value {
    let mut lines = Vec::new();
    for (at, line) in hunk.numbered().into_iter().enumerate().filter(|(at, _)| positions.contains(at)) {
        let reach = match () {
            () if hunk.ran.contains(&at) => "ran",
            () if hunk.unreached.contains(&at) => "unreached",
            () => "",
        };
        let change = match (line.old, line.new) {
            (None, _) => "added",
            (_, None) => "deleted",
            _ => "",
        };
        lines.push(context! { number => line.new.or(line.old), text => line.text, reach, change });
    }
    context! { file => hunk.file, lines }
}

/// The most worrying first.
pub fn to_read(result: &Saved) -> Vec<Value> {
    let listings = review::advisories(&result.advisories).into_iter().chain(review::listings(&result.review));
    listings.map(|it| context! { title => it.title, entries => it.entries }).collect()
}
