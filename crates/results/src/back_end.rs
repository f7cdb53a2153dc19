//! Which of a library's back ends a method saw. Every name here is a part of the published format.

use serde::{Deserialize, Serialize};

/// A subject as it runs under Valgrind, which hides some of the processor's features. The clock sees them all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BackEnd {
    pub cpu_features: Vec<String>,
    pub hidden_features: Vec<String>,
    pub code: SeenCode,
    /// Functions with code that runs for the clock, and not under Valgrind.
    pub unseen: Vec<String>,
}

/// Whether Valgrind runs all the code that the clock measures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SeenCode {
    Same,
    Other,
    /// As when the work is done by a shared library of the system.
    Unknown,
}
