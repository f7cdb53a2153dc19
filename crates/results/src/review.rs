//! What an audit lists for a person to read. It fails nothing. Every name here is a part of the published format.

use serde::{Deserialize, Serialize};

use crate::changed_line::ChangedLine;
use crate::powers::Power;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Review {
    pub what: ReviewKind,
    /// For a new use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub power: Option<Power>,
    #[serde(rename = "crate")]
    pub package: String,
    /// A file, a release, or the items that are newly used.
    pub detail: String,
    /// The first few of a new use's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<ChangedLine>,
    /// These three are for an added crate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub build_code: Option<BuildCode>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub powers: Vec<Power>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub brought_by: Vec<String>,
    /// Only the project's tests, examples and benches need the crate.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_development: bool,
}

/// The most worrying first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReviewKind {
    /// Of a power that the crate had, or of one whose gain doesn't fail.
    NewUse,
    NewBinaryFile,
    ChangedForeignCode,
    /// An ordinary one. Any other is a finding.
    NewBuildScript,
    NewMacro,
    ChangedBuildScript,
    ChangedGeneratedCode,
    Added,
    Removed,
}

/// Code that runs as a crate is compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BuildCode {
    BuildScript,
    ProceduralMacro,
}

/// A RustSec advisory that covers only one side of a changed crate.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AdvisoryChange {
    pub effect: AdvisoryEffect,
    #[serde(rename = "crate")]
    pub package: String,
    /// The release that it covers.
    pub version: String,
    pub id: String,
    /// The database's words.
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AdvisoryEffect {
    Introduced,
    Fixed,
}

impl Review {
    pub fn new(what: ReviewKind, package: &str, detail: String) -> Self {
        Review {
            what,
            power: None,
            package: package.to_owned(),
            detail,
            lines: Vec::new(),
            build_code: None,
            powers: Vec::new(),
            brought_by: Vec::new(),
            for_development: false,
        }
    }
}
