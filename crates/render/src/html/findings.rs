//! Findings for the page: the matrix of class by library, and a card for each.

use std::path::Path;

use dissent_oracles::Value as Field;
use dissent_results::{Answer, CrateChange, Finding, Run, Saved};
use minijinja::{Value, context};

use super::bytes::marked;
use super::{audit, chart};
use crate::change::{self, Entry};
use crate::page::thousands;
use crate::values;
use crate::{cause, crates, detail, table};

const MOST_ITEMS: usize = 16;
const HUNK_LINES: usize = 12;
const MOST_PLACES: usize = 4;

pub fn matrices(result: &Saved) -> impl Iterator<Item = Value> {
    let matrix = |run: &Run| {
        let classes = table::classes(&result.findings, run);
        // In an audit every finding is the new side's, which comes second.
        let is_shown = |&at: &usize| {
            run.audited.is_none()
                || classes.iter().flatten().any(|finding| finding.subject == run.subjects[at])
        };
        let columns: Vec<usize> = (0..run.subjects.len()).filter(is_shown).collect();
        let row = |class: &Vec<&Finding>| {
            let cell = |&at: &usize| {
                let own = class
                    .iter()
                    .filter(|finding| finding.subject == run.subjects[at])
                    .min_by_key(|finding| !finding.fails);
                context! { text => table::cell(class, run, at), anchor => own.map(|own| anchor(own)), fails => own.is_some_and(|own| own.fails) }
            };
            context! { title => table::title(class[0]), cells => Value::from_iter(columns.iter().map(cell)) }
        };
        context! {
            primitive => run.primitive,
            profile => run.profile,
            comparisons => thousands(run.comparisons),
            subjects => run.subjects,
            groups => run.groups.as_ref().map(|groups| context! {
                headline => crate::groups::headline(groups),
                members => groups.members,
                tables => (!groups.inputs.is_empty()).then(|| [crate::groups::answers(groups, &run.primitive), crate::groups::contrasts(groups)]),
            }),
            columns => Value::from_iter(columns.iter().map(|&at| run.subjects[at].splitn(2, '@').collect::<Value>())),
            rows => Value::from_iter(classes.iter().map(row)),
        }
    };
    // A generated harness has no classes, and one subject on each side.
    result.runs.iter().filter(|run| run.calls.is_empty() && run.target.is_none()).map(matrix)
}

/// A card for each change, or outside an audit for each finding. `changes` are the result's crates.
pub fn cards(result: &Saved, changes: &[CrateChange], fails: bool, out: &Path) -> Vec<Value> {
    let findings = result.findings.iter().filter(|finding| finding.fails == fails);
    let (grouped, single): (Vec<&Finding>, Vec<&Finding>) = findings.partition(|it| it.change.is_some());
    let of_change = |entry: &Entry| {
        let example = entry.example();
        let excerpt = cause::excerpt(changes, example, HUNK_LINES);
        context! {
            also => change::other_deeds(example, entry.others()),
            other_anchors => Value::from_iter(entry.others().iter().map(|other| anchor(other))),
            crate_anchor => crates::of_finding(changes, example).map(audit::anchor),
            hunk => excerpt.map(|it| audit::hunk(it.hunk, it.positions)),
            ..card(example, out)
        }
    };
    change::entries(grouped).iter().map(of_change).chain(single.into_iter().map(|it| card(it, out))).collect()
}

pub fn card(finding: &Finding, out: &Path) -> Value {
    let right = finding.specification.as_ref().map(|model| &model.outcome);
    let reference = finding.expected.as_ref().or(right);
    let row = |name: &str, answer: &Answer, against: Option<&Answer>| {
        context! {
            name,
            status => answer.status.name(),
            differs => against.is_some_and(|other| other.status != answer.status),
            value => answer.value,
            bytes => answer.hex.as_deref().filter(|_| answer.value.is_none()).map(|hex| marked(hex, against.and_then(|other| other.hex.as_deref()))),
            detail => answer.detail,
        }
    };
    let mut outcomes: Vec<(&String, &Answer)> = finding.outcomes.iter().collect();
    outcomes.sort_by_key(|(name, _)| (*name != "old", **name != finding.subject));
    let model = finding
        .specification
        .iter()
        .map(|model| row(&format!("profile {}", model.profile), &model.outcome, None));
    let other = finding
        .expected
        .iter()
        .filter(|&expected| Some(expected) != right && !finding.outcomes.contains_key("old"));
    let rows = model.chain(other.map(|expected| row("expected", expected, None)));
    let rows = rows.chain(outcomes.into_iter().map(|(name, answer)| row(name, answer, reference)));

    let leak = finding.timing.as_ref().and_then(|timing| timing.leak.as_ref());
    context! {
        anchor => anchor(finding),
        subject => finding.subject,
        summary => finding.summary,
        place => finding.function.clone().unwrap_or([&finding.primitive, &finding.call.operation, &finding.class].map(String::as_str).join(" ")),
        tags => format!("{}, {}, {}", finding.kind.name(), finding.status.name(), finding.id),
        explanation => finding.explanation,
        remark => finding.remark,
        calls => finding.calls,
        call => finding.calls.is_none().then(|| values::input(finding, true)),
        input => finding.calls.is_none().then(|| input(finding)),
        runs => Value::from_iter(finding.lines.iter().take(MOST_PLACES).map(|line| cause::place(line, finding))),
        is_of_source => finding.kind.is_of_source(),
        accept => detail::accept_command(finding, out),
        outcomes => Value::from_iter(rows),
        lines => Value::from_iter(detail::ruling(finding).into_iter().chain(detail::particulars(finding, true)).chain(cause::remarks(finding))),
        leak => leak.and_then(|leak| Some(context! { fixed => leak.fixed, chart => chart::distributions(leak.percentiles_ns.as_ref()?) })),
        replay => detail::replay_command(finding, out),
    }
}

fn anchor(finding: &Finding) -> String {
    format!("f{:x}", xxhash_rust::xxh3::xxh3_64(format!("{} {}", finding.id, finding.subject).as_bytes()))
}

/// Where a property pairs the input with another, as malleability does, their differences are marked.
fn input(finding: &Finding) -> Vec<Value> {
    let related = finding.property.iter().flat_map(|property| &property.related);
    let twin = related.map(|related| &related.call).find(|call| call.operation == finding.call.operation);
    let mut rows = Vec::new();
    for (name, field) in &finding.call.input.0 {
        let row = |name: &str, hex: &str, other: Option<&str>| context! { name, bytes => marked(hex, other) };
        match (field, twin.and_then(|twin| twin.input.0.get(name))) {
            (Field::Word(hex), Some(Field::Word(other))) if hex != other => {
                rows.extend([
                    row(name, hex, Some(other)),
                    row(&format!("{name} of its twin"), other, Some(hex)),
                ]);
            }
            // A shorter value, and a choice, are shown whole in the line above the table.
            (Field::Word(hex), _) if hex.len() > 512 => rows.push(row(name, hex, None)),
            (Field::List(items), _) => rows.extend(
                items.iter().take(MOST_ITEMS).filter(|hex| hex.len() > 512).map(|hex| row(name, hex, None)),
            ),
            _ => {}
        }
    }
    rows
}
