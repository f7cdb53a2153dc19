//! One finding in words.

use std::path::Path;

use dissent_results::{DEFAULT_FOLDER, Finding, Needs};

use crate::cause;
use crate::page::{Page, plural};
use crate::values::{answer, fields, quoted, shortened};

pub fn replay_command(finding: &Finding, out: &Path) -> Option<String> {
    let file = finding.file.as_ref()?;
    let is_found_by_id =
        out == Path::new(DEFAULT_FOLDER) && *file == out.join(format!("findings/{}.json", finding.id));
    Some(format!(
        "dissent replay {}",
        if is_found_by_id { finding.id.clone() } else { quoted(&file.to_string_lossy()) }
    ))
}

/// For a change that fails, with all of its findings.
pub fn accept_command(finding: &Finding, out: &Path) -> Option<String> {
    let change = finding.change.as_ref().filter(|_| finding.fails && finding.file.is_some())?;
    let out = if out == Path::new(DEFAULT_FOLDER) {
        String::new()
    } else {
        format!(" --out {}", quoted(&out.to_string_lossy()))
    };
    Some(format!("dissent accept {}{out} --reason 'WHY'", quoted(change)))
}

/// What the specification says of the input, and so which side is right.
pub fn ruling(finding: &Finding) -> Option<String> {
    let specification = finding.specification.as_ref()?;
    let conforms = |key: &str| specification.conforming.iter().any(|other| other == key);
    let sides = match (conforms("old"), conforms("new")) {
        _ if !finding.outcomes.contains_key("old") => "",
        (true, true) => ", and allows both answers",
        (true, false) => ", so the old side is right",
        (false, true) => ", so the new side is right",
        (false, false) => ", so neither side is right",
    };
    Some(format!("{} gives {}{sides}", specification.profile, answer(&specification.outcome, false)))
}

/// Lines on what else there is to know: a blocked call, a broken property, what it takes to see it.
pub fn particulars(finding: &Finding, in_full: bool) -> Vec<String> {
    let mut lines: Vec<String> = finding.blocked.iter().map(|call| format!("blocked: {call}")).collect();
    lines.extend(finding.timing.iter().flat_map(|timing| crate::words::evidence::lines(timing, in_full)));
    if let Some(property) = &finding.property {
        let side = if property.by_old_side { " on the old side" } else { "" };
        for related in property.related.iter().take(if in_full { 8 } else { 1 }) {
            let input = fields(&finding.primitive, &related.call, in_full);
            lines.push(format!(
                "{}{side}: {input} gives {}",
                property.name,
                answer(&related.outcome, in_full)
            ));
        }
        let proof = property.proof.iter().filter(|(name, _)| in_full || name.starts_with("recovered"));
        lines.extend(
            proof.map(|(name, hex)| format!("{}: {}", name.replace('_', " "), shortened(hex, 2, 32))),
        );
    }
    lines.extend(finding.needs.iter().map(|needs| match needs {
        Needs::OverflowChecks => {
            "needs: a build with overflow checks; a release build doesn't show it".to_owned()
        }
        Needs::EarlierCalls { rounds, calls } if calls.is_empty() => {
            format!("needs: this call {} in one process", plural(*rounds as usize, "time"))
        }
        Needs::EarlierCalls { rounds, calls } => format!(
            "needs: {} before it, {} over",
            plural(calls.len(), "other call"),
            plural(*rounds as usize, "time")
        ),
        Needs::Threads { calls } => {
            format!("needs: this call and {}, from several threads at once", plural(calls.len(), "other"))
        }
    }));
    lines.extend(finding.advisory.iter().map(|id| format!("advisory: {id}; see `dissent reproduce {id}`")));
    lines
}

/// A program without the helpers that its calls name, which are long and tell little.
pub fn without_helpers(calls: &str) -> String {
    let is_helper =
        |line: &&str| ["fn ", "impl", "struct ", "#[derive"].iter().any(|start| line.starts_with(start));
    let lines: Vec<&str> = calls.lines().filter(|line| !is_helper(line)).collect();
    lines.join("\n")
}

/// A program, with each line cut to `columns`.
pub fn write_calls(page: &mut Page, calls: &str, columns: usize) {
    for line in calls.lines() {
        page.line(4, format!("{line:.columns$}{}", if line.chars().count() > columns { "…" } else { "" }));
    }
}

pub fn write_in_full(page: &mut Page, finding: &Finding) {
    page.paragraph(0, 2, format!("{} {}", finding.subject, finding.summary));
    let place = [&finding.primitive, &finding.call.operation, &finding.class].map(String::as_str).join(" ");
    page.line(
        2,
        format!("{} {} ({}): {}", finding.kind.name(), finding.id, finding.status.name(), place.trim()),
    );
    page.paragraph(2, 0, &finding.explanation);
    finding.remark.iter().for_each(|remark| page.paragraph(2, 0, remark));
    if let Some(calls) = &finding.calls {
        write_calls(page, calls, usize::from(u16::MAX));
    } else if !finding.call.operation.is_empty() && finding.kind != dissent_oracles::Kind::Leak {
        page.line(2, format!("input: {}", fields(&finding.primitive, &finding.call, true)));
    }
    let mut rows: Vec<Vec<String>> = finding
        .outcomes
        .iter()
        .map(|(key, outcome)| vec![format!("{key}:"), answer(outcome, true)])
        .collect();
    rows.sort_by_key(|row| row[0] != "old:");
    page.columns(2, &rows);
    let other = finding.expected.as_ref().filter(|expected| {
        !finding.outcomes.contains_key("old")
            && finding.calls.is_none()
            && finding.specification.as_ref().is_none_or(|model| model.outcome != **expected)
    });
    let lines = other
        .map(|expected| format!("expected: {}", answer(expected, true)))
        .into_iter()
        .chain(ruling(finding));
    lines.chain(particulars(finding, true)).for_each(|line| page.line(2, line));
    cause::write(page, &[], finding);
    page.gap();
}

/// The same as text of its own, with the command to replay it.
pub fn in_full(finding: &Finding, out: &Path) -> String {
    let mut page = Page::default();
    write_in_full(&mut page, finding);
    replay_command(finding, out).into_iter().for_each(|command| page.line(0, command));
    page.into_text()
}
