//! One entry for all the findings that have one cause.

use std::collections::BTreeSet;

use dissent_oracles::Kind;
use dissent_results::{Disposition, Finding, Report};

use crate::page::{Page, Screen};
use crate::values;
use crate::{cause, detail};

const MOST_DEEDS: usize = 6;
const MOST_IDS: usize = 12;
const CALL_COLUMNS: usize = 400;

/// The findings with one cause. The first is the example.
pub struct Entry<'a>(Vec<&'a Finding>);

/// Those that fail come first, and each crate's stand together.
pub fn entries<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Entry<'a>> {
    let (mut findings, mut entries) = (Vec::from_iter(findings), Vec::new());
    findings.sort_by_key(|finding| (!finding.fails, &finding.audited));
    while let Some(&first) = findings.first() {
        let mut change: Vec<&Finding> = findings.extract_if(.., |other| is_one_entry(first, other)).collect();
        change.sort_by_cached_key(|finding| plainness(finding));
        entries.push(Entry(change));
    }
    entries
}

/// All that an audit found new, whether or not it fails.
pub fn of_audit(report: &Report) -> Vec<Entry<'_>> {
    entries(report.findings.iter().filter(|finding| finding.status <= Disposition::Accepted))
}

impl<'a> Entry<'a> {
    pub fn example(&self) -> &'a Finding {
        self.0[0]
    }

    /// All but the example.
    pub fn others(&self) -> &[&'a Finding] {
        &self.0[1..]
    }

    pub fn heading(&self, report: &Report) -> String {
        heading(report, self.0[0], &self.0[1..])
    }

    pub fn write(&self, page: &mut Page, report: &Report) {
        page.alert(self.example().fails, |page| page.paragraph(0, 2, self.heading(report)));
        write_body(page, report, self.0[0], &self.0[1..]);
    }

    pub fn body(&self, report: &Report) -> String {
        let mut page = Page::on(Screen { is_verbose: true, ..Screen::default() });
        write_body(&mut page, report, self.0[0], &self.0[1..]);
        textwrap::dedent(&page.into_text())
    }
}

/// What still fails is shown apart from what was accepted.
fn is_one_entry(a: &Finding, b: &Finding) -> bool {
    let is_one_change = match (&a.change, &b.change) {
        (Some(a), Some(b)) => a == b,
        _ => a.id == b.id,
    };
    is_one_change && a.status == b.status && a.fails == b.fails
}

fn write_body(page: &mut Page, report: &Report, example: &Finding, others: &[&Finding]) {
    page.paragraph(2, 0, &example.explanation);
    if let Some(calls) = &example.calls {
        // `dissent replay` shows them.
        let is_brief = !page.screen.is_verbose && example.file.is_some();
        detail::write_calls(
            page,
            &if is_brief { detail::without_helpers(calls) } else { calls.clone() },
            CALL_COLUMNS,
        );
    } else if !example.outcomes.is_empty() {
        page.line(2, format!("input: {}", values::fields(&example.primitive, &example.call, false)));
    }
    for (side, other) in [("old", "new"), ("new", "old")] {
        if let Some(answer) = example.outcomes.get(side) {
            page.line(2, format!("{side}: {}", values::answer_beside(answer, example.outcomes.get(other))));
        }
    }
    for line in detail::ruling(example).into_iter().chain(particulars(example, others)) {
        page.line(2, line);
    }
    cause::write(page, report.changed_crates(), example);
    example.remark.iter().for_each(|remark| page.paragraph(2, 0, remark));
    if let Some(deeds) = other_deeds(example, others) {
        page.paragraph(2, 2, format!("also: {deeds}"));
    }
    if let Some(command) = detail::replay_command(example, &report.out) {
        let ids: Vec<String> = others.iter().map(|finding| finding.id.clone()).collect();
        let also = if ids.is_empty() {
            String::new()
        } else {
            format!("   (also {})", abridged(&ids, MOST_IDS, " "))
        };
        page.line(2, command + &also);
    }
    detail::accept_command(example, &report.out).into_iter().for_each(|command| page.line(2, command));
    page.gap();
}

/// The example is the finding that takes least to see: one call, on the smallest input.
fn plainness(finding: &Finding) -> impl Ord + use<> {
    let size = serde_json::to_vec(&finding.call.input).map_or(0, |input| input.len());
    let size = finding.calls.as_ref().map_or(size, String::len);
    (
        finding.kind == Kind::Violation,
        finding.calls.is_some(),
        finding.needs.is_some(),
        finding.call.route != "plain",
        size,
    )
}

fn heading(report: &Report, example: &Finding, others: &[&Finding]) -> String {
    let mut heading = format!("{} {}", example.subject, example.summary);
    if let Some(function) = &example.function {
        heading += &format!(": {function}");
    } else if !example.kind.is_of_source() {
        let has_several = report.runs.iter().any(|run| run.primitive != example.primitive);
        let primitive = if has_several { example.primitive.as_str() } else { "" };
        heading += &format!(": {}", [primitive, &example.call.operation, &example.class].join(" ").trim());
    }
    let mut modes = BTreeSet::new();
    for other in others {
        modes.extend(other.subject.split('@').next().filter(|_| other.subject != example.subject));
        modes.extend((other.primitive != example.primitive).then_some(other.primitive.as_str()));
    }
    if !modes.is_empty() {
        heading += &format!(" (also {})", Vec::from_iter(modes).join(", "));
    }
    heading
}

/// The example's own, then those of a broken property or a blocked call that comes with it, and any advisory.
fn particulars(example: &Finding, others: &[&Finding]) -> Vec<String> {
    let mut shown = vec![example];
    for kind in [Kind::Violation, Kind::SideEffect] {
        shown.extend(others.iter().find(|other| other.kind == kind && example.kind != kind));
    }
    for other in others {
        if other.advisory.is_some() && shown.iter().all(|finding| finding.advisory != other.advisory) {
            shown.push(other);
        }
    }
    let mut lines = Vec::new();
    for line in shown.into_iter().flat_map(|finding| detail::particulars(finding, false)) {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

/// What the other findings show that the example doesn't, such as a panic on another input.
pub fn other_deeds(example: &Finding, others: &[&Finding]) -> Option<String> {
    let deed = |finding: &Finding| {
        let place = [finding.call.operation.as_str(), &finding.class].join(" ");
        format!("{} ({})", finding.summary, finding.function.as_deref().unwrap_or(place.trim()))
    };
    let mut gravest_first = others.to_vec();
    gravest_first.sort_by_key(|finding| matches!(finding.kind, Kind::Divergence | Kind::Violation));
    let mut deeds = Vec::new();
    for other in gravest_first.into_iter().map(deed) {
        if other != deed(example) && !deeds.contains(&other) {
            deeds.push(other);
        }
    }
    (!deeds.is_empty()).then(|| abridged(&deeds, MOST_DEEDS, "; "))
}

fn abridged(items: &[String], most: usize, separator: &str) -> String {
    match items.len().saturating_sub(most) {
        0 => items.join(separator),
        rest => format!("{} and {rest} more", items[..most].join(separator)),
    }
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Value;
    use dissent_results::ChangedLine;

    use super::*;

    fn finding(id: &str, change: &str, kind: Kind, input: &str) -> Finding {
        let mut finding = Finding::bare(id.to_owned(), kind, "toy@2", &format!("class-{id}"));
        finding.call.input.0.insert("input".to_owned(), Value::Word(input.to_owned()));
        let (file, source) = ("src/lib.rs".to_owned(), "return Err(e);".to_owned());
        Finding {
            change: Some(change.to_owned()),
            audited: Some("toy".to_owned()),
            summary: format!("now shows a {}", kind.name()),
            file: Some(format!("{id}.json").into()),
            lines: vec![ChangedLine { file, line: 7, deleted: false, package: None, source }],
            ..finding
        }
    }

    fn text(findings: &[Finding]) -> String {
        let mut page = Page::default();
        entries(findings).iter().for_each(|entry| entry.write(&mut page, &Report::default()));
        page.into_text()
    }

    #[test]
    fn a_change_is_one_entry_with_its_smallest_example_and_hides_no_crash() {
        let text = text(&[
            finding("long", "one", Kind::Crash, "000000"),
            finding("apart", "two", Kind::Divergence, "00"),
            finding("short", "one", Kind::Divergence, "00"),
        ]);
        assert_eq!(text.matches("dissent replay").count(), 2, "{text}");
        assert!(text.contains("dissent replay short.json   (also long)"), "{text}");
        assert!(text.contains("also: now shows a crash (class-long)"), "{text}");
        assert!(text.contains("runs toy src/lib.rs:7 | return Err(e);"), "{text}");
    }

    #[test]
    fn an_accepted_finding_is_no_example_for_one_that_fails() {
        let accepted = finding("accepted", "one", Kind::Divergence, "");
        let accepted = Finding { status: Disposition::Accepted, fails: false, ..accepted };
        let text = text(&[accepted, finding("failing", "one", Kind::Divergence, "00")]);
        assert!(text.contains("dissent replay failing.json\n"), "{text}");
    }
}
