//! The one result of a command. It is filled in as data, and rendered last.

mod changes;
pub mod detail;
mod files;
pub mod groups;
mod junit;
mod page;
mod sarif;
mod saved;
mod summary;
pub mod table;
mod text;
mod vet;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use dissent_subjects::process::interrupted;
use serde::{Deserialize, Serialize};

pub use self::detail::{answer, fields};
pub use self::page::{Page, plural, printable, printable_lines, thousands};
pub use self::saved::Saved;
use crate::finding::Finding;

const FORMAT: u32 = 1;

#[derive(Default, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub comparisons: u64,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The level reached, in words. Empty if no subject could have run.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub confinement: String,
    /// Those by which the subjects chose their back ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cpu_features: Vec<&'static str>,
    pub findings: Vec<Finding>,
    pub untested: Vec<Untested>,
    pub unreached: Vec<Unreached>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reach: Option<ReachTotal>,
    /// The changed crates, in an audit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crates: Option<Vec<CrateChange>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub review: Vec<Review>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Run>,
    pub notes: Vec<String>,
    /// What only one command has to say in JSON, and in text.
    #[serde(flatten)]
    pub details: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    pub page: Page,
    #[serde(skip)]
    pub view: View,
    /// The output folder, where findings can be named by id.
    #[serde(skip)]
    pub out: PathBuf,
    #[serde(skip)]
    pub has_output: bool,
    /// It is to be saved in the output folder, for `dissent merge`.
    #[serde(skip)]
    pub is_saved: bool,
}

/// The values are the exit codes.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    #[default]
    Pass = 0,
    Findings = 1,
    Error = 2,
    Incomplete = 3,
}

/// How the text shows the findings.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum View {
    /// The command judges nothing, so there is no verdict line.
    #[default]
    Plain,
    /// Class by library.
    Table,
    /// Old against new.
    Changes,
    /// Each in full.
    Full,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Untested {
    pub what: String,
    pub why: String,
    /// It makes the run incomplete.
    pub fails: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Unreached {
    #[serde(rename = "crate")]
    pub package: String,
    #[serde(flatten)]
    pub lines: dissent_source::Unreached,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ReachTotal {
    pub changed_lines: usize,
    pub ran_lines: usize,
}

#[derive(Clone, Serialize)]
pub struct CrateChange {
    pub name: String,
    pub old: String,
    pub new: String,
    /// Features gained and lost, after `+` and `-`.
    pub features: Vec<String>,
    pub tested: bool,
    /// The libraries under which its code ran.
    pub through: Vec<String>,
}

/// Something for a person to read, which fails nothing.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Review {
    pub what: ReviewKind,
    #[serde(rename = "crate")]
    pub package: String,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewKind {
    ChangedBuildScript,
    NewBinaryFile,
    Added,
    Removed,
}

/// One search.
#[derive(Serialize, Deserialize)]
pub struct Run {
    pub primitive: String,
    #[serde(rename = "crate", skip_serializing_if = "Option::is_none")]
    pub audited: Option<String>,
    pub profile: Option<String>,
    pub subjects: Vec<String>,
    /// For each subject, the operations that it took part in.
    pub operations: Vec<Vec<String>>,
    pub comparisons: u64,
    /// The comparisons in which some subject answered `ok`.
    pub accepted: u64,
    pub seconds: f64,
    /// Of the workers' time, by sampling.
    pub share_in_subjects: f64,
    /// Of the comparisons, those of each subject behind a pipe. Each goes at its own pace.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub piped: BTreeMap<String, u64>,
    /// Where there are such subjects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<groups::Groups>,
}

impl Report {
    /// Something that was asked for and not tested. It makes the run incomplete.
    pub fn gap(&mut self, what: impl ToString, why: impl ToString) {
        self.untested(what, why, true);
    }

    /// Something untested that the user should know of, and didn't ask for.
    pub fn aside(&mut self, what: impl ToString, why: impl ToString) {
        self.untested(what, why, false);
    }

    pub fn untested(&mut self, what: impl ToString, why: impl ToString, fails: bool) {
        let entry = Untested { what: what.to_string(), why: why.to_string(), fails };
        if !self.untested.contains(&entry) {
            self.untested.push(entry);
        }
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn detail(&mut self, key: &str, value: impl Serialize) {
        self.details.insert(key.to_owned(), serde_json::to_value(value).expect("details are plain data"));
    }

    pub fn add_run(&mut self, run: Run) {
        self.comparisons += run.comparisons;
        self.seconds += run.seconds;
        self.runs.push(run);
    }

    /// Settles the verdict from how the command ended, and puts all in order.
    pub fn conclude(&mut self, ended: anyhow::Result<()>) {
        let was_cut = |error: &anyhow::Error| {
            matches!(error.downcast_ref(), Some(dissent_subjects::Error::Interrupted))
        };
        self.error = ended.err().filter(|error| !was_cut(error)).map(|error| format!("{error:#}"));
        if interrupted() {
            self.gap("the rest of the run", "it was interrupted");
        }
        self.verdict = match () {
            () if self.error.is_some() => Verdict::Error,
            () if self.findings.iter().any(|finding| finding.fails) => Verdict::Findings,
            () if self.untested.iter().any(|untested| untested.fails) => Verdict::Incomplete,
            () => Verdict::Pass,
        };
        self.findings.sort_by_cached_key(order);
        self.review.sort();
        self.review.dedup();
    }

    pub fn json(&self) -> String {
        #[derive(Serialize)]
        struct Document<'a> {
            format: u32,
            #[serde(flatten)]
            report: &'a Report,
        }
        let json = serde_json::to_string_pretty(&Document { format: FORMAT, report: self });
        page::escape_json(&json.expect("a report is plain data")) + "\n"
    }
}

/// By primitive, then as the primitive lists its operations and classes.
fn order(finding: &Finding) -> impl Ord + use<> {
    let spec = dissent_oracles::primitive(&finding.primitive).map(|primitive| primitive.spec());
    let operation = spec.and_then(|spec| spec.operation(&finding.call.operation));
    let class = spec.and_then(|spec| spec.classes.iter().position(|class| class.name == finding.class));
    let place = (finding.primitive.clone(), operation, class, finding.class.clone());
    (
        place,
        finding.status,
        finding.kind,
        finding.subject.clone(),
        finding.call.route != "plain",
        finding.id.clone(),
    )
}

impl fmt::Display for CrateChange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.name, self.old)?;
        if self.old != self.new {
            write!(f, " → {}", self.new)?;
        }
        match (self.features.is_empty(), self.old == self.new) {
            (false, true) => write!(f, " (features {})", self.features.join(" ")),
            _ => Ok(()),
        }
    }
}
