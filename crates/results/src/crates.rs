//! What an audit says of each changed crate.

use std::fmt;

use serde::{Deserialize, Serialize};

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
