//! A plan's tasks in each flavour, with the keys under which their results are kept.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::flavour::Flavour;
use super::snapshot::Snapshot;
use super::{guest_flags, project_flags};
use crate::bundled_c;
use crate::cache::key_of;
use crate::error::Error;
use crate::graph::Package;
use crate::plan::Plan;
use crate::project::{Project, RUNTIME_PACKAGE};
use crate::task::{Kind, Task};
use crate::toolchain::{Kit, Toolchain};
use crate::workshop::Workshop;

pub(super) const KIND: &str = "builds";

/// Raise it when a job is run in a new way that its key doesn't otherwise show.
const REVISION: u32 = 1;

/// The variables that a build needs in order to find the system's C compiler and libraries.
const PASSED_ON: [&str; 10] = [
    "CC",
    "CXX",
    "AR",
    "CFLAGS",
    "CXXFLAGS",
    "PKG_CONFIG_PATH",
    "OPENSSL_DIR",
    "OPENSSL_LIB_DIR",
    "OPENSSL_INCLUDE_DIR",
    "SDKROOT",
];

pub(super) struct Jobs<'a> {
    /// Each comes after all that it needs. Flavours share the jobs that come out the same.
    pub list: Vec<Job<'a>>,
    /// For each flavour, the job that links the library.
    pub roots: Vec<usize>,
    /// By position in the graph.
    pub snapshots: BTreeMap<usize, Snapshot>,
    pub environment: BTreeMap<&'static str, String>,
    pub toolchain: &'a Toolchain,
    /// The job of each task, in the last flavour.
    by_task: Vec<usize>,
}

/// What a run of the compiler makes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) enum Emit {
    Code,
    Metadata,
    /// Its errors, which are kept as a result would be.
    Diagnostics,
    /// The crate's public API, from rustdoc.
    Documentation,
    /// Its source, with the macros expanded.
    Expansion,
    /// What a build script makes, for one that is in the cache from a run that nobody watched.
    Rerun,
}

#[derive(Clone)]
pub(super) struct Job<'a> {
    pub task: &'a Task,
    pub package: &'a Package,
    /// Covers all that can shape the result: the job's own inputs, and the keys of all that it needs.
    pub key: String,
    /// Tells the crate's symbols from those of its namesakes. As with Cargo, an edit doesn't change it.
    pub symbol_suffix: String,
    pub opt_level: u8,
    pub flags: Vec<String>,
    pub guides_c: bool,
    /// Its C code gets line tables.
    pub has_c_lines: bool,
    /// Jobs, in the order of the task's needs.
    pub needs: Vec<usize>,
    pub emit: Emit,
    /// It is built as its flavour asks, and not as the plain one is.
    is_flavoured: bool,
    /// Present if it is for another processor.
    pub kit: Option<&'a Kit>,
    /// For a generated harness: the crates beyond its needs that it may name, each with its job.
    pub named: Vec<(String, usize)>,
}

impl<'a> Jobs<'a> {
    pub fn new(workshop: &Workshop, plan: &'a Plan, flavours: &[Flavour]) -> Result<Self, Error> {
        let mut snapshots = BTreeMap::new();
        for at in plan.tasks.iter().map(|task| task.package).collect::<BTreeSet<_>>() {
            let snapshot = match &plan.graph.packages[at] {
                package if is_runtime(package) => Snapshot::of_project(&workshop.cache, &Project::runtime()),
                package if package.is_member => Snapshot::of_project(&workshop.cache, &plan.project),
                package => Snapshot::of_package(&workshop.cache, package, workshop.sandbox)?,
            };
            snapshots.insert(at, snapshot);
        }
        let environment = PASSED_ON.iter().filter_map(|&name| Some((name, std::env::var(name).ok()?)));
        let mut jobs = Jobs {
            list: Vec::new(),
            roots: Vec::new(),
            snapshots,
            environment: environment.collect(),
            toolchain: &plan.toolchain,
            by_task: Vec::new(),
        };
        let mut by_key = HashMap::new();
        for &flavour in flavours {
            let mut by_task: Vec<usize> = Vec::new();
            for task in &plan.tasks {
                let needs = task.needs.iter().map(|need| by_task[need.task]).collect();
                let mut job = jobs.job(workshop, plan, task, flavour, needs);
                if task.work.kind == Kind::Wrapper && plan.has_interface {
                    job.named =
                        plan.linked_crates().into_iter().map(|it| (it.name, by_task[it.task])).collect();
                }
                let at = *by_key.entry(job.key.clone()).or_insert(jobs.list.len());
                if at == jobs.list.len() {
                    jobs.list.push(job);
                }
                by_task.push(at);
            }
            jobs.roots.push(*by_task.last().ok_or(Error::Load("it has no crate to build".to_owned()))?);
            jobs.by_task = by_task;
        }
        Ok(jobs)
    }

    /// In the last flavour.
    pub fn of_task(&self, task: usize) -> usize {
        self.by_task[task]
    }

    /// Adds a job that makes something else of a task, over the last flavour's builds of its needs.
    pub fn add_variant(&mut self, task: usize, emit: Emit) -> usize {
        let job = self.list[self.by_task[task]].clone();
        self.list.push(Job { key: key_of(&(&job.key, emit)), emit, ..job });
        self.list.len() - 1
    }

    /// All the jobs that `start` needs, at any depth, the nearest first. `follows` can prune the walk.
    pub fn beneath(&self, start: usize, follows: impl Fn(&Job) -> bool) -> Vec<usize> {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(at) = pending.pop() {
            let needs = self.list[at].needs.iter().filter(|&&next| follows(&self.list[next]));
            pending.extend(needs.filter(|&&next| seen.insert(next)));
        }
        seen.into_iter().rev().collect()
    }

    fn job(
        &self,
        workshop: &Workshop,
        plan: &'a Plan,
        task: &'a Task,
        flavour: Flavour,
        needs: Vec<usize>,
    ) -> Job<'a> {
        let (work, package) = (&task.work, &plan.graph.packages[task.package]);
        let is_watched = |watched: &Vec<String>| {
            work.kind == Kind::Wrapper
                || watched.contains(&package.name)
                || (work.kind == Kind::Library && needs.iter().any(|&at| self.list[at].is_flavoured))
        };
        // A check needs what a script writes, and the plain build can use the same run of it.
        let is_flavoured = match flavour {
            _ if work.is_build_time || is_runtime(package) => false,
            Flavour::Check => work.kind != Kind::RunScript,
            _ => plan.watched.as_ref().is_none_or(is_watched),
        };
        let flavour = if is_flavoured { flavour } else { Flavour::Plain };
        let emit = if flavour == Flavour::Check { Emit::Metadata } else { Emit::Code };
        let kit = plan.toolchain.kit.as_ref().filter(|_| !work.is_build_time);
        let mut opt_level = 0;
        let mut flags = if is_runtime(package) { Vec::new() } else { project_flags::of(plan, task, flavour) };
        if !work.is_build_time {
            opt_level = optimisation(plan, work.kind, flavour);
            flags.extend(flavour.flags());
            if plan.has_interface && flavour == Flavour::Guided {
                // They tell which counters lie in changed lines.
                flags.extend(Flavour::Plain.flags());
            }
            flags.extend(plan.cfg.iter().map(|cfg| format!("--cfg={cfg}")));
            flags.extend(kit.iter().flat_map(|kit| guest_flags::of(kit, plan, work.kind, package.is_member)));
        }
        if work.kind == Kind::Wrapper && flavour == Flavour::Reach {
            // One unit costs the least to compile, and the counters are placed before the code is divided.
            flags.extend(["--cfg=dissent_reach", "-Ccodegen-units=1"].map(String::from));
        }
        let may_compile_c = || {
            let is_cc = |&at: &usize| self.list[at].package.name == "cc";
            needs.iter().any(|&script| self.beneath(script, |_| true).iter().any(is_cc))
        };
        let guides_c = work.kind == Kind::RunScript
            && !work.is_build_time
            && flavour == Flavour::Guided
            && may_compile_c()
            && workshop.can_guide_c();
        let has_c_lines = work.kind == Kind::RunScript
            && !work.is_build_time
            && flavour == Flavour::Plain
            && may_compile_c();

        let suffixes: Vec<&str> = needs.iter().map(|&at| &*self.list[at].symbol_suffix).collect();
        let symbol_suffix = key_of(&(&package.source, work, suffixes))[..16].to_owned();
        let needed: Vec<(&str, &str)> =
            task.needs.iter().zip(&needs).map(|(need, &at)| (&*need.name, &*self.list[at].key)).collect();
        let toolchain = &plan.toolchain;
        // With no sandbox a build can take in what a confined one can't, so the two never share an entry.
        // An entry names its own folder, so it is of no use in a cache that has moved.
        let setting = (REVISION, workshop.sandbox, workshop.cache.root().as_os_str(), &self.environment);
        let libraries = kit.map_or(&toolchain.host, |kit| &kit.digest);
        let compiler = (&toolchain.version, libraries, opt_level, &flags, emit);
        let own = (&symbol_suffix, work, &self.snapshots[&task.package].key);
        let for_c = guides_c.then_some(bundled_c::HEADER).or(has_c_lines.then_some(bundled_c::LINES_FLAG));
        let key = key_of(&(setting, compiler, own, needed, for_c));
        Job {
            task,
            package,
            key,
            symbol_suffix,
            opt_level,
            flags,
            guides_c,
            has_c_lines,
            needs,
            emit,
            is_flavoured,
            kit,
            named: Vec::new(),
        }
    }
}

fn is_runtime(package: &Package) -> bool {
    package.is_member && package.name == RUNTIME_PACKAGE
}

/// A generated harness is thousands of small functions, and compiling them is most of what it costs.
fn optimisation(plan: &Plan, kind: Kind, flavour: Flavour) -> u8 {
    match flavour {
        Flavour::Check => 0,
        _ if plan.lightly_optimised => 1,
        _ if plan.watched.is_none() => 3,
        Flavour::Reach => 0,
        Flavour::Plain if kind != Kind::Wrapper => 3,
        Flavour::Plain | Flavour::Guided => 1,
    }
}

impl Job<'_> {
    pub fn kind(&self) -> Kind {
        self.task.work.kind
    }
}
