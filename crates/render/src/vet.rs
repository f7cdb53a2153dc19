//! A draft for cargo-vet's `audits.toml`, for a person to sign.
//!
//! It is under a criterion of our own, which implies no other: a search is no review of the code.

use dissent_results::{CrateChange, Disposition, Finding, Report, Standing};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::text;

pub const CRITERION: &str = "dissent-audited";
const MEANING: &str = "The change was run through `dissent audit`, and the signer has read its findings and its unreached lines. This says nothing of code that didn't run.";

/// The text report becomes comments above the entries, so that all of it can be appended to the file.
/// `is_defined` says that the file has our criterion already: a second definition would make it invalid.
pub fn render(report: &Report, is_defined: bool) -> String {
    let mut draft = String::new();
    for line in text::render(report).lines() {
        draft += format!("# {line}").trim_end();
        draft.push('\n');
    }
    let mut audits = implicit();
    for change in report.crates.iter().flatten().filter(|change| is_between_releases(change)) {
        let Some(notes) = notes(report, change) else { continue };
        let mut entry = Table::new();
        entry["who"] = value("YOUR NAME, once you have read the report");
        entry["criteria"] = value(CRITERION);
        entry["delta"] = value(format!("{} -> {}", change.old, change.new));
        entry["notes"] = value(format!("dissent {}: {notes}", env!("CARGO_PKG_VERSION")));
        let entries = audits.entry(&change.name).or_insert(ArrayOfTables::new().into());
        entries.as_array_of_tables_mut().expect("only lists are put here").push(entry);
    }
    let mut document = DocumentMut::new();
    if audits.is_empty() {
        draft += "#\n# There is no entry to draft: no change between two releases was tested to the end.\n";
    } else if !is_defined {
        let mut criteria = implicit();
        criteria[CRITERION] = Item::Table(Table::from_iter([("description", MEANING)]));
        document["criteria"] = criteria.into();
    }
    document["audits"] = audits.into();
    format!("{draft}\n{document}")
}

/// cargo-vet speaks of published versions alone.
fn is_between_releases(change: &CrateChange) -> bool {
    change.old != change.new
        && [&change.old, &change.new].iter().all(|side| side.parse::<semver::Version>().is_ok())
}

/// `None` where the run gives no ground for an entry. A crate is cleared only by a run that is complete.
fn notes(report: &Report, change: &CrateChange) -> Option<String> {
    if report.error.is_some() {
        return None;
    }
    let is_its = |finding: &&Finding| {
        let is_named =
            finding.audited.as_ref() == Some(&change.name) || finding.suspects.contains(&change.name);
        finding.status <= Disposition::Accepted && is_named
    };
    let findings: Vec<String> = report.findings.iter().filter(is_its).map(brief).collect();
    let found = match change.standing {
        Standing::Read | Standing::Failed => return None,
        _ if !findings.is_empty() => findings.join("; "),
        Standing::SameCode => return Some("nothing that the compiler reads has changed.".to_owned()),
        Standing::Compared if report.ledger.is_complete() => "no change of behaviour was found".to_owned(),
        Standing::Compared => return None,
    };
    let unreached = report.unreached.iter().filter(|unreached| unreached.package == change.name).count();
    Some(format!("{found}. Stretches of changed code that never ran: {unreached}."))
}

fn brief(finding: &Finding) -> String {
    let brief = format!("{} {}: {} {}", finding.id, finding.summary, finding.call.operation, finding.class);
    if finding.suspects.is_empty() {
        brief
    } else {
        format!("{brief} (from one of {})", finding.suspects.join(", "))
    }
}

fn implicit() -> Table {
    let mut table = Table::new();
    table.set_implicit(true);
    table
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Kind;
    use dissent_results::{Step, Unit};

    use super::*;

    /// A bump of a crate in each standing, and a finding in `guilty`.
    fn report() -> Report {
        let standings = [
            ("guilty", Standing::Compared),
            ("innocent", Standing::Compared),
            ("same", Standing::SameCode),
            ("unreached", Standing::Read),
            ("broken", Standing::Failed),
        ];
        let change = |(name, standing): (&str, Standing)| CrateChange {
            remembered: false,
            background: Default::default(),
            name: name.into(),
            old: "1.0.0".into(),
            new: "1.0.1".into(),
            features: Vec::new(),
            standing,
            through: Vec::new(),
            lines: None,
            harnesses: Vec::new(),
            functions: None,
        };
        let finding = Finding::bare("ab12".into(), Kind::Divergence, "host", "any");
        Report {
            crates: Some(standings.map(change).into()),
            findings: vec![Finding { audited: Some("guilty".into()), ..finding }],
            ..Report::default()
        }
    }

    fn notes_of(report: &Report, name: &str) -> Option<String> {
        let document: DocumentMut = render(report, false).parse().unwrap();
        Some(document["audits"].get(name)?[0]["notes"].as_str()?.to_owned())
    }

    #[test]
    fn only_a_crate_that_was_compared_and_has_no_finding_is_cleared() {
        let report = report();
        assert!(notes_of(&report, "guilty").unwrap().contains("ab12"));
        assert!(notes_of(&report, "innocent").unwrap().contains("no change of behaviour"));
        assert!(notes_of(&report, "same").unwrap().contains("nothing that the compiler reads"));
        assert_eq!([notes_of(&report, "unreached"), notes_of(&report, "broken")], [None, None]);
    }

    #[test]
    fn an_incomplete_run_clears_no_crate_that_it_compared() {
        let mut report = report();
        report.ledger.plan(&Unit::new(Step::Search));
        assert_eq!(notes_of(&report, "innocent"), None);
        assert!(notes_of(&report, "guilty").is_some());
    }
}
