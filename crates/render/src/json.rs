//! The JSON report. `docs/formats.md` lists its fields.

use dissent_results::{FORMAT, Report};
use serde_json::{Value, json};

use crate::page::escape_json;
use crate::words;

pub fn render(report: &Report) -> String {
    text(&document(report))
}

pub fn with_vet_draft(report: &Report, draft: &str) -> String {
    let mut document = document(report);
    document["vet_draft"] = json!(draft);
    text(&document)
}

pub fn document(report: &Report) -> Value {
    let mut document = serde_json::to_value(report).expect("a report is plain data");
    document["format"] = json!(FORMAT);
    document["verdict"] = json!(report.verdict());
    document["untested"] = json!(words::ledger::untested(&report.ledger));
    document["notes"] = report.notes.iter().map(words::note::sentence).collect();
    if let Some(confinement) = &report.confinement {
        document["confinement"] = json!(words::confinement::level(confinement));
        document["confined"] = json!(confinement.is_confined());
    }
    if let Some(update) = &report.history {
        add_fields(&mut document, crate::history::fields(update));
    }
    if let Some(product) = &report.product {
        add_fields(&mut document, crate::product::fields(product));
    }
    crate::timing::add_reasons(&mut document, report);
    document
}

fn text(document: &Value) -> String {
    escape_json(&format!("{document:#}")) + "\n"
}

fn add_fields(document: &mut Value, fields: Value) {
    if let (Value::Object(document), Value::Object(fields)) = (document, fields) {
        document.extend(fields);
    }
}
