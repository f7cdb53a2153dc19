//! What a runner holds from job to job.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_engine::campaign::{Budget, Lineup};
use dissent_engine::subject;
use dissent_harness::Census;

use crate::changed::ChangedCrate;
use crate::context::Context;
use crate::coverage::Gathered;
use crate::generated::{Dependents, Preparation, Queue};
use crate::memory::Memory;
use crate::outlook::Forecast;
use crate::plan::{Job, Plan};
use crate::record::Record;
use crate::reviewed;
use crate::sides::Sides;

pub struct RealRunner<'a> {
    pub context: Context<'a>,
    pub plan: &'a Plan,
    pub crates: &'a [ChangedCrate],
    pub dependents: &'a [Option<Dependents<'a>>],
    pub budgets: &'a [Budget],
    /// For each of `crates`.
    pub coverage: Vec<Gathered>,
    pub queue: Queue<Ahead>,
    /// The functions that generated harnesses have called.
    pub called: BTreeSet<String>,
    pub memory: &'a Memory<'a>,
    pub forecast: Forecast,
    /// The crates for which an earlier search stood in.
    pub remembered: BTreeSet<String>,
}

/// What was done for a job before its turn.
pub enum Ahead {
    Recalled(Record),
    Prepared(Preparation),
    /// An adapter's builds only fill the cache, and whatever went wrong shows again in its turn.
    Cached,
}

pub struct Built {
    pub sides: Sides,
    /// Both sides crash when fully optimised, and so were built with less optimisation.
    pub is_lightened: bool,
    pub census: Option<Census>,
    /// With one, the sides are only resolved.
    pub record: Option<Record>,
}

impl<'a> RealRunner<'a> {
    pub fn lineup(&self, job: &Job, sides: &Sides) -> Result<Lineup<'a>> {
        let primitive = subject::primitive(&job.primitive)?;
        let mut lineup = Lineup::of_audit(
            self.context.session,
            primitive,
            None,
            sides.0.clone(),
            Some(job.audited.clone()),
        );
        lineup.sources = reviewed::sources(self.crates, job, sides)?;
        Ok(lineup)
    }
}
