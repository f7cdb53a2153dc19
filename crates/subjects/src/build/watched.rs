//! Runs a crate's build script, or the macros that it calls, to see what they try and what they write.

use std::fs;
use std::path::PathBuf;

use super::flavour::Flavour;
use super::jobs::{Emit, Jobs, KIND};
use super::launch::{ATTEMPTS, Launcher};
use super::run::Build;
use crate::confine::{self, Effect};
use crate::error::Error;
use crate::plan::Plan;
use crate::sealed::Sealed;
use crate::task::Kind;
use crate::workshop::Workshop;

pub struct Watched {
    /// What it reached for outside its job, and each program that it started.
    pub attempts: Vec<Effect>,
    /// The folder of what it wrote.
    pub generated: PathBuf,
}

impl Workshop {
    /// `None` if the plan's crate has no build script. The plan must be one that is built confined.
    pub fn watch_script(&self, plan: &Plan) -> Result<Option<Watched>, Error> {
        let Some(task) = own_task(plan, &[Kind::RunScript]) else { return Ok(None) };
        let mut jobs = Jobs::new(self, plan, &[Flavour::Plain])?;
        let mut root = jobs.of_task(task);
        if Sealed::find(&self.cache, KIND, &jobs.list[root].key)
            .is_some_and(|it| !it.files.join(ATTEMPTS).exists())
        {
            root = jobs.add_variant(task, Emit::Rerun);
        }
        self.watch(plan, &jobs, root).map(Some)
    }

    /// Expands the macros in the plan's crate.
    pub fn watch_macros(&self, plan: &Plan) -> Result<Option<Watched>, Error> {
        let Some(task) = own_task(plan, &[Kind::Library, Kind::ProcMacro]) else { return Ok(None) };
        let mut jobs = Jobs::new(self, plan, &[Flavour::Check])?;
        let root = jobs.add_variant(task, Emit::Expansion);
        self.watch(plan, &jobs, root).map(Some)
    }

    fn watch(&self, plan: &Plan, jobs: &Jobs, root: usize) -> Result<Watched, Error> {
        confine::level()?;
        let (launcher, job) = (Launcher { workshop: self, jobs }, &jobs.list[root]);
        if Sealed::find(&self.cache, KIND, &job.key).is_none() {
            Build::run(&launcher, plan, &[root]).map_err(|error| self.cache.explain(error))?;
        }
        let file = Sealed::folder(&self.cache, KIND, &job.key).join(ATTEMPTS);
        let attempts = fs::read(&file).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        Ok(Watched { attempts: attempts.map_err(Error::at(&file))?, generated: launcher.output(job) })
    }
}

/// Where the crate is built both to link and to serve a build, the former.
fn own_task(plan: &Plan, kinds: &[Kind]) -> Option<usize> {
    let tasks = plan
        .tasks
        .iter()
        .enumerate()
        .filter(|(_, it)| it.package == plan.own && kinds.contains(&it.work.kind));
    tasks.min_by_key(|(_, task)| task.work.is_build_time).map(|(at, _)| at)
}
