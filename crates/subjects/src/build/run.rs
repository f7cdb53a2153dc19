//! Runs the jobs that the cache lacks, each in a confinement of its own.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::diagnosis::{self, Failure};
use super::directives::Directives;
use super::jobs::{Emit, KIND};
use super::launch::{ATTEMPTS, HOME, Launcher, PRINTED, WRITABLE};
use super::schedule;
use crate::cache::key_of;
use crate::confine::{self, Access, Surroundings};
use crate::error::Error;
use crate::plan::Plan;
use crate::process::{self, Output};
use crate::sealed::Sealed;
use crate::task::Kind;

pub(super) struct Build<'a> {
    launcher: &'a Launcher<'a>,
    plan: &'a Plan,
    /// By position in the graph. A package that is compiled in place has none.
    sources: BTreeMap<usize, Sealed>,
    /// By job.
    results: Vec<OnceLock<Sealed>>,
}

impl<'a> Build<'a> {
    pub fn run(launcher: &'a Launcher, plan: &'a Plan, roots: &[usize]) -> Result<(), Error> {
        let mut sources = BTreeMap::new();
        for (&at, snapshot) in &launcher.jobs.snapshots {
            sources.extend(snapshot.lay_out(&launcher.workshop.cache)?.map(|copy| (at, copy)));
        }
        let results = launcher.jobs.list.iter().map(|_| OnceLock::new()).collect();
        let build = Build { launcher, plan, sources, results };
        schedule::run(launcher.jobs, roots, &|at| build.obtain(at))
    }

    fn obtain(&self, at: usize) -> Result<(), Error> {
        let job = &self.launcher.jobs.list[at];
        let needed = job.needs.iter().filter_map(|&need| self.results[need].get());
        let made_from = key_of(&needed.map(|entry| &entry.digest).collect::<Vec<_>>());
        let cache = &self.launcher.workshop.cache;
        let entry = Sealed::obtain(cache, KIND, &job.key, &made_from, |files| self.make(at, files))?;
        self.results[at].get_or_init(|| entry);
        Ok(())
    }

    /// The entries that a job may read: its own source, and all that it needs, with their sources.
    fn inputs(&self, at: usize) -> Vec<&Sealed> {
        let jobs = self.launcher.jobs;
        let beneath = jobs.beneath(at, |_| true);
        let results = beneath.iter().filter_map(|&at| self.results[at].get());
        let sources =
            beneath.iter().chain([&at]).filter_map(|&at| self.sources.get(&jobs.list[at].task.package));
        results.chain(sources).collect()
    }

    fn execute(&self, at: usize, files: &Path, is_confined: bool) -> Result<Output, Error> {
        let (launcher, workshop) = (self.launcher, self.launcher.workshop);
        let (job, scratch) = (&launcher.jobs.list[at], workshop.cache.scratch()?);
        let home = scratch.path().join(HOME);
        fs::create_dir_all(launcher.output(job)).and(fs::create_dir(&home)).map_err(Error::at(files))?;
        let mut command = launcher.command(at, scratch.path())?;
        if !is_confined {
            return process::run(&mut command);
        }
        let mut read: Vec<PathBuf> = self.inputs(at).iter().map(|entry| entry.files.clone()).collect();
        read.extend(["bin", "lib", "libexec"].map(|part| self.plan.toolchain.sysroot.join(part)));
        read.extend(job.kit.iter().flat_map(|kit| kit.folders.clone()));
        let access = Access {
            read,
            write: vec![files.join(WRITABLE), scratch.path().to_owned()],
            ..Access::default()
        };
        if job.kind() != Kind::RunScript && job.emit != Emit::Expansion {
            confine::build(&mut command, &access)?;
            return process::run(&mut command);
        }
        let (source, cache) = (launcher.source(job).to_owned(), workshop.cache.root().to_owned());
        let (output, attempts) =
            confine::run_watched(command, &access, &Surroundings { home, source, cache })?;
        let record = serde_json::to_vec(&attempts).expect("it is plain data");
        fs::write(files.join(ATTEMPTS), record).map_err(Error::at(files))?;
        Ok(output)
    }

    fn make(&self, at: usize, files: &Path) -> Result<(), Error> {
        let (launcher, workshop) = (self.launcher, self.launcher.workshop);
        let job = &launcher.jobs.list[at];
        let (package, version) = (&job.package.name, &job.package.version);
        tracing::debug!(package, %version, task = ?job.kind(), emit = ?job.emit, key = job.key, "building");
        let is_confined = workshop.must_confine(self.plan);
        let output = self.execute(at, files, is_confined)?;

        let has_succeeded = output.status.success()
            && match job.kind() {
                Kind::RunScript => {
                    Directives::parse(&String::from_utf8_lossy(&output.stdout)).errors.is_empty()
                }
                _ if job.emit == Emit::Diagnostics => true,
                // A macro could leave a link in its place, to a file that no seal covers.
                _ => launcher.product(job).symlink_metadata().is_ok_and(|about| about.is_file()),
            };
        let has_complaints = job.emit == Emit::Diagnostics
            && output.status.code() == Some(1)
            && !diagnosis::complaints(&output.stderr).is_empty();
        if !has_succeeded && !has_complaints {
            if !self.inputs(at).iter().all(|entry| entry.is_intact()) {
                return Err(workshop.cache.unusable(io::Error::other("it changed during the build")));
            }
            let subject = self.plan.package();
            return Err(Failure { launcher, at, subject, is_confined, output: &output }.into_error());
        }
        if job.emit == Emit::Diagnostics {
            fs::write(files.join(PRINTED), &output.stderr).map_err(Error::at(files))?;
        }
        if job.kind() == Kind::RunScript {
            // A script may take a failed write for a missing feature, and that answer must not be kept.
            if workshop.cache.has_less_room_than(1 << 20) {
                return Err(workshop.cache.unusable(ErrorKind::StorageFull.into()));
            }
            fs::write(files.join(PRINTED), &output.stdout).map_err(Error::at(files))?;
        }
        Ok(())
    }
}
