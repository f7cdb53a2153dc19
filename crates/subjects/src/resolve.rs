//! From a recipe to a plan: exact versions, the adapter that fits, and a project ready to build.

use dissent_oracles::calls::Interface;
use semver::Version;

use crate::lockfile::{self, CRATES_IO, Entry, Seed};
use crate::project::{self, Project};
use crate::resolution::Resolution;
use crate::{
    Error, Library, Origin, Package, Plan, Processor, Recipe, Workshop, sources, sp1_target, without_std,
};

/// The code that is built around a crate, to call it.
#[derive(Default)]
struct Calling<'a> {
    adapters: &'a [(crate::Adapter, String)],
    cfg: &'a [String],
    interface: Option<&'a Interface>,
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
        if let Some(peer) = &library.traits.peer {
            return self.resolve_peer(library, peer, primitive, mode, &recipe.origin);
        }
        let mut recipe = recipe.clone();
        if recipe.origin == Origin::Pinned {
            recipe.origin = library.pinned.clone();
        }
        let mut pinned = lockfile::read(library.pinned_lockfile().unwrap_or_default())?;
        if recipe.processor == Some(Processor::SP1) {
            pinned.extend(lockfile::read(sp1_target::LOCKFILE)?);
        }
        let alone = Recipe { processor: None, ..recipe.clone() };
        let settle_alone = || self.settle(&library.package, &alone, &Calling::default(), &pinned);
        // Cargo is asked about the crate alone only for what can't be told without it.
        let mut bare = None;
        let version = match evident_version(&library.package, &recipe.origin) {
            Some(version) if library.adapter(primitive, mode, &version).is_ok() => version,
            _ => bare.insert(settle_alone()?).package().version.clone(),
        };
        let mut adapters = library.bundle(library.adapter(primitive, mode, &version)?, &version);
        let mode = library.modes.get(mode).cloned().unwrap_or_default();
        let features = adapters.iter().flat_map(|(adapter, _)| &adapter.features).chain(&mode.features);
        let mut features: Vec<&String> = features.collect();
        if !recipe.processor.is_some_and(|processor| processor.is_bare) {
            features.extend(adapters.iter().flat_map(|(adapter, _)| &adapter.hosted_features));
        }
        if !features.is_empty() {
            let bare = bare.map_or_else(settle_alone, Ok)?;
            let offered = &bare.package().offered_features;
            recipe.features.extend(features.into_iter().filter(|name| offered.contains(*name)).cloned());
        }
        if let Some(processor) = recipe.processor {
            if processor.has_no_system() {
                let here = Recipe { processor: None, ..recipe.clone() };
                let calling = Calling { adapters: &adapters, cfg: &mode.cfg, interface: None };
                let here = self.settle_with_extras(&library.package, &here, &calling, &pinned)?;
                if processor.is_bare {
                    without_std::adapt(&mut recipe, &mut adapters, &here.graph, here.package());
                }
                recipe.pins.extend(without_std::pin_for_random_bytes(&here.graph));
            }
            recipe.compilation = recipe.compilation.portable();
        }
        let calling =
            Calling { adapters: &adapters, cfg: &mode.cfg, interface: library.interface.as_deref() };
        let mut plan = self.settle_with_extras(&library.package, &recipe, &calling, &pinned)?;
        let locked = lockfile::read(&plan.lockfile)?;
        plan.is_checked_first = !library.is_built_in && library.interface.is_none();
        plan.is_trusted = library.is_built_in
            && plan.packages().all(Package::is_downloaded)
            && locked.iter().all(|entry| entry.source.is_none() || pinned.contains(entry));
        Ok(plan)
    }

    /// Resolves a crate alone, to look at and not to build.
    pub fn inspect(&self, package: &str, recipe: &Recipe) -> Result<Plan, Error> {
        self.settle(package, recipe, &Calling::default(), &[])
    }

    /// What an adapter adds to a project's crates is taken as we pin it, or else as the project locks it, or
    /// else in any release that fits. The library and all that it links stay as the project has them.
    fn settle_with_extras(
        &self,
        package: &str,
        recipe: &Recipe,
        calling: &Calling,
        pinned: &[Entry],
    ) -> Result<Plan, Error> {
        // What we pin may not build with another compiler.
        let is_other = self.toolchain_for(&recipe.compilation)?.version != self.toolchain.version;
        let pinned = if is_other { &[] } else { pinned };
        let is_conflict = |settled: &Result<Plan, Error>| {
            recipe.exact_features && matches!(settled, Err(Error::Resolve(_)))
        };
        let mut settled = self.settle(package, recipe, calling, pinned);
        if is_conflict(&settled) && !pinned.is_empty() {
            settled = self.settle(package, recipe, calling, &[]);
        }
        if is_conflict(&settled) {
            let mut linked = lockfile::read(recipe.lockfile.as_deref().unwrap_or_default())?;
            linked.retain(|entry| {
                entry.name == package || recipe.pins.iter().any(|pin| pin.package == entry.name)
            });
            let freed = self.settle(package, &Recipe { lockfile: None, ..recipe.clone() }, calling, &linked);
            return freed.or(settled);
        }
        settled
    }

    fn settle(
        &self,
        package: &str,
        recipe: &Recipe,
        &Calling { adapters, cfg, interface }: &Calling,
        pinned: &[Entry],
    ) -> Result<Plan, Error> {
        let (mut recipe, mut seed) = (recipe.clone(), Seed::default());
        seed.offer(lockfile::read(recipe.lockfile.as_deref().unwrap_or_default())?);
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
        let project = Project::new(package, &recipe, adapters, interface);
        let cfg: Vec<String> =
            adapters.iter().flat_map(|(adapter, _)| &adapter.cfg).chain(cfg).cloned().collect();

        let toolchain = match recipe.processor {
            Some(processor) => self.toolchain_on(&recipe.compilation, processor, || {})?,
            None => self.toolchain_for(&recipe.compilation)?,
        };
        let Resolution { graph, lockfile, tasks } =
            self.resolve_project(&toolchain, &project, seed, &cfg, &recipe.source_settings)?;
        let root = graph.packages.iter().find(|candidate| candidate.name == project::PACKAGE);
        let own =
            root.and_then(|root| root.linked.iter().copied().find(|&at| graph.packages[at].name == package));
        let own = own.ok_or_else(|| Error::Resolve(format!("    {package} has no library to call")))?;
        let lightly_optimised = recipe.lightly_optimised;
        Ok(Plan {
            graph,
            own,
            lockfile,
            is_trusted: false,
            program: None,
            toolchain,
            compilation: recipe.compilation,
            project,
            cfg,
            lightly_optimised,
            watched: recipe.watched,
            has_interface: interface.is_some(),
            is_checked_first: false,
            tasks,
        })
    }
}

fn evident_version(package: &str, origin: &Origin) -> Option<Version> {
    match origin {
        Origin::Release(version) | Origin::Locked { version, .. } => Some(version.clone()),
        Origin::Path(folder) => sources::declared_version(&sources::locate(package, folder).ok()?),
        Origin::Pinned | Origin::Git { .. } => None,
    }
}
