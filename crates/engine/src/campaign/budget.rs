//! How much a campaign may do.

use std::time::Duration;

use crate::options::SearchOptions;

#[derive(Clone)]
pub struct Budget {
    /// The search ends at whichever of these comes first. One at least is set.
    pub time: Option<Duration>,
    /// The user gave the time, so what stalls cost isn't made up.
    pub is_strict: bool,
    pub runs: Option<u64>,
    pub jobs: usize,
    pub seed: u64,
    pub from_stored: bool,
    pub operation: Option<u16>,
    /// Inputs to start from, with or without the stored ones.
    pub extra_inputs: Vec<Vec<u8>>,
    /// Call each function many thousands of times, which takes seconds whatever the budget.
    pub soaks: bool,
    /// A search of programs ends once nothing new turns up.
    pub stops_early: bool,
}

impl Budget {
    /// For one of `parts` searches, which share a `--time` and each get the whole default.
    pub fn of(options: &SearchOptions, default: Duration, parts: usize, seed: u64) -> Self {
        let SearchOptions { time, runs, jobs, from_stored, .. } = *options;
        let time = time.map(|time| time / parts.max(1) as u32).or(runs.is_none().then_some(default));
        Budget {
            time,
            is_strict: options.time.is_some(),
            runs,
            jobs: jobs.unwrap_or(1),
            from_stored,
            ..Budget::of_time(default, seed)
        }
    }

    pub fn of_time(time: Duration, seed: u64) -> Self {
        Budget {
            time: Some(time),
            is_strict: false,
            runs: None,
            jobs: 1,
            seed,
            from_stored: true,
            operation: None,
            extra_inputs: Vec::new(),
            soaks: true,
            stops_early: false,
        }
    }
}
