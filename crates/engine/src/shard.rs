//! A run that is one of several shards.

use dissent_results::{Report, Shard};

use crate::output::{Output, RESULT};

/// Starts a run whose result is saved for `dissent merge`, and returns its seed.
pub fn begin(shard: Option<Shard>, seed: u64, output: &Output, report: &mut Report) -> u64 {
    // If this run is killed, the last one's result must not stand for it.
    let _ = std::fs::remove_file(output.path(RESULT));
    report.is_saved = true;
    report.shard = shard;
    seed.wrapping_add(shard.map_or(0, |shard| u64::from(shard.index - 1) << 16))
}
