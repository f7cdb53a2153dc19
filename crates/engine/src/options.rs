//! What the user asked for, as the command line hands it down.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use dissent_results::SizeLevel;
use dissent_subjects::Selection;
use dissent_subjects::lockfile::Entry;

/// How far to trust the code under test.
#[derive(Clone, Default)]
pub struct Trust {
    pub no_sandbox: bool,
    /// A checkout of the RustSec database.
    pub advisory_db: Option<PathBuf>,
    pub offline: bool,
}

/// How the user's project is to be built, beyond what its own files say.
#[derive(Clone, Default)]
pub struct ProjectOptions {
    pub selection: Selection,
    /// In place of the one that it pins.
    pub toolchain: Option<String>,
    /// Have rustup install a toolchain that is missing.
    pub installs_toolchain: bool,
}

/// The crates that a run is narrowed to.
#[derive(Clone, Default)]
pub struct Narrowing {
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

impl Narrowing {
    pub fn is_whole(&self) -> bool {
        self.only.is_empty() && self.skip.is_empty()
    }

    pub fn admits(&self, package: &str) -> bool {
        let is_it = |name: &String| is_same_name(name, package);
        (self.only.is_empty() || self.only.iter().any(is_it)) && !self.skip.iter().any(is_it)
    }

    /// A misspelt name would leave nothing to test.
    pub fn check(&self, locked: &[Entry]) -> Result<()> {
        for name in &self.only {
            let is_locked = locked.iter().any(|entry| is_same_name(name, &entry.name));
            ensure!(is_locked, "--only names `{name}`, which isn't in Cargo.lock");
        }
        Ok(())
    }
}

fn is_same_name(one: &str, other: &str) -> bool {
    one.replace('_', "-").eq_ignore_ascii_case(&other.replace('_', "-"))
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

#[derive(Clone)]
pub struct TimingOptions {
    pub denies_cost: bool,
    /// The least change of cost to flag, as a fraction.
    pub threshold: f64,
    /// Further builds in which to look for divisions.
    pub size_levels: Vec<SizeLevel>,
    /// Nothing says how the crate will be built, so a change to its divisions is looked at where most of them show.
    pub is_profile_unknown: bool,
}
