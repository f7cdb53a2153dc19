//! What `leak` and `worst` give out. Every name here is a part of the published format.

use serde::Serialize;

use crate::back_end::BackEnd;
use crate::evidence::{Measured, Site};
use crate::finding::Call;
use crate::reasons::Fault;
use crate::size_level::SizeLevel;
use crate::statistics::Latency;

/// What each method saw of one secret in one subject.
#[derive(Serialize)]
pub struct SecretTest {
    pub subject: String,
    pub primitive: String,
    pub operation: String,
    pub secret: String,
    pub timing: Option<ClockResult>,
    /// Absent if taint wasn't tried, or failed.
    pub taint: Option<Taint>,
    #[serde(skip)]
    pub taint_failed: bool,
    /// On another processor, in place of both. Absent too if tracing failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traces: Option<Traces>,
}

/// The places where an emulator's traces differ from secret to secret.
#[derive(Clone, Default, Serialize)]
pub struct Traces {
    pub target: String,
    pub secrets: usize,
    /// In one call.
    pub instructions: u64,
    /// Of those. A branch that goes two ways hides the rest of its function.
    pub share_compared: f64,
    pub sites: Vec<Site>,
    /// Those that the catalogue calls public by design.
    pub public: Vec<Site>,
}

#[derive(Serialize)]
pub struct ClockResult {
    #[serde(flatten)]
    pub conclusion: Conclusion,
    /// Those that were timed. One that the subject answers unlike its rivals isn't, nor any after a leak that fails.
    pub classes: Vec<String>,
    pub pairs: u64,
    /// dudect's statistic, on the class where it is largest.
    pub welch_t: Option<f64>,
    /// What the subject could choose its back end by.
    pub cpu_features: Vec<String>,
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Conclusion {
    Leak(Measured),
    /// A leak too small to fail.
    Slight(Measured),
    NothingAbove {
        bound_ns: f64,
    },
    Inconclusive {
        /// The JSON has it in words.
        #[serde(skip)]
        why: Fault,
    },
}

/// The places that memcheck reports.
#[derive(Clone, Default, Serialize)]
pub struct Taint {
    pub sites: Vec<Site>,
    /// Those that the catalogue calls public by design.
    pub public: Vec<Site>,
    /// False on a machine where divisions can't be watched.
    pub divisions_checked: bool,
    /// The further builds in which they were.
    pub opt_levels: Vec<SizeLevel>,
    pub back_end: Option<BackEnd>,
}

/// One subject's slowest inputs, beside random ones.
#[derive(Serialize)]
pub struct WorstCase {
    pub subject: String,
    pub size_bytes: usize,
    pub sets: Vec<InputSet>,
}

/// One set of inputs, as measured.
#[derive(Serialize)]
pub struct InputSet {
    /// `random`, `worst-accepted` or `worst-refused`.
    pub name: &'static str,
    /// The most in the set. Absent without Valgrind.
    pub instructions: Option<u64>,
    #[serde(flatten)]
    pub latency: Latency,
    /// The one input of a worst set.
    #[serde(flatten)]
    pub call: Option<Call>,
}
