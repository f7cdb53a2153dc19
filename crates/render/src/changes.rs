//! An audit in words: what changed, and what both sides do.

use std::collections::{BTreeMap, HashSet};

use dissent_oracles::Kind;
use dissent_results::{Disposition, Finding, Report};

use crate::page::Page;
use crate::{change, crates, review};

pub fn write(page: &mut Page, report: &Report) {
    let entries = change::of_audit(report);
    for of_crate in entries.chunk_by(|a, b| {
        (a.example().fails, &a.example().audited) == (b.example().fails, &b.example().audited)
    }) {
        of_crate.iter().for_each(|entry| entry.write(page, report));
        crates::of_finding(report.changed_crates(), of_crate[0].example())
            .into_iter()
            .for_each(|it| crates::write_background(page, it));
    }
    write_rest(page, report);
}

/// What both sides do, and what to read by hand.
pub fn write_rest(page: &mut Page, report: &Report) {
    write_unchanged(page, report, Disposition::Shared, "Both sides have these, which fail nothing:");
    write_unchanged(
        page,
        report,
        Disposition::Known,
        "Known differences that couldn't be set against the old side:",
    );
    review::write(page, report);
    crates::write_reach(page, report);
}

fn write_unchanged(page: &mut Page, report: &Report, status: Disposition, title: &str) {
    let mut by_mode: BTreeMap<&str, Vec<&Finding>> = BTreeMap::new();
    for finding in report.findings.iter().filter(|finding| finding.status == status) {
        by_mode.entry(finding.subject.split('@').next().unwrap_or_default()).or_default().push(finding);
    }
    if !by_mode.is_empty() {
        page.line(0, title);
    }
    for (mode, findings) in by_mode {
        page.paragraph(2, 2, format!("{mode}: {}", entries(&findings).join(", ")));
    }
    page.gap();
}

/// A wrong answer is named by its class, once. Anything graver is also told for each operation.
fn entries(findings: &[&Finding]) -> Vec<String> {
    let (mut entries, mut told, mut advisories) = (Vec::new(), HashSet::new(), HashSet::new());
    for finding in findings {
        let is_grave = !matches!(finding.kind, Kind::Divergence | Kind::Violation);
        let operation = is_grave.then_some((finding.kind.name(), &finding.call.operation));
        if !told.insert((&finding.class, operation)) {
            continue;
        }
        let mut remarks = Vec::new();
        if is_grave {
            remarks.push(format!("{} {}", finding.call.operation, finding.summary).trim().to_owned());
        }
        remarks.extend(finding.advisory.clone().filter(|id| advisories.insert(id.clone())));
        if remarks.is_empty() {
            entries.push(finding.class.clone());
        } else {
            entries.push(format!("{} ({})", finding.class, remarks.join("; ")));
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_leak_is_told_for_each_operation_and_a_shared_difference_once() {
        let finding = |kind, operation: &str, class: &str| {
            let mut finding = Finding::bare(String::new(), kind, "toy", class);
            finding.call.operation = operation.to_owned();
            finding.summary = "leaks 3 ns".to_owned();
            finding
        };
        let findings = [
            finding(Kind::Divergence, "decode", "padding"),
            finding(Kind::Violation, "encode", "padding"),
            finding(Kind::Leak, "sign", "key"),
            finding(Kind::Leak, "derive", "key"),
        ];
        assert_eq!(
            entries(&findings.each_ref()),
            ["padding", "key (sign leaks 3 ns)", "key (derive leaks 3 ns)"]
        );
    }
}
