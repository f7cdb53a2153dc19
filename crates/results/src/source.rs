//! The files that a finding was seen on.

use serde::{Deserialize, Serialize};

/// One side of one crate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    #[serde(rename = "crate")]
    pub package: String,
    pub version: String,
    /// The SHA-256 of its files on disk, in hex.
    pub digest: String,
    /// Cargo downloaded it from a registry, and the finding's `versions` name it. So they alone say which
    /// files these are.
    #[serde(skip)]
    pub follows_from_versions: bool,
}

impl Source {
    /// As an acceptance lists it.
    pub fn key(&self) -> String {
        format!("{}@{} {}", self.package, self.version, self.digest)
    }
}
