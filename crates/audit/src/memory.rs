//! Searches that earlier audits completed. One stands in for another only if all that could shape it is the same.

use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

use anyhow::{Context as _, Result};
use dissent_engine::campaign::Budget;
use dissent_engine::timing::valgrind;
use dissent_subjects::{key_of, source_digest};

use crate::changed::ChangedCrate;
use crate::context::Context;
use crate::generated::Dependents;
use crate::plan::{Job, Plan, Role};
use crate::record::{DependentsRead, Record};
use crate::sides::Sides;

/// Stands for this very build of dissent.
static EXECUTABLE: LazyLock<Option<u128>> = LazyLock::new(|| {
    let bytes = std::fs::read(std::env::current_exe().ok()?).ok()?;
    Some(xxhash_rust::xxh3::xxh3_128(&bytes))
});

/// Jobs are named by their positions in the plan.
pub struct Memory<'a> {
    context: Context<'a>,
    plan: &'a Plan,
    crates: &'a [ChangedCrate],
    dependents: &'a [Option<Dependents<'a>>],
    budgets: &'a [Budget],
    /// By job. Each takes a run of Cargo, and is absent if the job's result can't be kept.
    keys: Vec<OnceLock<Option<String>>>,
}

impl<'a> Memory<'a> {
    pub fn new(
        context: Context<'a>,
        plan: &'a Plan,
        crates: &'a [ChangedCrate],
        dependents: &'a [Option<Dependents<'a>>],
        budgets: &'a [Budget],
    ) -> Self {
        Memory { context, plan, crates, dependents, budgets, keys: vec![OnceLock::new(); plan.jobs.len()] }
    }

    pub fn recall(&self, job: usize) -> Option<Record> {
        let key = self.key(job).filter(|_| !self.context.options.is_fresh)?;
        let record: Record =
            serde_json::from_slice(&self.context.session.workshop.cache.recall(key)?).ok()?;
        let holds =
            record.dependents.as_ref().is_none_or(|it| it.digest == self.dependents_digest(job, &it.methods))
                && record.acceptances.as_ref().is_none_or(|digest| *digest == self.acceptances_digest());
        holds.then_some(record)
    }

    /// `methods` are those of the job's harness.
    pub fn keep(&self, job: usize, record: &mut Record, methods: BTreeSet<String>) -> Result<()> {
        let Some(key) = self.key(job).filter(|_| record.is_worth_keeping()) else { return Ok(()) };
        record.dependents = (!record.findings.is_empty())
            .then(|| DependentsRead { digest: self.dependents_digest(job, &methods), methods });
        record.acceptances = record.has_leads_left().then(|| self.acceptances_digest());
        Ok(self.context.session.workshop.cache.remember(key, &serde_json::to_vec(record)?)?)
    }

    fn key(&self, at: usize) -> Option<&String> {
        let key = self.keys[at].get_or_init(|| {
            let job = &self.plan.jobs[at];
            // A job that can't be resolved says so when it is built.
            let own = key(self.context, job, self.crates, &self.budgets[at]);
            let own = own.inspect_err(|error| tracing::debug!("no key: {error:#}")).ok()?;
            // It leaves out the findings that the job before it has made.
            Some(if matches!(job.role, Role::Wider(_)) { key_of(&(own, self.key(at - 1)?)) } else { own })
        });
        key.as_ref()
    }

    fn dependents_digest(&self, job: usize, methods: &BTreeSet<String>) -> String {
        let own = self.plan.jobs[job].role.generated_for().and_then(|at| self.dependents.get(at)?.as_ref());
        own.map(|dependents| dependents.digest(methods)).unwrap_or_default()
    }

    fn acceptances_digest(&self) -> String {
        key_of(&format!("{:?}", self.context.session.config.acceptances))
    }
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
    let timing = options.timing.as_ref().map(|timing| {
        let sides = job.recipes.iter().flat_map(|recipes| [&recipes.old, &recipes.new]);
        let shipped: Vec<_> = sides.map(|recipe| &recipe.size_levels).collect();
        let levels = (&timing.size_levels, timing.is_profile_unknown, shipped);
        (timing.denies_cost, timing.threshold, valgrind::is_installed(), levels)
    });
    // A finding's file names folders of the project.
    let machine = (dissent_engine::cpu::features(), std::env::current_dir()?.into_os_string());
    Ok(key_of(&(
        EXECUTABLE.context("dissent can't read itself")?.to_string(),
        subject,
        effort,
        timing,
        machine,
        &options.processors,
    )))
}
