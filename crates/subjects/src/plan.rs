//! A subject, resolved: exact versions, and a project that is ready to build.

use std::collections::{BTreeSet, VecDeque};

use dissent_results::SizeLevel;

use crate::cache::key_of;
use crate::compilation::Compilation;
use crate::error::Error;
use crate::graph::{Graph, Package};
use crate::lockfile::{self, Entry};
use crate::processor::Processor;
use crate::project::Project;
use crate::sources;
use crate::task::{Kind, Task};
use crate::toolchain::Toolchain;

#[derive(Clone, Debug)]
pub struct Plan {
    pub graph: Graph,
    /// The library's position in the graph.
    pub own: usize,
    pub lockfile: String,
    /// Every crate in it is one that we pin, so it may run unconfined.
    pub is_trusted: bool,
    /// For a peer, which has no crates.
    pub program: Option<crate::Program>,
    pub toolchain: Toolchain,
    pub(crate) compilation: Compilation,
    pub(crate) project: Project,
    pub(crate) cfg: Vec<String>,
    pub(crate) lightly_optimised: bool,
    pub(crate) watched: Option<Vec<String>>,
    pub(crate) has_interface: bool,
    /// Its adapter is a user's, whose mistakes are to show before the long builds.
    pub(crate) is_checked_first: bool,
    pub(crate) tasks: Vec<Task>,
}

/// A crate that a generated harness can name.
#[derive(Clone, Debug)]
pub struct LinkedCrate {
    /// As Rust code writes it.
    pub name: String,
    pub(crate) task: usize,
}

impl Plan {
    pub fn package(&self) -> &Package {
        &self.graph.packages[self.own]
    }

    /// Absent for this machine's own.
    pub fn processor(&self) -> Option<Processor> {
        self.toolchain.kit.as_ref().map(|kit| kit.processor)
    }

    /// The crate of this name that is linked in with the library, which may be the library itself.
    pub fn linked(&self, name: &str) -> impl Iterator<Item = &Package> {
        // The graph also has optional dependencies that only a project's pins bring in.
        let is_compiled = |at: &usize| *at == self.own || self.tasks.iter().any(|task| task.package == *at);
        self.graph
            .linked_closure(self.own)
            .into_iter()
            .filter(is_compiled)
            .map(|at| &self.graph.packages[at])
            .filter(move |package| package.name == name)
    }

    /// All that the subject is made of, without the project that we put around it.
    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.graph.packages.iter().filter(|package| !package.is_member)
    }

    /// The library's own crate, then those beneath it, the nearest first. Of two with one name, the nearer.
    pub fn linked_crates(&self) -> Vec<LinkedCrate> {
        let direct = self.tasks.last().into_iter().flat_map(|wrapper| &wrapper.needs).map(|need| need.task);
        let mut pending: Vec<usize> =
            direct.filter(|&at| !self.graph.packages[self.tasks[at].package].is_member).collect();
        pending.sort_by_key(|&at| self.tasks[at].package != self.own);
        let (mut pending, mut seen) = (VecDeque::from(pending), BTreeSet::new());
        let mut crates: Vec<LinkedCrate> = Vec::new();
        while let Some(at) = pending.pop_front() {
            let Task { work, needs, .. } = &self.tasks[at];
            if work.kind == Kind::Library && seen.insert(at) {
                let is_taken = ["std", "core", "alloc"].contains(&work.crate_name.as_str())
                    || crates.iter().any(|other| other.name == work.crate_name);
                crates.extend((!is_taken).then(|| LinkedCrate { name: work.crate_name.clone(), task: at }));
                pending.extend(needs.iter().map(|need| need.task));
            }
        }
        crates
    }

    /// The crate that holds the adapter.
    pub fn wrapper(&self) -> LinkedCrate {
        let task = self.tasks.len() - 1;
        LinkedCrate { name: self.tasks[task].work.crate_name.clone(), task }
    }

    /// The same, with every crate optimised for size.
    pub fn at_level(&self, level: SizeLevel) -> Plan {
        let mut plan = self.clone();
        plan.compilation.rustflags.push(format!("-Copt-level={}", level.name()));
        plan
    }

    /// Some crate in it has the means to compile C.
    pub fn may_compile_c(&self) -> bool {
        self.packages().any(|package| package.name == "cc")
    }

    /// A word for each part of the subject, which changes when that part does: `NAME@VERSION`, then
    /// any features, and for source that no version pins down, `#` and a digest.
    pub fn ingredients(&self) -> Result<Vec<String>, Error> {
        let word = |package: &Package| {
            let features: String = package.features.iter().map(|feature| format!("+{feature}")).collect();
            let digest = match &package.source {
                None => format!("#{:.8}", sources::digest(&package.folder)?),
                Some(source) if source.starts_with("git+") => format!("#{:.8}", key_of(source)),
                Some(_) => String::new(),
            };
            Ok(format!("{}@{}{features}{digest}", package.name, package.version))
        };
        let adapter: Vec<_> = self.project.0.iter().filter(|(path, _)| path.ends_with(".rs")).collect();
        let build = (!self.compilation.is_default())
            .then(|| Ok(format!("build@{:.8}", key_of(&(&self.toolchain.version, &self.compilation)))));
        self.packages()
            .map(word)
            .chain(build)
            .chain([Ok(format!("adapter@{:.8}", key_of(&(adapter, &self.cfg))))])
            .collect()
    }

    pub fn checksum(&self) -> Option<String> {
        let is_own =
            |entry: &Entry| entry.name == self.package().name && entry.version == self.package().version;
        lockfile::entries(&self.lockfile).ok()?.into_iter().find(is_own)?.checksum
    }
}
