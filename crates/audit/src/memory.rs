//! Searches that earlier audits completed. One stands in for another only if all that could shape it is the same.

use std::sync::LazyLock;

use anyhow::{Context as _, Result};
use dissent_engine::campaign::Budget;
use dissent_engine::session::in_parallel;
use dissent_engine::timing::valgrind;
use dissent_results::Event;
use dissent_subjects::{key_of, source_digest};

use crate::changed::ChangedCrate;
use crate::context::Context;
use crate::generated::Dependents;
use crate::plan::{Job, Plan, Role};
use crate::record::Record;
use crate::sides::Sides;

/// Stands for this very build of dissent.
static EXECUTABLE: LazyLock<Option<u128>> = LazyLock::new(|| {
    let bytes = std::fs::read(std::env::current_exe().ok()?).ok()?;
    Some(xxhash_rust::xxh3::xxh3_128(&bytes))
});

/// Both lists are by job.
pub struct Memory {
    /// Absent for a job whose result can't be kept.
    keys: Vec<Option<String>>,
    records: Vec<Option<Record>>,
}

impl Memory {
    pub fn open(
        context: Context,
        plan: &Plan,
        crates: &[ChangedCrate],
        dependents: &[Option<Dependents>],
        budgets: &[Budget],
    ) -> Self {
        if plan.jobs.len() > 1 {
            context.session.reporter.event(Event::Resolving { jobs: plan.jobs.len() });
        }
        let mut keys = in_parallel(plan.jobs.iter().zip(budgets), |(job, budget)| {
            // A job that can't be resolved says so when its turn comes.
            key(context, job, crates, budget).inspect_err(|error| tracing::debug!("no key: {error:#}")).ok()
        });
        // It leaves out the findings that the job before it has made.
        for at in (1..keys.len()).filter(|&at| matches!(plan.jobs[at].role, Role::Wider(_))) {
            keys[at] = keys[at].as_ref().zip(keys[at - 1].as_ref()).map(|both| key_of(&both));
        }
        let records = in_parallel(plan.jobs.iter().zip(&keys), |(job, key)| {
            let key = key.as_ref().filter(|_| !context.options.is_fresh)?;
            let record: Record = serde_json::from_slice(&context.session.workshop.cache.recall(key)?).ok()?;
            let holds = record.dependents.is_none() || record.dependents == Some(digest_of(job, dependents));
            holds.then_some(record)
        });
        Memory { keys, records }
    }

    pub fn has(&self, job: usize) -> bool {
        self.records[job].is_some()
    }

    pub fn take(&mut self, job: usize) -> Option<Record> {
        self.records[job].take()
    }

    pub fn keep(&self, context: Context, job: usize, record: &Record) -> Result<()> {
        let Some(key) = self.keys[job].as_ref().filter(|_| record.is_complete()) else { return Ok(()) };
        Ok(context.session.workshop.cache.remember(key, &serde_json::to_vec(record)?)?)
    }
}

/// Stands for the crates that could meet a generated harness's findings.
pub fn digest_of(job: &Job, dependents: &[Option<Dependents>]) -> String {
    let own = job.role.generated_for().and_then(|at| dependents.get(at)?.as_ref());
    own.map(Dependents::digest).unwrap_or_default()
}

fn key(context: Context, job: &Job, crates: &[ChangedCrate], budget: &Budget) -> Result<String> {
    let Context { session, options, .. } = context;
    anyhow::ensure!(session.confines_workers(), "unconfined code could write its own record");
    let sides = Sides::resolve(session, job).map_err(|failure| failure.error)?;
    let mut builds = Vec::new();
    for subject in sides.0.iter().flat_map(|(old, new)| old.iter().chain([new])) {
        builds.push((subject.name.mode.clone(), session.workshop.fingerprint(&subject.plan)?));
    }
    let describe = |it: &ChangedCrate| (it.new.name.clone(), it.new.version.clone(), it.is_same_code);
    let watched: Vec<_> = job.watched.iter().map(|&at| describe(&crates[at])).collect();
    let seeds =
        session.config.seeds_of(&job.library.name).map(|folder| source_digest(&folder)).transpose()?;
    let subject = (&job.library.name, &job.primitive, &job.audited, builds, watched, seeds);

    let search = &options.search;
    let seed = options.is_seeded.then_some(search.seed);
    let effort = (budget.time, budget.runs, budget.stops_early, search.jobs, search.from_stored, seed);
    let timing =
        options.timing.map(|timing| (timing.denies_cost, timing.threshold, valgrind::is_installed()));
    // A finding's file names folders of the project.
    let machine = (dissent_engine::cpu::features(), std::env::current_dir()?.into_os_string());
    Ok(key_of(&(
        EXECUTABLE.context("dissent can't read itself")?.to_string(),
        subject,
        effort,
        timing,
        machine,
    )))
}
