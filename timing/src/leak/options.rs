//! The settings of a leak test.

use std::time::Duration;

use crate::budget::Budget;

/// Settings for `detect`.
#[derive(Debug, Clone)]
pub struct LeakOptions {
    /// The limit on the search for a leak, which ends early on an alarm.
    pub search: Budget,
    /// The further limit on sizing a leak, which ends early once the size is known to a tenth.
    pub sizing: Budget,
    /// The limit on going on after that, until it is clear whether the leak is slight.
    pub settling: Budget,
    /// How many tests share one chance in a million of a false alarm.
    pub tests: u32,
    /// If set, a quiet run that can't rule out a leak of this size is inconclusive.
    pub required_bound_ns: Option<f64>,
    /// Seeds the coin flips. Inputs must not be drawn from a generator with the same seed.
    pub seed: u64,
}

impl Default for LeakOptions {
    fn default() -> Self {
        Self {
            search: Budget::time(Duration::from_secs(2)),
            sizing: Budget::time(Duration::from_secs(1)),
            settling: Budget::samples(0),
            tests: 1,
            required_bound_ns: None,
            seed: 0,
        }
    }
}

/// Settings for `compare`.
#[derive(Debug, Clone)]
pub struct GrowthOptions {
    /// The limit, in pairs per side. The test ends early once it has shown a change.
    pub budget: Budget,
    /// How many tests share one chance in a million of a false alarm that a side leaks at all.
    pub tests: u32,
    /// A leak has grown if it exceeds this multiple of the old one, plus `margin_ns`. The same code
    /// at two addresses meets the caches and predictors differently, so 1 would be too strict.
    pub factor: f64,
    /// The growth that is ignored even when the old side shows no leak.
    pub margin_ns: f64,
    /// Seeds the coin flips. Inputs must not be drawn from a generator with the same seed.
    pub seed: u64,
}

impl Default for GrowthOptions {
    fn default() -> Self {
        Self { budget: Budget::time(Duration::from_secs(5)), tests: 1, factor: 2.0, margin_ns: 0.5, seed: 0 }
    }
}
