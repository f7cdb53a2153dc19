//! What `bench --target sp1` gives out. Every name here is a part of the published format.

use std::collections::BTreeMap;

use serde::Serialize;

/// The cycles of one call in SP1's executor. Only a call that gave the host's answer is counted.
#[derive(Clone, Debug, Default, Serialize)]
pub struct CycleCount {
    pub subject: String,
    pub primitive: String,
    pub operation: String,
    pub size_bytes: Option<usize>,
    pub batch: Option<usize>,
    /// Absent if the subject itself calls precompiles.
    pub without_precompiles: Option<u64>,
    /// Absent if neither the subject nor a fork of it calls any.
    pub with_precompiles: Option<u64>,
    /// SP1's fork of the subject, if that is what called them.
    pub fork: Option<String>,
    /// By SP1's name for the precompile.
    pub precompile_calls: BTreeMap<String, u64>,
    /// The release of SP1 that counted.
    pub sp1: String,
}
