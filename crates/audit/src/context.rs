//! What every part of an audit has to hand.

use std::time::Duration;

use dissent_engine::options::{SearchOptions, TimingOptions};
use dissent_engine::output::Output;
use dissent_engine::session::Session;

use crate::shelf::Shelf;

pub struct AuditOptions {
    pub search: SearchOptions,
    /// Absent if leaks and costs are to be left out.
    pub timing: Option<TimingOptions>,
    pub require_reach: bool,
    /// False if the crates are only to be read.
    pub builds: bool,
    /// New and changed build-time code fails, however ordinary.
    pub denies_build_change: bool,
    pub harnesses: Harnesses,
    /// For the whole audit. Whatever hasn't begun by then is failed.
    pub limit: Option<Duration>,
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
