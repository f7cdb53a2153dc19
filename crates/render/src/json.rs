//! The JSON report. `docs/formats.md` lists its fields.

use dissent_results::{FORMAT, Report, escape_json};
use serde_json::{Value, json};

use crate::words;

pub fn render(report: &Report) -> String {
    escape_json(&format!("{:#}", document(report))) + "\n"
}

pub fn document(report: &Report) -> Value {
    let mut document = serde_json::to_value(report).expect("a report is plain data");
    document["format"] = json!(FORMAT);
    document["verdict"] = json!(report.verdict());
    document["untested"] = json!(words::ledger::untested(&report.ledger));
    document["notes"] = report.notes.iter().map(words::note::sentence).collect();
    document
}
