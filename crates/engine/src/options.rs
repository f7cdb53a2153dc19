//! What the user asked for, as the command line hands it down.

use std::path::PathBuf;
use std::time::Duration;

/// How far to trust the code under test.
#[derive(Clone, Default)]
pub struct Trust {
    pub no_sandbox: bool,
    /// A checkout of the RustSec database.
    pub advisory_db: Option<PathBuf>,
}

#[derive(Clone)]
pub struct SearchOptions {
    /// For all of a command's searches together.
    pub time: Option<Duration>,
    /// For each search.
    pub runs: Option<u64>,
    /// By default one, and for a generated harness the cores that are free.
    pub jobs: Option<usize>,
    pub seed: u64,
    pub from_stored: bool,
}

#[derive(Clone, Copy)]
pub struct TimingOptions {
    pub denies_cost: bool,
    /// The least change of cost to flag, as a fraction.
    pub threshold: f64,
}
