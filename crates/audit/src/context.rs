//! What every part of an audit has to hand.

use std::time::Duration;

use dissent_engine::options::{Narrowing, ProjectOptions, SearchOptions, TimingOptions};
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_results::Shard;

use crate::shelf::Shelf;

pub struct AuditOptions {
    pub search: SearchOptions,
    /// Absent if leaks and costs are to be left out.
    pub timing: Option<TimingOptions>,
    /// Other processors, on which both sides are compared too.
    pub processors: Vec<dissent_subjects::Processor>,
    pub require_reach: bool,
    /// False if the crates are only to be read.
    pub builds: bool,
    /// New and changed build-time code fails, however ordinary.
    pub denies_build_change: bool,
    /// Findings of these kinds don't fail.
    pub allowed: Vec<dissent_oracles::Kind>,
    pub harnesses: Harnesses,
    /// For the whole audit. Whatever hasn't begun by then is failed.
    pub limit: Option<Duration>,
    /// Say what would be done, and do none of it.
    pub only_plans: bool,
    /// No earlier search stands in for one of this audit's.
    pub is_fresh: bool,
    /// The user chose the seed, so only a search with that one is the same.
    pub is_seeded: bool,
    pub project: ProjectOptions,
    pub narrowing: Narrowing,
    pub shard: Option<Shard>,
    /// For `reproduce`.
    pub advisory: Option<AdvisoryText>,
}

/// What an advisory says that can guide a search.
pub struct AdvisoryText {
    /// The paths of the functions that it names.
    pub functions: Vec<String>,
    /// In Markdown.
    pub description: String,
}

/// Which may run.
#[derive(Clone, Copy, PartialEq)]
pub enum Harnesses {
    /// Adapters, and then a generated harness for the changed lines that they didn't reach.
    Both,
    Adapters,
    Generated,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub session: &'a Session,
    pub output: &'a Output,
    pub options: &'a AuditOptions,
    pub shelf: &'a Shelf,
}
