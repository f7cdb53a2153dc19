//! An audit in words: what changed, and what both sides do.

use dissent_oracles::Kind;
use dissent_results::{Disposition, Finding, Report};

use crate::page::Page;
use crate::{change, crates};

pub fn write(page: &mut Page, report: &Report) {
    crates::write_compared(page, report);
    page.gap();
    let is_change = |finding: &&Finding| matches!(finding.status, Disposition::New | Disposition::Accepted);
    change::write_all(page, report, report.findings.iter().filter(is_change).collect());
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
