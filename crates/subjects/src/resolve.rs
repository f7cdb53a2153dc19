//! From a recipe to a plan: exact versions, the adapter that fits, and a project ready to build.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::cache::key_of;
use crate::lockfile::{self, CRATES_IO, Entry, Seed};
use crate::project::{self, Project};
use crate::{Error, Graph, Library, Origin, Package, Recipe, Workshop, sources, write_atomically};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub graph: Graph,
    /// The library's position in the graph.
    pub own: usize,
    pub lockfile: String,
    /// Every crate in it is one that we pin, so it may run unconfined.
    #[serde(skip)]
    pub is_trusted: bool,
    /// For a subject behind a pipe, which has no crates.
    #[serde(skip)]
    pub program: Option<crate::Program>,
    pub(crate) project: Project,
    pub(crate) cfg: Vec<String>,
    pub(crate) source_settings: String,
}

impl Plan {
    pub fn package(&self) -> &Package {
        &self.graph.packages[self.own]
    }

    /// The crate of this name that is linked in with the library, which may be the library itself.
    pub fn linked(&self, name: &str) -> impl Iterator<Item = &Package> {
        self.graph
            .linked_closure(self.own)
            .into_iter()
            .map(|at| &self.graph.packages[at])
            .filter(move |package| package.name == name)
    }

    /// All that the subject is made of, without the project that we put around it.
    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.graph.packages.iter().filter(|package| !package.is_member)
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
        self.packages()
            .map(word)
            .chain([Ok(format!("adapter@{:.8}", key_of(&(adapter, &self.cfg))))])
            .collect()
    }

    pub fn checksum(&self) -> Option<String> {
        let is_own =
            |entry: &Entry| entry.name == self.package().name && entry.version == self.package().version;
        lockfile::entries(&self.lockfile).ok()?.into_iter().find(is_own)?.checksum
    }
}

impl Workshop {
    /// Resolves a library with the adapter for its version. This downloads sources and runs none of them.
    pub fn resolve(
        &self,
        library: &Library,
        primitive: &str,
        mode: &str,
        recipe: &Recipe,
    ) -> Result<Plan, Error> {
        if let Some(runtime) = &library.traits.runtime {
            return self.resolve_program(library, runtime, primitive, mode, &recipe.origin);
        }
        let mut recipe = recipe.clone();
        if recipe.origin == Origin::Pinned {
            recipe.origin = library.pinned.clone();
        }
        let pinned = read_lockfile(library.pinned_lockfile().unwrap_or_default())?;
        let bare = self.settle(&library.package, &recipe, &[], &[], &pinned)?;
        let adapter = library.adapter(primitive, mode, &bare.package().version)?;

        let adapters = library.bundle(adapter, &bare.package().version);
        let mode = library.modes.get(mode).cloned().unwrap_or_default();
        let features = adapters.iter().flat_map(|(adapter, _)| &adapter.features).chain(&mode.features);
        recipe
            .features
            .extend(features.filter(|name| bare.package().offered_features.contains(*name)).cloned());
        let mut plan = self.settle(&library.package, &recipe, &adapters, &mode.cfg, &pinned)?;
        let locked = read_lockfile(&plan.lockfile)?;
        plan.is_trusted = library.is_built_in
            && plan.packages().all(Package::is_downloaded)
            && locked.iter().all(|entry| entry.source.is_none() || pinned.contains(entry));
        Ok(plan)
    }

    /// Resolves a crate alone, to look at and not to build.
    pub fn inspect(&self, package: &str, recipe: &Recipe) -> Result<Plan, Error> {
        self.settle(package, recipe, &[], &[], &[])
    }

    fn settle(
        &self,
        package: &str,
        recipe: &Recipe,
        adapters: &[(crate::Adapter, String)],
        cfg: &[String],
        pinned: &[Entry],
    ) -> Result<Plan, Error> {
        let (mut recipe, mut seed) = (recipe.clone(), Seed::default());
        seed.offer(read_lockfile(recipe.lockfile.as_deref().unwrap_or_default())?);
        seed.offer(pinned.iter().cloned());
        let pins = recipe.pins.iter_mut().map(|pin| (pin.package.as_str(), &mut pin.origin));
        for (name, origin) in pins.chain([(package, &mut recipe.origin)]) {
            match origin {
                Origin::Path(folder) => *folder = sources::locate(name, folder)?,
                Origin::Release(version) => {
                    self.screen_release(name, version)?;
                    seed.insist(name, version, CRATES_IO);
                }
                Origin::Locked { version, source } => seed.insist(name, version, source),
                Origin::Pinned | Origin::Git { .. } => {}
            }
        }
        let project = Project::new(package, &recipe, adapters);
        let cfg: Vec<String> =
            adapters.iter().flat_map(|(adapter, _)| &adapter.cfg).chain(cfg).cloned().collect();

        // Released crates never change, so what they resolved to is kept, and later runs need no network.
        let key = key_of(&(
            &project,
            &cfg,
            seed.text(),
            &recipe.source_settings,
            &self.toolchain.host,
            home::cargo_home().ok(),
        ));
        let file = self.cache.path("resolved", &key);
        let is_settled = |plan: &Plan| {
            let is_released = |package: &Package| {
                package.is_downloaded()
                    && !package.source.as_ref().is_some_and(|source| source.starts_with("git+"))
            };
            plan.packages().all(|package| is_released(package) && package.folder.is_dir())
        };
        if let Some(plan) =
            fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()).filter(is_settled)
        {
            self.screen(&read_lockfile(&plan.lockfile)?)?;
            return Ok(plan);
        }

        let scratch = self.cache.scratch()?;
        let lockfile = self.lock(&project, seed, scratch.path(), &recipe.source_settings)?;
        self.screen(&read_lockfile(&lockfile)?)?;
        let graph = self.project_graph(&scratch.path().join("Cargo.toml"), &recipe.source_settings)?;
        let root = graph.packages.iter().find(|candidate| candidate.name == project::PACKAGE);
        let own =
            root.and_then(|root| root.linked.iter().copied().find(|&at| graph.packages[at].name == package));
        let own = own.ok_or_else(|| Error::Resolve(format!("    {package} has no library to call")))?;
        let plan = Plan {
            graph,
            own,
            lockfile,
            is_trusted: false,
            program: None,
            project,
            cfg,
            source_settings: recipe.source_settings,
        };
        if is_settled(&plan) {
            write_atomically(&file, &serde_json::to_vec(&plan).expect("a plan is plain data"))?;
        }
        Ok(plan)
    }

    /// Has Cargo complete the seed, adding yanked dependencies as it asks for them.
    fn lock(
        &self,
        project: &Project,
        mut seed: Seed,
        folder: &Path,
        source_settings: &str,
    ) -> Result<String, Error> {
        loop {
            project.write(folder, &seed.text())?;
            match self.toolchain.fetch(
                "update",
                &folder.join("Cargo.toml"),
                source_settings,
                &["--workspace"],
            ) {
                Ok(_) => return fs::read_to_string(folder.join("Cargo.lock")).map_err(Error::at(folder)),
                Err(Error::Resolve(error)) if seed.admit_yanked(&error) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

fn read_lockfile(text: &str) -> Result<Vec<Entry>, Error> {
    lockfile::entries(text).map_err(|cause| Error::Resolve(format!("    the lockfile is malformed: {cause}")))
}
