//! What Cargo makes of a project. It is asked once, and its answer is kept.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::cache::key_of;
use crate::error::Error;
use crate::graph::Graph;
use crate::lockfile::{self, Seed};
use crate::places::Places;
use crate::plan::Plan;
use crate::project::{self, Project};
use crate::sealed::Sealed;
use crate::selection::Selection;
use crate::task::Task;
use crate::toolchain::Toolchain;
use crate::workshop::Workshop;

const KIND: &str = "resolutions";
const FILE: &str = "resolution.json";
/// Raise it when what is kept changes its meaning.
const REVISION: u32 = 4;

#[derive(Serialize, Deserialize)]
pub(crate) struct Resolution {
    pub graph: Graph,
    pub lockfile: String,
    /// None for a user's project, which we never build.
    pub tasks: Vec<Task>,
}

/// A resolution, with the positions of its folders among the places.
#[derive(Serialize, Deserialize)]
struct Kept {
    resolution: Resolution,
    root: Option<usize>,
    packages: Vec<Option<usize>>,
}

#[derive(Serialize)]
enum Question<'a> {
    Subject {
        #[serde(skip)]
        project: &'a Project,
        seed: Seed,
        /// Dependencies can hang on these.
        cfg: &'a [String],
        extent: Extent,
    },
    UsersProject {
        #[serde(skip)]
        manifest: &'a Path,
        lockfile: String,
        /// With none, the graph has the whole lockfile.
        selection: Option<&'a Selection>,
    },
}

/// Which of a lockfile's packages a graph has.
#[derive(Clone, Copy, PartialEq, Serialize)]
enum Extent {
    /// Those that are compiled for this machine.
    Compiled,
    Whole,
}

impl Workshop {
    /// The graph of a user's project, as its lockfile has it. Nothing in the project is run or changed.
    /// With no `selection` it has every package, whatever platform or feature that is for.
    pub fn project_graph(
        &self,
        manifest: &Path,
        source_settings: &str,
        compilation: &crate::Compilation,
        selection: Option<&Selection>,
    ) -> Result<Graph, Error> {
        let lockfile = fs::read_to_string(manifest.with_file_name("Cargo.lock")).unwrap_or_default();
        let question = Question::UsersProject { manifest, lockfile, selection };
        Ok(self.answer(&self.toolchain_for(compilation)?, &question, source_settings)?.graph)
    }

    /// The plan with the crates of every platform in its graph. It is to look at, and can't be built.
    pub fn widen(&self, plan: &Plan, source_settings: &str) -> Result<Plan, Error> {
        let mut seed = Seed::default();
        seed.offer(lockfile::read(&plan.lockfile)?);
        let question = Question::Subject { project: &plan.project, seed, cfg: &[], extent: Extent::Whole };
        let graph = self.answer(&plan.toolchain, &question, source_settings)?.graph;
        let own = graph.packages.iter().position(|package| package.folder == plan.package().folder);
        let own = own
            .ok_or_else(|| Error::Resolve("    it resolved to another release the second time".to_owned()))?;
        Ok(Plan { graph, own, tasks: Vec::new(), ..plan.clone() })
    }

    /// Nothing that is banned gets downloaded, or comes back from the cache.
    pub(crate) fn resolve_project(
        &self,
        toolchain: &Toolchain,
        project: &Project,
        seed: Seed,
        cfg: &[String],
        source_settings: &str,
    ) -> Result<Resolution, Error> {
        let resolution = self.answer(
            toolchain,
            &Question::Subject { project, seed, cfg, extent: Extent::Compiled },
            source_settings,
        )?;
        self.screen(&lockfile::read(&resolution.lockfile)?)?;
        Ok(resolution)
    }

    fn answer(
        &self,
        toolchain: &Toolchain,
        question: &Question,
        settings: &str,
    ) -> Result<Resolution, Error> {
        let places = question.places(settings);
        let home = home::cargo_home().unwrap_or_default();
        let own_settings = ["config", "config.toml"].map(|name| fs::read_to_string(home.join(name)).ok());
        let cargo = (
            &toolchain.version,
            toolchain.target(),
            &toolchain.cfg_flags,
            toolchain.is_named,
            home.as_os_str(),
            own_settings,
        );
        let key = key_of(&(REVISION, &places.findings, question, cargo));
        let entry = Sealed::find(&self.cache, KIND, &key);
        if let Some(resolution) = entry.and_then(|entry| Kept::load(&entry.files.join(FILE), &places)) {
            tracing::debug!(kind = KIND, key, "cache hit");
            return Ok(resolution);
        }

        let resolution =
            self.ask_cargo(toolchain, question, settings).map_err(|error| self.cache.explain(error))?;
        let kept = Kept::new(resolution, &places);
        if question.is_settled_by(&kept) && !places.is_partial && places == question.places(settings) {
            let json = serde_json::to_string(&kept).expect("it is plain data");
            // So that this replaces an entry whose downloads have moved.
            let downloads = kept.resolution.graph.packages.iter().filter(|package| package.is_downloaded());
            let made_from = key_of(&downloads.map(|package| &package.folder).collect::<Vec<_>>());
            Sealed::obtain(&self.cache, KIND, &key, &made_from, |files| {
                project::write(&files.join(FILE), &json)
            })
            .map_err(|error| self.cache.explain(error))?;
        }
        Ok(kept.resolution)
    }

    fn ask_cargo(
        &self,
        toolchain: &Toolchain,
        question: &Question,
        settings: &str,
    ) -> Result<Resolution, Error> {
        match question {
            Question::UsersProject { manifest, lockfile, selection } => {
                let graph = match selection {
                    Some(selection) => Graph::of_workspace(toolchain, manifest, settings, selection)?,
                    None => Graph::of_lockfile(toolchain, manifest, settings)?,
                };
                Ok(Resolution { graph, lockfile: lockfile.clone(), tasks: Vec::new() })
            }
            Question::Subject { project, seed, cfg, extent } => {
                let scratch = self.cache.scratch()?;
                let lockfile = Self::lock(toolchain, project, seed.clone(), scratch.path(), settings)?;
                self.screen(&lockfile::read(&lockfile)?)?;
                let manifest = scratch.path().join("Cargo.toml");
                let (graph, tasks) = match extent {
                    Extent::Compiled => {
                        Graph::of_build(toolchain, &manifest, settings, cfg, project::PINS_PACKAGE)?
                    }
                    Extent::Whole => (Graph::of_lockfile(toolchain, &manifest, settings)?, Vec::new()),
                };
                Ok(Resolution { graph, lockfile, tasks })
            }
        }
    }

    /// Has Cargo complete the seed, adding yanked dependencies as it asks for them.
    fn lock(
        toolchain: &Toolchain,
        project: &Project,
        mut seed: Seed,
        folder: &Path,
        settings: &str,
    ) -> Result<String, Error> {
        loop {
            project.write(folder, &seed.text())?;
            match toolchain.fetch("update", &folder.join("Cargo.toml"), settings, &["--workspace"]) {
                Ok(_) => return fs::read_to_string(folder.join("Cargo.lock")).map_err(Error::at(folder)),
                Err(Error::Resolve(error)) if seed.admit_yanked(&error) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

impl Question<'_> {
    fn places(&self, settings: &str) -> Places {
        match self {
            Question::Subject { project, .. } => Places::survey(project.manifests().chain([settings]), None),
            Question::UsersProject { manifest, .. } => Places::survey([settings], manifest.parent()),
        }
    }

    /// Whether the key covers all that the answer rests on.
    fn is_settled_by(&self, kept: &Kept) -> bool {
        let Resolution { graph, tasks, .. } = &kept.resolution;
        let mut packages = graph.packages.iter().zip(&kept.packages);
        match self {
            Question::UsersProject { manifest, .. } => {
                // Otherwise Cargo has read another lockfile than ours.
                manifest.parent() == Some(&graph.root)
                    && packages.all(|(package, position)| package.is_downloaded() || position.is_some())
            }
            Question::Subject { seed, .. } => {
                tasks.iter().all(|task| task.work.root_file.is_relative())
                    && packages.all(|(package, position)| match package.source.as_deref() {
                        // A release never changes, but a branch moves.
                        Some(source) if source.starts_with("git+") && !seed.has_source(source) => false,
                        _ => package.is_member || package.is_downloaded() || position.is_some(),
                    })
            }
        }
    }
}

impl Kept {
    fn new(resolution: Resolution, places: &Places) -> Self {
        let graph = &resolution.graph;
        let packages = graph.packages.iter().map(|package| places.position(&package.folder)).collect();
        Kept { root: places.position(&graph.root), packages, resolution }
    }

    /// Moves each package to where it is today. `None` if one is no longer there.
    fn load(file: &Path, places: &Places) -> Option<Resolution> {
        let Kept { mut resolution, root, packages } = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        if let Some(root) = root {
            resolution.graph.root = places.folder(root)?.to_owned();
        }
        for (package, position) in resolution.graph.packages.iter_mut().zip(packages) {
            if let Some(position) = position {
                let folder = places.folder(position)?;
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
