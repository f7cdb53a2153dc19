//! Reads each crate once, and gathers what a crate can do with the help of its dependencies.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use dissent_results::Power;
use dissent_source::{Reading, Target, Use};
use dissent_subjects::{Graph, Package};

use crate::changes::Changes;
use crate::known::{Known, known};

/// By folder, and by whether the crate runs in builds.
#[derive(Default)]
pub struct Shelf(Mutex<HashMap<(PathBuf, bool), Arc<Reading>>>);

/// One side's crates.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub graph: &'a Graph,
    pub shelf: &'a Shelf,
    pub roles: &'a Roles,
}

/// A use, and the position of the crate whose code has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Held {
    pub holder: usize,
    pub usage: Use,
}

impl Side<'_> {
    pub fn package(&self, at: usize) -> &Package {
        &self.graph.packages[at]
    }

    pub fn runs_in_builds(&self, at: usize) -> bool {
        self.roles.in_builds.contains(&self.package(at).name)
    }

    /// Its library is build-time code, and nothing else.
    pub fn only_serves_builds(&self, at: usize) -> bool {
        let package = self.package(at);
        self.runs_in_builds(at) && !package.is_proc_macro && !self.roles.linked.contains(&package.name)
    }

    pub fn reading(&self, at: usize) -> Result<Arc<Reading>> {
        let (package, shelf) = (self.package(at), || self.shelf.0.lock().expect("no reader panics"));
        let key = (package.folder.clone(), self.runs_in_builds(at));
        if let Some(reading) = shelf().get(&key) {
            return Ok(Arc::clone(reading));
        }
        let reading =
            Reading::of(&key.0, key.1).with_context(|| format!("{} {}", package.name, package.version))?;
        Ok(Arc::clone(shelf().entry(key).or_insert(Arc::new(reading))))
    }

    /// Its own code that ends up in a program. Of a macro, that is what it writes.
    pub fn library(&self, at: usize) -> Result<Vec<Held>> {
        let reading = self.reading(at)?;
        let own = if self.package(at).is_proc_macro { &[] } else { reading.library.as_slice() };
        Ok(held(at, own.iter().chain(&reading.templates)))
    }

    /// Its build script, and all of it if it is a macro.
    pub fn build_code(&self, at: usize) -> Result<Vec<Held>> {
        let reading = self.reading(at)?;
        let own = if self.package(at).is_proc_macro { reading.library.as_slice() } else { &[] };
        let uses = reading.script.iter().flat_map(|script| &script.uses).chain(own);
        let uses = uses.chain(reading.hosts.iter().filter(|_| self.package(at).is_proc_macro));
        // A probe asks the compiler that it is given, in ways that can't all be traced.
        let is_probe = known(self.package(at)) == Some(Known::Probe);
        Ok(held(at, uses.filter(|usage| !is_probe || usage.target != Target::Computed)))
    }

    /// The dependencies that its build-time code links.
    pub fn build_dependencies(&self, at: usize) -> Vec<usize> {
        let package = self.package(at);
        let of_macro = if package.is_proc_macro { package.linked.as_slice() } else { &[] };
        [package.for_build.as_slice(), of_macro].concat()
    }

    /// What code can do by linking these crates.
    pub fn brought_by(&self, dependencies: &[usize]) -> Result<Vec<Held>> {
        let closure = |&at: &usize| {
            self.graph
                .reachable(at, |it| if it.is_proc_macro || known(it).is_some() { &[] } else { &it.linked })
        };
        let mut uses = Vec::new();
        for at in dependencies.iter().flat_map(closure).collect::<BTreeSet<_>>() {
            uses.extend(self.offered_by(at)?);
        }
        Ok(uses)
    }

    /// What code can do by calling this one crate.
    pub fn offered_by(&self, at: usize) -> Result<Vec<Held>> {
        let mut uses = match known(self.package(at)) {
            Some(Known::Bindings | Known::Probe) => Vec::new(),
            Some(Known::Driver) => {
                let usage = Use::new(Power::Process, &self.package(at).name, "Cargo.toml", 1);
                held(at, [&Use { target: Target::Named("cc".to_owned()), ..usage }])
            }
            None => self.library(at)?,
        };
        uses.retain(|held| held.usage.power.is_grave());
        Ok(uses)
    }
}

/// By name, over both sides.
#[derive(Default)]
pub struct Roles {
    /// The crates that serve a build script or a macro.
    in_builds: BTreeSet<String>,
    /// Those that end up in a program, or in a test.
    linked: BTreeSet<String>,
}

impl Roles {
    pub fn of(changes: &Changes) -> Self {
        let mut roles = Roles::default();
        for graph in [changes.old, changes.new] {
            let (all, name) = (0..graph.packages.len(), |at: usize| graph.packages[at].name.clone());
            let macros = all.clone().filter(|&at| graph.packages[at].is_proc_macro);
            let roots: BTreeSet<usize> =
                graph.packages.iter().flat_map(|it| it.for_build.clone()).chain(macros).collect();
            roles
                .in_builds
                .extend(roots.into_iter().flat_map(|at| graph.reachable(at, |it| &it.linked)).map(name));
            for member in all.map(|at| &graph.packages[at]).filter(|it| it.is_member) {
                let is_linked = |at: &&usize| member.linked.contains(at) || !member.for_build.contains(at);
                let roots = member.dependencies.iter().filter(is_linked);
                roles.linked.extend(roots.flat_map(|&at| graph.linked_closure(at)).map(name));
            }
        }
        roles
    }
}

pub fn held<'a>(holder: usize, uses: impl IntoIterator<Item = &'a Use>) -> Vec<Held> {
    uses.into_iter().map(|usage| Held { holder, usage: usage.clone() }).collect()
}
