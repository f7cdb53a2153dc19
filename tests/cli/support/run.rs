//! What came of one command, and the claims that tests make about it.

use std::collections::BTreeSet;
use std::fmt;
use std::process::{Command, Output};

use serde_json::Value;

use super::vocabulary::unknown_word;

/// By exit code.
const VERDICTS: [&str; 4] = ["pass", "findings", "error", "incomplete"];

pub struct Run {
    pub code: i32,
    pub json: Value,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        Self::from_output(command.output().unwrap())
    }

    /// Holds every run to the contract: one JSON document, whose verdict is the exit code.
    #[track_caller]
    pub fn from_output(output: Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let (Some(code @ 0..=3), Ok(json)) = (output.status.code(), serde_json::from_slice(&output.stdout))
        else {
            panic!("{}\n{}\n{stderr}", output.status, String::from_utf8_lossy(&output.stdout));
        };
        let run = Run { code, json, stderr };
        assert!(run.json["format"] == 1 && run.json["verdict"] == VERDICTS[code as usize], "{run}");
        run
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == code, "wanted exit {code}, got {self}");
        self
    }

    /// It exits 2, with each of `phrases` in the JSON's message and on standard error.
    #[track_caller]
    pub fn errs_with(self, phrases: &[&str]) {
        let run = self.exits(2);
        for phrase in phrases {
            let is_said = text(&run.json["error"]).contains(phrase) && run.stderr.contains(phrase);
            assert!(is_said, "wanted `{phrase}` in {run}");
        }
    }

    /// The entries of a list in the report that have all of `pattern`'s fields.
    pub fn all(&self, list: &str, pattern: Value) -> Vec<&Value> {
        let entries = self.json[list].as_array().into_iter().flatten();
        entries.filter(|entry| fits(entry, &pattern)).collect()
    }

    #[track_caller]
    pub fn entry(&self, list: &str, pattern: Value) -> &Value {
        match self.all(list, pattern.clone()).first() {
            Some(entry) => entry,
            None => panic!("wanted {pattern} among the {list} of {self}"),
        }
    }

    #[track_caller]
    pub fn finding(&self, pattern: Value) -> &Value {
        self.entry("findings", pattern)
    }

    /// No finding fits. A run that ended in an error can't show that.
    #[track_caller]
    pub fn has_no(&self, pattern: Value) {
        assert!(self.code != 2 && self.json["findings"].is_array(), "wanted a list of findings in {self}");
        assert_eq!(unknown_word(&pattern), None, "the docs have no such word, so {pattern} fits nothing");
        assert!(self.all("findings", pattern.clone()).is_empty(), "wanted no {pattern} in {self}");
    }

    /// The values of one field over the findings that fit.
    pub fn values(&self, field: &str, pattern: Value) -> BTreeSet<&str> {
        self.all("findings", pattern).into_iter().map(|finding| text(&finding[field])).collect()
    }
}

/// In a string, each `*` stands for any text.
fn fits(value: &Value, pattern: &Value) -> bool {
    match pattern {
        Value::Object(fields) => fields.iter().all(|(name, pattern)| fits(&value[name], pattern)),
        Value::String(pattern) => value.as_str().is_some_and(|text| is_like(text, pattern)),
        _ => value == pattern,
    }
}

fn is_like(text: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return text == pattern };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).any(|at| text.get(at..).is_some_and(|end| is_like(end, rest)))
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

#[track_caller]
pub fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(text(value)).unwrap()
}

/// A line for each finding, since whole ones would bury the failure.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut rest = self.json.clone();
        let findings = rest["findings"].take();
        writeln!(f, "exit {}: {:.3000}", self.code, rest.to_string())?;
        for finding in findings.as_array().into_iter().flatten() {
            let fields = [
                "id",
                "status",
                "kind",
                "subject",
                "operation",
                "route",
                "class",
                "summary",
                "input",
                "needs",
            ];
            let shown = fields.map(|field| format!("{:.120}", finding[field].to_string()));
            writeln!(f, "  {}", shown.join(" "))?;
        }
        write!(f, "{}", self.stderr)
    }
}
