//! A command's result as it lies in the output folder.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::crates::{LineCount, Unreached};
use crate::finding::Finding;
use crate::measurement::Measurement;
use crate::review::{AdvisoryChange, Review};
use crate::run::Run;
use crate::shard::Shard;
use crate::verdict::Verdict;

#[derive(Deserialize)]
pub struct Saved {
    /// The command and what it was about.
    #[serde(default)]
    pub title: String,
    pub ended: Option<Timestamp>,
    pub verdict: Verdict,
    pub error: Option<String>,
    pub comparisons: u64,
    pub seconds: f64,
    pub shard: Option<Shard>,
    #[serde(default)]
    pub confinement: String,
    /// Absent in the results of release 0.1.0.
    pub confined: Option<bool>,
    pub findings: Vec<Finding>,
    pub untested: Vec<Untested>,
    pub unreached: Vec<Unreached>,
    pub reach: Option<LineCount>,
    #[serde(default)]
    pub runs: Vec<Run>,
    pub notes: Vec<String>,
    #[serde(default)]
    pub measurements: Vec<Measurement>,
    /// These two are an audit's.
    #[serde(default)]
    pub review: Vec<Review>,
    #[serde(default)]
    pub advisories: Vec<AdvisoryChange>,
    /// All that only one command has to say.
    #[serde(flatten)]
    pub details: serde_json::Map<String, serde_json::Value>,
}

/// A unit that didn't run to its end, in words.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Untested {
    pub what: String,
    pub why: String,
    /// It makes the run incomplete.
    pub fails: bool,
}
