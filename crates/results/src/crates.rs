//! What an audit says of each changed crate. Every name here is a part of the published format.

use serde::{Deserialize, Serialize};

use crate::hunk::Hunk;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrateChange {
    pub name: String,
    pub old: String,
    pub new: String,
    /// Features gained and lost, after `+` and `-`.
    pub features: Vec<String>,
    /// It gives the fields `standing` and `tested`.
    #[serde(flatten, serialize_with = "with_tested", deserialize_with = "without_tested")]
    pub standing: Standing,
    /// The libraries under which its code ran.
    pub through: Vec<String>,
    /// Absent where its source wasn't read.
    #[serde(flatten)]
    pub lines: Option<LineCount>,
    /// Those that compared something.
    #[serde(default)]
    pub harnesses: Vec<HarnessKind>,
    #[serde(flatten)]
    pub background: Background,
    /// No search of it was run, since an earlier one had the same sources and settings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub remembered: bool,
    /// Present if a harness was generated for it.
    #[serde(flatten)]
    pub functions: Option<Functions>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HarnessKind {
    /// Someone wrote it. Only such a one can have a specification behind it.
    Adapter,
    Generated,
}

/// What helps a reviewer to judge a crate's changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Background {
    /// The project's crates that depend on it directly.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dependents: Vec<String>,
    /// What its changelog says of the releases after the old one, in its authors' words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changelog: Option<String>,
    /// Where the diff between two releases on crates.io is published.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff_url: Option<String>,
    /// Of its Rust. A long diff keeps the hunks that matter most.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diff: Vec<Hunk>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub diff_is_partial: bool,
    /// The processors that have changed lines which this machine can't run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<TargetLines>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetLines {
    pub target: String,
    /// For a target that wasn't named, those that no target before it has.
    pub changed_lines: usize,
    /// With `--target`.
    pub named: bool,
    /// Those from which an instruction ran there. Absent unless its emulator could tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ran_lines: Option<usize>,
}

/// A crate's safe public functions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Functions {
    /// Those that both releases have.
    pub functions: usize,
    pub called: usize,
    pub uncalled_functions: Vec<String>,
    pub added_functions: Vec<String>,
    pub removed_functions: Vec<String>,
}

/// How far a changed crate was examined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// Both sides ran on the same inputs, and changed lines ran. With none to count, its own code did.
    Compared,
    /// Nothing that the compiler reads has changed, but for comments and version numbers.
    SameCode,
    /// Its source was read, and no changed line ran.
    Read,
    /// It should have been compared, and wasn't.
    Failed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineCount {
    pub changed_lines: usize,
    pub ran_lines: usize,
    /// Those that are for another target, or for features that are off.
    #[serde(default)]
    pub uncompiled_lines: usize,
}

/// Changed lines that never ran, for one cause. The text is the release's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unreached {
    #[serde(rename = "crate")]
    pub package: String,
    /// The lines are the old side's, and the new side has lost them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    pub file: String,
    pub line: usize,
    pub end_line: usize,
    pub why: Why,
    /// The first few of the lines.
    pub source: Vec<String>,
    /// For a branch, what it turns on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// For a constant, a type or the like, its path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declaration: Option<String>,
    /// Another processor, which can run them though this machine can't.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Some of them ran on `target`, where branches aren't counted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ran_on_target: bool,
}

/// In the order in which they deserve review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Why {
    BranchNeverTaken,
    FunctionNeverCalled,
    NotCompiled,
    NoCoverage,
}

impl LineCount {
    pub fn add(&mut self, other: LineCount) {
        self.changed_lines += other.changed_lines;
        self.ran_lines += other.ran_lines;
        self.uncompiled_lines += other.uncompiled_lines;
    }
}

impl CrateChange {
    /// Its two sides, as a unit's `part`. A project can hold several releases of one crate.
    pub fn sides(&self) -> String {
        if self.old == self.new { self.new.clone() } else { format!("{} → {}", self.old, self.new) }
    }
}

#[derive(Serialize, Deserialize)]
struct StandingFields {
    /// Absent in the results of release 0.1.0.
    standing: Option<Standing>,
    tested: bool,
}

fn with_tested<S: serde::Serializer>(standing: &Standing, serializer: S) -> Result<S::Ok, S::Error> {
    StandingFields { standing: Some(*standing), tested: *standing == Standing::Compared }
        .serialize(serializer)
}

fn without_tested<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Standing, D::Error> {
    let StandingFields { standing, tested } = StandingFields::deserialize(deserializer)?;
    Ok(standing.unwrap_or(if tested { Standing::Compared } else { Standing::Read }))
}
