//! An audit in words: what changed, and what both sides do.

use std::collections::BTreeSet;

use dissent_oracles::{Family, Kind};
use dissent_results::{Disposition, Finding, Page, Report};

use crate::{crates, detail};

const MOST_NAMED: usize = 12;

pub fn write(page: &mut Page, report: &Report) {
    crates::write_compared(page, report);
    page.gap();
    let is_change = |finding: &&Finding| matches!(finding.status, Disposition::New | Disposition::Accepted);
    let mut changes: Vec<&Finding> = report.findings.iter().filter(is_change).collect();
    // One fault often shows in several members of a family.
    let place = |finding: &Finding| {
        let alone = (finding.kind == Kind::BuildChange).then(|| finding.subject.clone());
        (
            alone,
            finding.audited.clone(),
            dissent_oracles::primitive(&finding.primitive)
                .and_then(|member| Family::of(member.spec()))
                .map(|family| family.name),
            finding.call.operation.clone(),
            finding.class.clone(),
        )
    };
    while let Some(first) = changes.first().map(|first| place(first)) {
        write_class(page, report, &Vec::from_iter(changes.extract_if(.., |other| place(other) == first)));
    }
    write_unchanged(page, report, Disposition::Shared, "Both sides have these, which fail nothing:");
    write_unchanged(
        page,
        report,
        Disposition::Known,
        "Known differences that couldn't be set against the old side:",
    );
    crates::write_review(page, report);
    crates::write_reach(page, report);
}

/// One entry for each thing that the new side does, however many modes and routes do it.
fn write_class(page: &mut Page, report: &Report, group: &[&Finding]) {
    let mut pending: Vec<&Finding> = group.to_vec();
    // A broken property is told with the change that brings it.
    let rides_on = |rider: &Finding, change: &Finding| {
        rider.kind == Kind::Violation
            && change.kind == Kind::Divergence
            && (&rider.subject, &rider.primitive, &rider.call.route, rider.status)
                == (&change.subject, &change.primitive, &change.call.route, change.status)
    };
    pending.retain(|finding| !group.iter().any(|change| rides_on(finding, change)));
    while let Some(&first) = pending.first() {
        let alike: Vec<&Finding> = pending
            .extract_if(.., |other| (&other.summary, other.status) == (&first.summary, first.status))
            .collect();
        let riders: Vec<&Finding> = group
            .iter()
            .copied()
            .filter(|rider| alike.iter().any(|change| rides_on(rider, change)))
            .collect();
        let has_several = report.runs.iter().any(|run| run.primitive != first.primitive);
        let place =
            [if has_several { &first.primitive } else { "" }, &first.call.operation, &first.class].join(" ");
        let place =
            if first.kind == Kind::BuildChange { String::new() } else { format!(": {}", place.trim()) };
        let other_modes = alike.iter().filter(|other| other.subject != first.subject);
        let other_primitives = alike.iter().filter(|other| other.primitive != first.primitive);
        let modes: BTreeSet<&str> = other_modes
            .filter_map(|other| other.subject.split('@').next())
            .chain(other_primitives.map(|other| other.primitive.as_str()))
            .collect();
        let modes = Vec::from_iter(modes).join(", ");
        page.paragraph(
            0,
            2,
            format!(
                "{} {}{place}{}",
                first.subject,
                first.summary,
                if modes.is_empty() { modes } else { format!(" (also {modes})") }
            ),
        );
        page.paragraph(2, 0, &first.explanation);
        if !first.outcomes.is_empty() {
            page.line(2, format!("input: {}", detail::fields(&first.primitive, &first.call, false)));
        }
        let sides = ["old", "new"]
            .into_iter()
            .filter_map(|side| Some(format!("{side}: {}", detail::answer(first.outcomes.get(side)?, false))));
        let mut lines: Vec<String> = sides.chain(detail::ruling(first)).collect();
        lines.extend(detail::particulars(riders.first().unwrap_or(&first), false));
        lines.extend(first.remark.clone());
        let others: Vec<&str> = alike[1..].iter().chain(&riders).map(|finding| finding.id.as_str()).collect();
        let others =
            if others.is_empty() { String::new() } else { format!("   (also {})", abridged(&others)) };
        lines.extend(detail::replay_command(first, &report.out).map(|command| command + &others));
        lines.into_iter().for_each(|line| page.line(2, line));
        page.gap();
    }
}

fn write_unchanged(page: &mut Page, report: &Report, status: Disposition, title: &str) {
    let mut findings: Vec<&Finding> =
        report.findings.iter().filter(|finding| finding.status == status).collect();
    let mode = |finding: &Finding| finding.subject.split('@').next().unwrap_or_default().to_owned();
    findings.sort_by_key(|finding| mode(finding));
    if !findings.is_empty() {
        page.line(0, title);
    }
    for group in findings.chunk_by(|a, b| mode(a) == mode(b)) {
        let mut classes: Vec<String> = Vec::new();
        for finding in group {
            let advisory =
                finding.advisory.as_ref().filter(|id| !classes.iter().any(|class| class.contains(*id)));
            if !classes.iter().any(|class| class.split(' ').next() == Some(&finding.class)) {
                let is_grave = finding.kind != Kind::Divergence && finding.kind != Kind::Violation;
                let remarks: Vec<&str> = is_grave
                    .then_some(&finding.summary)
                    .into_iter()
                    .chain(advisory)
                    .map(String::as_str)
                    .collect();
                classes.push(if remarks.is_empty() {
                    finding.class.clone()
                } else {
                    format!("{} ({})", finding.class, remarks.join("; "))
                });
            }
        }
        page.paragraph(2, 2, format!("{}: {}", mode(group[0]), classes.join(", ")));
    }
    page.gap();
}

fn abridged(items: &[&str]) -> String {
    let rest = items.len().saturating_sub(MOST_NAMED);
    items[..items.len() - rest].join(" ")
        + &if rest > 0 { format!(" and {rest} more") } else { String::new() }
}
