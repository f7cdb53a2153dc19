//! A built subject.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::diagnosis;
use super::flavour::Flavour;
use super::jobs::{Emit, Jobs, KIND};
use super::launch::{Launcher, PRINTED};
use super::run::Build;
use crate::cache::key_of;
use crate::confine;
use crate::error::{Complaint, Error};
use crate::graph::Package;
use crate::plan::{LinkedCrate, Plan};
use crate::sealed::Sealed;
use crate::workshop::Workshop;

/// With no more tasks than this, the real build is about as quick as a check.
const FEW_TASKS: usize = 3;

/// A subject's library, in the cache.
#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    library: PathBuf,
    /// From each package's own folder to the copy that was compiled.
    copies: BTreeMap<PathBuf, PathBuf>,
}

impl Artifact {
    pub fn library(&self) -> PathBuf {
        self.library.clone()
    }

    /// Where the package's source was when it was compiled, which is how the library refers to it.
    pub fn compiled_in(&self, package: &Package) -> Result<PathBuf, Error> {
        let absent = || Error::Load(format!("{} {} is no part of it", package.name, package.version));
        self.copies.get(&package.folder).cloned().ok_or_else(absent)
    }
}

impl Workshop {
    pub fn must_confine(&self, plan: &Plan) -> bool {
        self.sandbox && !plan.is_trusted
    }

    /// Returns an artifact for each flavour, compiling only the crates that the cache lacks.
    /// `announce` is called before any real work.
    pub fn build(
        &self,
        plan: &Plan,
        flavours: &[Flavour],
        announce: impl FnOnce(),
    ) -> Result<Vec<Artifact>, Error> {
        if self.must_confine(plan) {
            confine::level()?;
        }
        let jobs = Jobs::new(self, plan, flavours)?;
        let launcher = Launcher { workshop: self, jobs: &jobs };
        let is_missing = |root: &usize| Sealed::find(&self.cache, KIND, &jobs.list[*root].key).is_none();
        let missing: Vec<usize> = jobs.roots.iter().copied().filter(is_missing).collect();
        let (package, lacking) = (&plan.package().name, missing.len());
        tracing::debug!(package, ?flavours, lacking, "looked for a subject in the cache");
        if !missing.is_empty() {
            announce();
            if plan.is_checked_first && plan.tasks.len() > FEW_TASKS && flavours != [Flavour::Check] {
                self.build(plan, &[Flavour::Check], no_announcement)?;
            }
            Build::run(&launcher, plan, &missing).map_err(|error| self.cache.explain(error))?;
        }

        let mut copies = BTreeMap::new();
        for (&at, snapshot) in &jobs.snapshots {
            copies.insert(plan.graph.packages[at].folder.clone(), snapshot.folder.clone());
        }
        let mut artifacts = Vec::new();
        for root in jobs.roots.iter().map(|&root| &jobs.list[root]) {
            let library = self.own_file(plan, &root.key, launcher.product(root));
            let library = library.map_err(|error| self.cache.explain(error))?;
            artifacts.push(Artifact { library, copies: copies.clone() });
        }
        Ok(artifacts)
    }

    /// A digest of all that goes into a plan's plain build: sources, adapter, features, flags and compiler.
    pub fn fingerprint(&self, plan: &Plan) -> Result<String, Error> {
        let jobs = Jobs::new(self, plan, &[Flavour::Plain])?;
        Ok(jobs.list[jobs.roots[0]].key.clone())
    }

    /// The public API of one of a plan's crates, in rustdoc's JSON. `basis` is how its dependencies are built.
    pub fn document(&self, plan: &Plan, basis: Flavour, which: &LinkedCrate) -> Result<Vec<u8>, Error> {
        self.read_variant(plan, basis, which.task, Emit::Documentation)
    }

    /// What the compiler holds against a plan's generated harness, short of making code.
    pub fn complaints(&self, plan: &Plan, basis: Flavour) -> Result<Vec<Complaint>, Error> {
        let printed = self.read_variant(plan, basis, plan.wrapper().task, Emit::Diagnostics)?;
        Ok(diagnosis::complaints(&String::from_utf8_lossy(&printed)))
    }

    fn read_variant(&self, plan: &Plan, basis: Flavour, task: usize, emit: Emit) -> Result<Vec<u8>, Error> {
        if self.must_confine(plan) {
            confine::level()?;
        }
        let mut jobs = Jobs::new(self, plan, &[basis])?;
        let root = jobs.add_variant(task, emit);
        let (launcher, job) = (Launcher { workshop: self, jobs: &jobs }, &jobs.list[root]);
        if Sealed::find(&self.cache, KIND, &job.key).is_none() {
            Build::run(&launcher, plan, &[root]).map_err(|error| self.cache.explain(error))?;
        }
        let file = match emit {
            Emit::Diagnostics => Sealed::folder(&self.cache, KIND, &job.key).join(PRINTED),
            _ => launcher.product(job),
        };
        fs::read(&file).map_err(Error::at(&file))
    }

    /// Two subjects with the same contents have one library. A process that loads one file twice gets one
    /// set of its statics, so that each subject would see the other's calls: the second gets a copy.
    fn own_file(&self, plan: &Plan, key: &str, library: PathBuf) -> Result<PathBuf, Error> {
        let rank = self.rank_among_users(key, key_of(&(&plan.project, &plan.lockfile)));
        if rank == 0 {
            return Ok(library);
        }
        let name = library.file_name().unwrap_or_default();
        let copy = |files: &Path| fs::copy(&library, files.join(name)).map(drop).map_err(Error::at(files));
        Ok(Sealed::obtain(&self.cache, KIND, &format!("{key}-{rank}"), "", copy)?.files.join(name))
    }
}

fn no_announcement() {}
