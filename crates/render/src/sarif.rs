//! SARIF 2.1.0, as GitHub's code scanning reads it.
//!
//! Every result needs a location, and shows on a pull request only if that is an edited line. So it
//! points at the crate's `version` in `Cargo.lock`. Suppressions are ignored there, so findings that
//! are known, shared or accepted are left out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use dissent_results::{Disposition, Finding, Report};
use serde_json::{Value, json};

use crate::detail;
use crate::page::{printable, printable_lines};

const SCHEMA_URL: &str = "https://schemastore.azurewebsites.net/schemas/json/sarif-2.1.0.json";

/// The project's `Cargo.lock`.
pub struct Lockfile {
    /// From the top of the repository.
    pub path: PathBuf,
    pub text: String,
}

pub fn render(report: &Report, lockfile: &Lockfile) -> Result<String> {
    let (mut rules, mut results) = (BTreeMap::new(), Vec::new());
    for finding in
        report.findings.iter().filter(|finding| finding.fails || finding.status == Disposition::New)
    {
        let rule = format!("{}/{}", finding.kind.name(), finding.class);
        rules.entry(rule.clone()).or_insert_with(|| {
            let (short, full) = (format!("{}: {}", finding.kind.name(), finding.class), text(&finding.explanation));
            let help = "Run `dissent replay` on the finding's file. If it is acceptable, record that with `dissent accept`.";
            json!({ "id": rule, "shortDescription": text(&short), "fullDescription": full, "help": { "text": help } })
        });
        let place = json!({ "artifactLocation": { "uri": uri(&lockfile.path) }, "region": { "startLine": line_of(finding, &lockfile.text) } });
        results.push(json!({
            "ruleId": rule,
            "level": if finding.fails { "error" } else { "warning" },
            "message": text(&detail::in_full(finding, &report.out)),
            "locations": [{ "physicalLocation": place }],
            "partialFingerprints": { "primaryLocationLineHash": format!("{}:1", printable(&finding.id)) },
        }));
    }
    let gaps = crate::words::ledger::untested(&report.ledger)
        .into_iter()
        .filter(|untested| untested.fails)
        .map(|gap| format!("Not tested: {}: {}", gap.what, gap.why));
    let troubles: Vec<Value> = report
        .error
        .iter()
        .cloned()
        .chain(gaps)
        .map(|said| json!({ "level": "error", "message": text(&said) }))
        .collect();
    let run = json!({
        "tool": { "driver": { "name": "dissent", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.into_values()) } },
        "invocations": [{ "executionSuccessful": troubles.is_empty(), "toolExecutionNotifications": troubles }],
        "results": results,
    });
    let log = json!({ "$schema": SCHEMA_URL, "version": "2.1.0", "runs": [run] });
    Ok(serde_json::to_string_pretty(&log)?)
}

/// In a plain message, brackets make a link and braces a placeholder.
fn text(plain: &str) -> Value {
    let escaped = printable_lines(plain).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
    json!({ "text": escaped.replace('{', "{{").replace('}', "}}") })
}

fn uri(path: &Path) -> String {
    const KEPT: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    percent_encoding::percent_encode(path.as_os_str().as_encoded_bytes(), KEPT).to_string()
}

/// The line with the version of the finding's crate, or else the first.
fn line_of(finding: &Finding, lockfile: &str) -> usize {
    let name = finding
        .audited
        .as_deref()
        .unwrap_or_else(|| finding.subject.split(['/', '+', '@']).next().unwrap_or_default());
    let version = finding.versions.last().and_then(|release| release.rsplit('@').next()).unwrap_or_default();
    let lines: Vec<&str> = lockfile.lines().collect();
    let entries = (1..lines.len()).filter(|&at| lines[at - 1] == format!("name = \"{name}\""));
    entries.max_by_key(|&at| lines[at] == format!("version = \"{version}\"")).map_or(1, |at| at + 1)
}
