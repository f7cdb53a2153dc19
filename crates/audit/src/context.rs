//! What every part of an audit has to hand.

use dissent_engine::options::{SearchOptions, TimingOptions};
use dissent_engine::output::Output;
use dissent_engine::session::Session;

pub struct AuditOptions {
    pub search: SearchOptions,
    /// Absent if leaks and costs are to be left out.
    pub timing: Option<TimingOptions>,
    pub require_reach: bool,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub session: &'a Session,
    pub output: &'a Output,
    pub options: &'a AuditOptions,
}
