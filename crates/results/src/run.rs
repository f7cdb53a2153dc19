//! How much one search did.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::groups::Groups;

/// One search.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Run {
    pub primitive: String,
    #[serde(rename = "crate", skip_serializing_if = "Option::is_none")]
    pub audited: Option<String>,
    /// Present for a replay on another processor. The subjects are then the guest's baseline, and the guest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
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
    /// Of the comparisons, those of each peer. Each goes at its own pace.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub piped: BTreeMap<String, u64>,
    /// Under a generated harness: how many calls of each function were compared.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub calls: BTreeMap<String, u64>,
    /// It was made by an earlier audit, with the same sources and settings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub remembered: bool,
    /// Where there are such subjects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub groups: Option<Groups>,
}
