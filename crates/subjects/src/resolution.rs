//! What Cargo makes of our project. It is asked once, and its answer is kept.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::cache::key_of;
use crate::error::Error;
use crate::graph::Graph;
use crate::lockfile::{self, Seed};
use crate::places::Places;
use crate::project::{self, Project};
use crate::sealed::Sealed;
use crate::task::Task;
use crate::workshop::Workshop;

const KIND: &str = "resolutions";
const FILE: &str = "resolution.json";
/// Raise it when what is kept changes its meaning.
const REVISION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Resolution {
    pub graph: Graph,
    pub lockfile: String,
    pub tasks: Vec<Task>,
    /// For each package, its folder's position among the places, if it has one.
    positions: Vec<Option<usize>>,
}

pub(crate) struct Question<'a> {
    pub project: &'a Project,
    pub seed: Seed,
    /// Dependencies can hang on these.
    pub cfg: &'a [String],
    pub source_settings: &'a str,
}

impl Question<'_> {
    /// Nothing that is banned gets downloaded, or comes back from the cache.
    pub fn answer(&self, workshop: &Workshop) -> Result<Resolution, Error> {
        let (cache, places) = (&workshop.cache, self.places());
        let key = self.key(workshop, &places);
        let kept = Sealed::find(cache, KIND, &key);
        if let Some(resolution) = kept.and_then(|entry| Resolution::load(&entry.files.join(FILE), &places)) {
            tracing::debug!(kind = KIND, key, "cache hit");
            workshop.screen(&lockfile::read(&resolution.lockfile)?)?;
            return Ok(resolution);
        }
        let resolution = self.ask_cargo(workshop, &places)?;
        if self.is_lasting(&resolution) && !places.is_partial && places == self.places() {
            let json = serde_json::to_string(&resolution).expect("it is plain data");
            // This replaces an entry whose downloads have moved.
            let made_from = key_of(
                &resolution
                    .graph
                    .packages
                    .iter()
                    .filter(|package| package.is_downloaded())
                    .collect::<Vec<_>>(),
            );
            Sealed::obtain(cache, KIND, &key, &made_from, |files| project::write(&files.join(FILE), &json))?;
        }
        Ok(resolution)
    }

    fn places(&self) -> Places {
        Places::survey(self.project.manifests().chain([self.source_settings]))
    }

    fn key(&self, workshop: &Workshop, places: &Places) -> String {
        let home = home::cargo_home().unwrap_or_default();
        let settings = ["config", "config.toml"].map(|name| fs::read_to_string(home.join(name)).ok());
        let cargo = (&workshop.toolchain.version, &workshop.toolchain.host, home.as_os_str(), settings);
        key_of(&(REVISION, &places.findings, self.seed.text(), self.cfg, cargo))
    }

    /// Whether the key covers all that it rests on. A release never changes, but a branch moves.
    fn is_lasting(&self, resolution: &Resolution) -> bool {
        let mut packages = resolution.graph.packages.iter().zip(&resolution.positions);
        resolution.tasks.iter().all(|task| task.work.root_file.is_relative())
            && packages.all(|(package, position)| match package.source.as_deref() {
                Some(source) if source.starts_with("git+") && !self.seed.has_source(source) => false,
                _ => package.is_member || package.is_downloaded() || position.is_some(),
            })
    }

    fn ask_cargo(&self, workshop: &Workshop, places: &Places) -> Result<Resolution, Error> {
        let scratch = workshop.cache.scratch()?;
        let lockfile = self.lock(workshop, scratch.path())?;
        workshop.screen(&lockfile::read(&lockfile)?)?;
        let manifest = scratch.path().join("Cargo.toml");
        let (graph, tasks) = Graph::of_build(
            &workshop.toolchain,
            &manifest,
            self.source_settings,
            self.cfg,
            project::PINS_PACKAGE,
        )?;
        let positions = graph.packages.iter().map(|package| places.position(&package.folder)).collect();
        Ok(Resolution { graph, lockfile, tasks, positions })
    }

    /// Has Cargo complete the seed, adding yanked dependencies as it asks for them.
    fn lock(&self, workshop: &Workshop, folder: &Path) -> Result<String, Error> {
        let (manifest, mut seed) = (folder.join("Cargo.toml"), self.seed.clone());
        loop {
            self.project.write(folder, &seed.text())?;
            match workshop.toolchain.fetch("update", &manifest, self.source_settings, &["--workspace"]) {
                Ok(_) => return fs::read_to_string(folder.join("Cargo.lock")).map_err(Error::at(folder)),
                Err(Error::Resolve(error)) if seed.admit_yanked(&error) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Resolution {
    /// Moves each package to where it is today. `None` if one is no longer there.
    fn load(file: &Path, places: &Places) -> Option<Self> {
        let mut resolution: Resolution = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        for (package, position) in resolution.graph.packages.iter_mut().zip(&resolution.positions) {
            if let Some(position) = position {
                let folder = places.folder(*position)?;
                if let Some(script) = &mut package.build_script {
                    *script = folder.join(script.strip_prefix(&package.folder).ok()?);
                }
                package.folder = folder.to_owned();
            }
            if !package.is_member && !package.folder.join("Cargo.toml").is_file() {
                return None;
            }
        }
        Some(resolution)
    }
}
