//! The findings of a search, as a table of class by library.

use std::collections::HashSet;

use dissent_oracles::{Kind, Status};
use dissent_results::{Disposition, Finding, Report, Run};

use crate::detail;
use crate::page::{Page, thousands};
use crate::values;

const MOST_COLUMNS: usize = 8;
/// New findings that are spelt out under one class.
const WIDEST_CALL: usize = 160;
const MOST_SHOWN: usize = 4;

pub fn write(page: &mut Page, report: &Report, run: &Run) {
    if run.target.is_some() {
        return write_replay(page, report, run);
    }
    let profile = run.profile.as_ref().map(|profile| format!(", against {profile}")).unwrap_or_default();
    page.line(
        0,
        format!(
            "{}: {} comparisons in {:.0} s{profile}",
            run.primitive,
            thousands(run.comparisons),
            run.seconds
        ),
    );
    let classes = classes(&report.findings, run);
    // With so many subjects and known differences, the groups say it better. What fails is still spelt out.
    if let Some(groups) = &run.groups {
        crate::groups::write(groups, page, &run.primitive);
        let is_news = |class: &&Vec<&Finding>| {
            class.iter().any(|finding| finding.fails || finding.status == Disposition::New)
        };
        explain_each(page, report, classes.iter().filter(is_news));
        return page.gap();
    }
    if classes.is_empty() {
        page.paragraph(2, 2, format!("No difference was found in {}.", run.subjects.join(", ")));
        return page.gap();
    }
    let columns: Vec<usize> = (0..run.subjects.len()).collect();
    for columns in columns.chunks(MOST_COLUMNS) {
        page.gap();
        let body = classes.iter().map(|class| {
            let cells = columns.iter().map(|&subject| cell(class, run, subject));
            [title(class[0])].into_iter().chain(cells).collect()
        });
        page.columns(2, &header(run, columns).into_iter().chain(body).collect::<Vec<_>>());
    }
    page.line(2, "(CAPITALS fail the run, lower case doesn't, · is none found, - is not offered)");
    page.gap();
    explain_each(page, report, classes.iter());
    page.gap();
}

/// The guest is the run's last subject. Its host has a column in the search's table.
fn write_replay(page: &mut Page, report: &Report, run: &Run) {
    let guest = Run { subjects: Vec::from_iter(run.subjects.last().cloned()), ..run.clone() };
    let classes = classes(&report.findings, &guest);
    let (label, count) = (guest.subjects.concat(), thousands(run.comparisons));
    let ending = if classes.is_empty() { ", and no difference" } else { "" };
    page.paragraph(0, 2, format!("{label}: {count} comparisons with this machine{ending}"));
    if !classes.is_empty() {
        explain_each(page, report, classes.iter());
        page.gap();
    }
}

/// The findings of a search, by operation and class. They are in order.
pub fn classes<'a>(findings: &'a [Finding], run: &Run) -> Vec<Vec<&'a Finding>> {
    let is_its =
        |finding: &&Finding| finding.primitive == run.primitive && run.subjects.contains(&finding.subject);
    let own: Vec<&Finding> = findings.iter().filter(is_its).collect();
    own.chunk_by(|a, b| (&a.call.operation, &a.class) == (&b.call.operation, &b.class))
        .map(<[_]>::to_vec)
        .collect()
}

pub fn title(finding: &Finding) -> String {
    format!("{} {}", finding.call.operation, finding.class).trim().to_owned()
}

/// A line each for libraries, modes and versions.
fn header(run: &Run, columns: &[usize]) -> Vec<Vec<String>> {
    let parts = |label: &str| {
        let (name, version) = label.split_once('@').unwrap_or((label, ""));
        let (library, mode) = name.split_at(name.find(['/', '+']).unwrap_or(name.len()));
        let library = library
            .strip_prefix(&format!("{}-", run.primitive))
            .filter(|rest| rest.len() > 4)
            .unwrap_or(library);
        let place = version
            .rsplit(['/', '#'])
            .next()
            .filter(|_| version.contains(':'))
            .map(|end| format!("…{end:.14}"));
        [library.to_owned(), mode.to_owned(), place.unwrap_or_else(|| version.to_owned())]
    };
    let line = |at: usize| {
        [String::new()]
            .into_iter()
            .chain(columns.iter().map(|&column| parts(&run.subjects[column])[at].clone()))
            .collect::<Vec<_>>()
    };
    (0..3).map(line).filter(|line| line.iter().any(|cell| !cell.is_empty())).collect()
}

pub fn cell(class: &[&Finding], run: &Run, subject: usize) -> String {
    let own = class.iter().filter(|finding| finding.subject == run.subjects[subject]);
    let Some(finding) = own.min_by_key(|finding| (!finding.fails, finding.kind == Kind::Violation)) else {
        let operation = class[0].call.operation.as_str();
        return if operation.is_empty()
            || run.operations.get(subject).is_some_and(|offered| offered.iter().any(|name| name == operation))
        {
            "·"
        } else {
            "-"
        }
        .to_owned();
    };
    let verb = verb(finding);
    if finding.fails { verb.to_uppercase() } else { verb.to_owned() }
}

/// A finding that was read from a file has no deed, so this goes by what every finding has.
fn verb(finding: &Finding) -> &'static str {
    let [expected, observed] =
        [&finding.expected, &finding.observed].map(|it| it.as_ref().map(|it| it.status));
    match finding.kind {
        Kind::Leak => "leaks",
        Kind::Cost => "cost",
        Kind::Race => "differs",
        Kind::Hang => "hangs",
        Kind::Crash if observed == Some(Status::Panic) => "panics",
        Kind::Crash => "crashes",
        Kind::BuildChange | Kind::Power => "builds",
        Kind::SideEffect => match finding.class.as_str() {
            "file-read" => "reads",
            "file-write" => "writes",
            "socket" => "opens",
            "process" => "starts",
            _ => "calls",
        },
        Kind::Violation => match finding.property.as_ref().map_or("", |property| &property.name) {
            "malleability" => "accepts",
            "route-agreement" | "batch-agreement" | "determinism" => "differs",
            "double-public-key-signing" | "deterministic-nonce" | "unique-nonces" | "uniform-nonces" => {
                "signs"
            }
            _ => "breaks",
        },
        Kind::Divergence => match observed {
            _ if observed == expected => "differs",
            Some(Status::Ok) => "accepts",
            Some(Status::Rejected) => "rejects",
            Some(Status::Unsupported) => "lacks",
            _ => "differs",
        },
    }
}

/// A class that several operations share is explained once.
fn explain_each<'a>(page: &mut Page, report: &Report, classes: impl Iterator<Item = &'a Vec<&'a Finding>>) {
    let mut explained = HashSet::new();
    for class in classes {
        let first = class[0];
        match explained.insert((&first.class, &first.explanation)) {
            true => page.paragraph(2, 4, format!("{}: {}", first.class, first.explanation)),
            false => page.line(2, format!("{}: as above.", title(first))),
        }
        write_examples(page, report, class);
    }
}

fn write_examples(page: &mut Page, report: &Report, class: &[&Finding]) {
    let command = |finding: &Finding| detail::replay_command(finding, &report.out).unwrap_or_default();
    let example = |finding: &Finding| values::input(finding, false);
    // A broken property says all that the divergence beside it does, and shows why it matters.
    let is_told_better = |finding: &Finding| {
        let is_better = |other: &&Finding| {
            other.kind == Kind::Violation
                && other.fails == finding.fails
                && (&other.subject, &other.call.route) == (&finding.subject, &finding.call.route)
        };
        finding.kind == Kind::Divergence && class.iter().any(is_better)
    };
    let told: Vec<&Finding> = class.iter().copied().filter(|finding| !is_told_better(finding)).collect();
    let failing: Vec<&Finding> =
        told.iter().copied().filter(|finding| finding.fails || finding.status == Disposition::New).collect();
    if failing.is_empty() {
        let twin = told[0]
            .property
            .as_ref()
            .filter(|property| property.name == "malleability")
            .and_then(|property| property.related.first());
        let twin = twin
            .map(|twin| format!(" reads as {}", values::fields(&told[0].primitive, &twin.call, false)))
            .unwrap_or_default();
        return page.line(6, format!("{}{twin}   {}", example(told[0]), command(told[0])));
    }
    for finding in failing.iter().take(MOST_SHOWN) {
        page.line(4, format!("{} {}   {}", finding.subject, finding.summary, command(finding)));
        let observed = finding
            .observed
            .as_ref()
            .map(|observed| format!(" gives {}", values::answer(observed, false)))
            .unwrap_or_default();
        let expected = finding
            .expected
            .as_ref()
            .filter(|_| finding.property.as_ref().is_none_or(|property| property.related.is_empty()));
        let expected =
            expected.map(|expected| format!(", not {}", values::answer(expected, false))).unwrap_or_default();
        if let Some(calls) = &finding.calls {
            detail::without_helpers(calls)
                .lines()
                .for_each(|line| page.line(6, format!("{line:.WIDEST_CALL$}")));
            for (subject, answer) in &finding.outcomes {
                page.line(6, format!("{subject} gives {}", values::answer(answer, false)));
            }
        } else if finding.timing.is_none() {
            page.line(6, format!("{}{observed}{expected}", example(finding)));
        }
        let remark = finding.remark.clone().filter(|_| finding.status != Disposition::Known);
        detail::particulars(finding, false).into_iter().chain(remark).for_each(|line| page.line(6, line));
    }
    if failing.len() > MOST_SHOWN {
        page.line(4, format!("and {} more, which --format json lists", failing.len() - MOST_SHOWN));
    }
}
