//! The body of a test for a generated harness's finding.
//!
//! No one way shows a value of any type. So several are compiled and run on both sides, and the plainest that
//! tells them apart becomes the assertion.

use anyhow::{Context, Result, ensure};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::session::Session;
use dissent_engine::subject::Subject;
use dissent_oracles::calls::transcript::{self, Part};
use dissent_oracles::calls::{Program, print_for_test};
use dissent_oracles::{Caller, Case, PLAIN, Status};
use dissent_results::Needs;
use dissent_subjects::Flavour;

use super::sides::Side;
use crate::snippets;

/// Of a longer text, only a part is asserted.
const LONGEST_LITERAL: usize = 80;
const WRAPPERS: [&str; 5] =
    ["", ".ok().unwrap()", ".unwrap()", ".ok().unwrap().unwrap()", ".unwrap().ok().unwrap()"];
const MOST_FIELDS: usize = 8;

/// An expression that shows something of the result.
enum View {
    Truth(String),
    Text(String),
}

/// `sides` are the finding's subjects, the old one first. It passes on the `right` one alone.
pub fn body(session: &Session, file: &FindingFile, sides: &[Subject], right: Side) -> Result<String> {
    let finding = &file.finding;
    ensure!(
        matches!(finding.needs, None | Some(Needs::OverflowChecks)),
        "this finding takes earlier calls or threads, so there is no plain test for it; use `dissent replay`"
    );
    let library = &sides[sides.len() - 1].library;
    let interface = library.interface.as_deref().context("the finding has no harness")?;
    let case = finding.call.case(dissent_oracles::calls::Calls::bare().spec())?;
    let program = Program::read(interface, &case).context("the finding's program is damaged")?;
    let printed = print_for_test(interface, &program);

    let status = |side: Side| side.answer(finding).map_or(Status::Ok, |it| it.status);
    let (before, last) = (&printed.statements, &printed.last_call);
    if status(right) == Status::Panic {
        return Ok(format!(
            "let outcome = std::panic::catch_unwind(|| {{\n{}}});\nassert!(outcome.is_err());\n",
            textwrap::indent(&format!("{before}let _ = {last};\n"), "    ")
        ));
    }
    if status(right.other()).is_failure() {
        return Ok(format!("{before}// It only has to return.\nlet _ = {last};\n"));
    }

    let fields = fields(file);
    let mut views = views_of("result", &fields);
    printed.changed.iter().for_each(|place| views.extend(views_of(place, &fields)));
    let statements = |view: &View| {
        let name = if view.code().contains("result") { "result" } else { "_" };
        format!("{before}let {name} = {last};\n")
    };
    let blocks: Vec<String> =
        views.iter().map(|it| format!("{}{}.to_string()", statements(it), it.code())).collect();
    let lineup = snippets::build(session, sides, &blocks, true)?;
    let mut probes = lineup.probes(Flavour::Guided);
    for (at, view) in views.iter().enumerate() {
        let Some(case) = snippets::case(&lineup, at) else { continue };
        let (right, wrong) = if right == Side::Old { (0, 1) } else { (1, 0) };
        let expected = text(&mut probes, right, &case);
        let wrong_panics = probes.call(wrong, &case, PLAIN).status == Status::Panic;
        let other = if wrong_panics { Some("(a panic)".to_owned()) } else { text(&mut probes, wrong, &case) };
        probes.check()?;
        if let Some(assertion) =
            expected.zip(other).and_then(|(expected, other)| view.assertion(&expected, &other))
        {
            return Ok(format!("{}{assertion}\n", statements(view)));
        }
    }
    anyhow::bail!(
        "no plain assertion tells the two results apart; paste the finding's calls into a test of your own"
    )
}

/// The plainest first. `Debug` text comes last, since it may differ for other reasons.
fn views_of(name: &str, fields: &[String]) -> Vec<View> {
    let mut views = Vec::new();
    let values = WRAPPERS.map(|wrapper| format!("{name}{wrapper}"));
    let of_fields =
        values[..3].iter().flat_map(|value| fields.iter().map(move |field| format!("{value}.{field}")));
    let places: Vec<String> = values.iter().cloned().chain(of_fields).collect();
    for place in &places {
        views.extend([
            View::Truth(format!("{place}.is_ok()")),
            View::Truth(format!("{place}.is_some()")),
            View::Truth(format!("{place} == true")),
            View::Text(format!("{place}.to_string()")),
            View::Text(format!("AsRef::<[u8]>::as_ref(&{place}).escape_ascii().to_string()")),
        ]);
    }
    for place in &places {
        views.push(View::Text(format!("format!(\"{{:?}}\", Vec::from_iter({place}.take(64)))")));
        views.push(View::Text(format!("format!(\"{{:?}}\", {place})")));
    }
    views
}

/// The names of the public fields in the finding's results.
fn fields(file: &FindingFile) -> Vec<String> {
    let observed =
        file.finding.observed.as_ref().and_then(|it| hex::decode(it.hex.as_ref()?).ok()).unwrap_or_default();
    let mut fields = Vec::new();
    for part in transcript::steps(&observed).pop().unwrap_or_default().parts {
        let Part::Label(label) = part else { continue };
        let label = String::from_utf8_lossy(label).into_owned();
        if label.chars().all(|it| it.is_alphanumeric() || it == '_') && !fields.contains(&label) {
            fields.push(label);
        }
    }
    fields.truncate(MOST_FIELDS);
    fields
}

/// `None` unless the side gives it twice.
fn text(probes: &mut impl Caller, side: usize, case: &Case) -> Option<String> {
    let outcome = Some(probes.call(side, case, PLAIN))
        .filter(|it| it.is_ok() && *it == probes.call(side, case, PLAIN))?;
    let Part::Text(text) = *transcript::steps(&outcome.bytes).pop()?.parts.first()? else { return None };
    Some(String::from_utf8_lossy(text).into_owned())
}

impl View {
    fn code(&self) -> String {
        match self {
            View::Truth(code) => format!("({code})"),
            View::Text(code) => code.clone(),
        }
    }

    /// One that holds for `expected` and not for `other`, if there is one.
    fn assertion(&self, expected: &str, other: &str) -> Option<String> {
        match self {
            _ if expected == other => None,
            View::Truth(code) => {
                let not = if expected == "true" { "" } else { "!" };
                Some(format!("assert!({not}{});", code.trim_end_matches(" == true")))
            }
            View::Text(code) if expected.len() <= LONGEST_LITERAL => {
                Some(format!("assert_eq!({code}, {expected:?});"))
            }
            View::Text(code) => {
                let part = around_difference(expected, other);
                let (not, part) =
                    if other.contains(part) { ("!", around_difference(other, expected)) } else { ("", part) };
                (expected.contains(part) != other.contains(part))
                    .then(|| format!("assert!({not}{code}.contains({part:?}));"))
            }
        }
    }
}

fn around_difference<'a>(text: &'a str, other: &str) -> &'a str {
    let shared = text.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let start = shared.saturating_sub(LONGEST_LITERAL / 2);
    &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + LONGEST_LITERAL)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_a_long_text_the_part_that_differs_is_asserted() {
        let (view, start) = (View::Text("it".to_owned()), "a".repeat(200));
        let longer = format!("{start}b");
        assert_eq!(
            view.assertion(&longer, &start),
            Some(format!("assert!(it.contains({:?}));", &longer[160..]))
        );
        assert_eq!(
            view.assertion(&start, &longer),
            Some(format!("assert!(!it.contains({:?}));", &longer[160..]))
        );
        assert_eq!(view.assertion(&start, &start), None);
    }
}
