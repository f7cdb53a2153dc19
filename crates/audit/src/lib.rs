//! Audits: what behaves differently between an old side and a new one.

mod base;
pub mod build_change;
mod changes;
mod git;
mod job;
mod pair;
mod reach;
mod revision;
mod runtimes;
pub mod underneath;

use std::collections::BTreeSet;
use std::time::Duration;

use dissent_engine::campaign::Budget;
use dissent_engine::output::Output;
use dissent_engine::session::Session;

use dissent_engine::options::{SearchOptions, TimingOptions};

use self::job::Job;
pub use self::revision::Base;

/// For each library that is audited, and each family that it serves, unless `--time` is given.
pub const DEFAULT_TIME: Duration = Duration::from_secs(20);

pub struct Auditor<'a> {
    pub session: &'a Session,
    pub output: &'a Output,
    pub search: &'a SearchOptions,
    /// Absent if leaks and costs are to be left out.
    pub timing: Option<TimingOptions>,
    pub require_reach: bool,
}

impl Auditor<'_> {
    /// Each library gets an equal part, which its primitives share. A job that couldn't be made gets none.
    fn budgets<'a>(&self, jobs: impl Iterator<Item = Option<&'a Job>>, seed: u64) -> Vec<Budget> {
        let names: Vec<_> = jobs
            .map(|job| job.map(|job| job.main_sides().1).map(|new| (&new.label, &new.library.family)))
            .collect();
        let libraries: BTreeSet<_> = names.iter().flatten().collect();
        let each = Budget::of(self.search, DEFAULT_TIME, libraries.len(), seed);
        let budget = |name| {
            let primitives = names.iter().filter(|other| *other == name).count() as u32;
            Budget { time: each.time.map(|time| time / primitives), ..each.clone() }
        };
        names.iter().map(budget).collect()
    }
}
