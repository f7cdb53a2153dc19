//! JUnit XML: a test for each finding, each search and each thing that wasn't tested.

use std::collections::HashSet;

use anyhow::Result;
use dissent_results::Report;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::detail;
use crate::page::{printable, printable_lines};

pub fn render(report: &Report) -> Result<String> {
    let (mut suite, mut names) = (TestSuite::new("dissent"), HashSet::new());
    let mut add = |class: &str, name: String, mut status: TestCaseStatus, message: &str, text: &str| {
        // GitLab drops a test whose name it has seen.
        let name = (1..)
            .map(|count| if count == 1 { name.clone() } else { format!("{name} ({count})") })
            .find(|name| names.insert(name.clone()));
        status.set_message(printable(message)).set_description(printable_lines(text));
        let mut case = TestCase::new(printable(&name.unwrap_or_default()), status);
        case.set_classname(format!("dissent.{class}"));
        suite.add_test_case(case);
    };
    let failure =
        |fails: bool, kind| if fails { TestCaseStatus::non_success(kind) } else { TestCaseStatus::skipped() };
    let status = if report.error.is_some() {
        TestCaseStatus::non_success(NonSuccessKind::Error)
    } else {
        TestCaseStatus::success()
    };
    add(
        "run",
        "dissent ran to its end".to_owned(),
        status,
        "dissent failed",
        report.error.as_deref().unwrap_or_default(),
    );
    for run in report.runs.iter().filter(|run| run.comparisons > 0) {
        add(
            "search",
            format!("{} was compared in {}", run.primitive, run.subjects.join(", ")),
            TestCaseStatus::success(),
            "",
            "",
        );
    }
    for finding in &report.findings {
        let name = format!("{} {} {} {}", finding.id, finding.subject, finding.call.operation, finding.class);
        let message = format!("{}: {}", finding.status.name(), finding.summary);
        add(
            finding.kind.name(),
            name,
            failure(finding.fails, NonSuccessKind::Failure),
            &message,
            &detail::in_full(finding, &report.out),
        );
    }
    for untested in &crate::words::ledger::untested(&report.ledger) {
        add(
            "untested",
            untested.what.clone(),
            failure(untested.fails, NonSuccessKind::Error),
            "not tested",
            &untested.why,
        );
    }
    let mut document = quick_junit::Report::new("dissent");
    document.add_test_suite(suite);
    Ok(document.to_string()?)
}
