//! A changed line that a finding's example runs.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ChangedLine {
    /// Relative to the crate's folder.
    pub file: String,
    pub line: usize,
    /// It is the old side's, and was deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// Present if it isn't the crate that the finding names.
    #[serde(default, rename = "crate", skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    /// Its text, which is the candidate's. Empty in a finding that was read from a file.
    #[serde(skip)]
    pub source: String,
}
