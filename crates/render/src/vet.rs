//! A draft for cargo-vet's `audits.toml`, for a person to sign.
//!
//! It is under a criterion of our own, which implies no other: a search is no review of the code.

use dissent_results::{Disposition, Report};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

pub const CRITERION: &str = "dissent-audited";
const MEANING: &str = "The change was run through `dissent audit`, and the signer has read its findings and its unreached lines. This says nothing of code that didn't run.";

/// The text report becomes comments above the entries, so that all of it can be appended to the file.
/// `is_defined` says that the file has our criterion already: a second definition would make it invalid.
pub fn render(report: &Report, is_defined: bool) -> String {
    let mut draft: String = crate::text::render(report)
        .lines()
        .map(|line| format!("{}\n", format!("# {line}").trim_end()))
        .collect();
    let mut audits = implicit();
    for change in report.crates.iter().flatten().filter(|change| change.tested && report.error.is_none()) {
        // cargo-vet speaks of published versions alone.
        if change.old == change.new
            || [&change.old, &change.new].iter().any(|side| side.parse::<semver::Version>().is_err())
        {
            continue;
        }
        let changes = report.findings.iter().filter(|finding| {
            finding.audited.as_ref() == Some(&change.name) && finding.status <= Disposition::Accepted
        });
        let changes: Vec<String> = changes
            .map(|finding| {
                format!("{} {}: {} {}", finding.id, finding.summary, finding.call.operation, finding.class)
            })
            .collect();
        let unreached = report.unreached.iter().filter(|unreached| unreached.package == change.name).count();
        let found = if changes.is_empty() {
            "no change of behaviour was found".to_owned()
        } else {
            changes.join("; ")
        };
        let mut entry = Table::new();
        entry["who"] = value("YOUR NAME, once you have read the report");
        entry["criteria"] = value(CRITERION);
        entry["delta"] = value(format!("{} -> {}", change.old, change.new));
        entry["notes"] = value(format!(
            "dissent {}: {found}. Stretches of changed code that never ran: {unreached}.",
            env!("CARGO_PKG_VERSION")
        ));
        audits
            .entry(&change.name)
            .or_insert(ArrayOfTables::new().into())
            .as_array_of_tables_mut()
            .into_iter()
            .for_each(|entries| entries.push(entry.clone()));
    }
    let mut document = DocumentMut::new();
    if audits.is_empty() {
        draft += "#\n# There is no entry to draft: no change between two releases was tested.\n";
    } else if !is_defined {
        let mut criteria = implicit();
        criteria[CRITERION] = Item::Table(Table::from_iter([("description", MEANING)]));
        document["criteria"] = criteria.into();
    }
    document["audits"] = audits.into();
    format!("{draft}\n{document}")
}

fn implicit() -> Table {
    let mut table = Table::new();
    table.set_implicit(true);
    table
}
