//! The user's Cargo project, as its lockfile has it. Nothing in it is run or changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use dissent_subjects::lockfile::{self, Entry};
use dissent_subjects::{Error, Graph, Library, Origin, Package, Pin, Recipe, Selection, make_absolute};
use toml::{Table, Value};

use crate::files;
use crate::project_build::{ProjectBuild, read_toml};
use crate::session::Session;

const LIMIT_MIB: u64 = 64;

#[derive(Clone)]
pub struct Project {
    pub graph: Graph,
    pub locked: Vec<Entry>,
    pub build: ProjectBuild,
    lockfile: String,
    manifest: PathBuf,
    /// All of Cargo's configuration that is passed on.
    configuration: String,
    /// Where its sources are, without its patches.
    settings: Table,
    patch: Table,
}

impl Project {
    /// The folder of the nearest lockfile.
    pub fn root() -> Result<Option<PathBuf>> {
        Ok(files::find_upward("Cargo.lock")?.and_then(|file| file.parent().map(Path::to_owned)))
    }

    pub fn locked_in(root: &Path) -> Result<(String, Vec<Entry>)> {
        let file = root.join("Cargo.lock");
        let text = files::read_text(&file, LIMIT_MIB)?;
        let entries = lockfile::entries(&text)
            .map_err(|error| anyhow!(files::toml_error(&text, &error)))
            .with_context(|| format!("{} is malformed; mend it, as after a merge", file.display()))?;
        Ok((text, entries))
    }

    pub fn read(session: &Session, root: &Path) -> Result<Self> {
        let build = ProjectBuild::read(session, &Vec::from_iter(root.ancestors()))?;
        Self::read_with(session, root, build, &session.project.selection)
    }

    pub fn read_with(
        session: &Session,
        root: &Path,
        mut build: ProjectBuild,
        selection: &Selection,
    ) -> Result<Self> {
        let mut settings = build.sources.clone();
        let (lockfile, locked) = Self::locked_in(root)?;
        session.workshop.screen(&locked)?;
        let manifest = root.join("Cargo.toml");
        let configuration = settings.to_string();
        let graph =
            session.workshop.project_graph(&manifest, &configuration, &build.compilation, Some(selection));
        let graph = graph.map_err(|error| match error {
            Error::Resolve(output) => {
                let advice = if output.contains("--locked") {
                    "Cargo.lock is out of date; run `cargo update --workspace`"
                } else {
                    "Check the packages and features that were chosen, or mend the project until `cargo metadata --locked` works"
                };
                anyhow!("Cargo can't read the project:\n{output}\n{advice}")
            }
            other => other.into(),
        })?;

        let members = graph.packages.iter().filter(|package| package.is_member);
        build.compilation.set_members(members.map(|package| package.name.clone()).collect());

        let mut own = read_toml(&manifest)?.remove("patch").unwrap_or(Table::new().into());
        make_absolute(&mut own, root);
        let mut patch = Table::new();
        // As in Cargo, the configuration's patches win over the manifest's.
        for (source, crates) in
            [Some(own), settings.remove("patch")].iter().flatten().filter_map(Value::as_table).flatten()
        {
            if let (Value::Table(merged), Value::Table(crates)) =
                (patch.entry(source).or_insert(Table::new().into()), crates)
            {
                merged.extend(crates.clone());
            }
        }
        Ok(Project { graph, locked, build, lockfile, manifest, configuration, settings, patch })
    }

    /// With all of its lockfile in its graph, for every platform and feature.
    pub fn widened(&self, session: &Session) -> Result<Project> {
        let graph = session.workshop.project_graph(
            &self.manifest,
            &self.configuration,
            &self.build.compilation,
            None,
        )?;
        Ok(Project { graph, ..self.clone() })
    }

    pub fn members(&self) -> Vec<usize> {
        (0..self.graph.packages.len()).filter(|&at| self.graph.packages[at].is_member).collect()
    }

    /// The positions of the project's own crates, and of all that they link.
    pub fn shipped(&self) -> BTreeSet<usize> {
        self.members().into_iter().flat_map(|at| self.graph.linked_closure(at)).collect()
    }

    /// The crate behind a user's adapter, as the project around `dissent.toml` has it.
    pub fn own_recipe(session: &Session, library: &Library) -> Result<Recipe> {
        let folder = &session.config.folder;
        let Some(root) = folder.ancestors().find(|folder| folder.join("Cargo.lock").is_file()) else {
            return Ok(Recipe {
                origin: Origin::Path(folder.clone()),
                source_settings: session.mirrors.clone(),
                ..Recipe::default()
            });
        };
        let project = Self::read(session, root)?;
        let candidates = (0..project.graph.packages.len())
            .filter(|&at| project.graph.packages[at].name == library.package);
        let newest = candidates.max_by_key(|&at| &project.graph.packages[at].version).with_context(|| {
            format!("the project has no crate `{}`; in dissent.toml, give the adapter `{}` a `crate`, a `path` or a `version`", library.package, library.name)
        })?;
        Ok(project.recipe(newest))
    }

    /// Builds this package with the project's own versions, features, patches and sources.
    pub fn recipe(&self, at: usize) -> Recipe {
        let (packages, closure) = (&self.graph.packages, self.graph.closure(at));
        let features = |package: &Package| package.features.iter().cloned().collect();
        let pin = |package: &Package| Pin {
            package: package.name.clone(),
            origin: package.origin(),
            features: features(package),
        };
        let mut patch = self.patch.clone();
        for crates in patch.iter_mut().filter_map(|(_, crates)| crates.as_table_mut()) {
            let name_of = |key: &str, entry: &Value| {
                entry.get("package").and_then(Value::as_str).unwrap_or(key).to_owned()
            };
            crates.retain(|key, entry| closure.iter().any(|&at| packages[at].name == name_of(key, entry)));
        }
        patch.retain(|_, crates| crates.as_table().is_some_and(|crates| !crates.is_empty()));
        Recipe {
            processor: None,
            lightly_optimised: false,
            compilation: self.build.compilation.clone(),
            size_levels: self.build.size_levels.clone(),
            watched: None,
            origin: packages[at].origin(),
            features: features(&packages[at]),
            exact_features: true,
            pins: self
                .graph
                .linked_closure(at)
                .into_iter()
                .filter(|&other| other != at)
                .map(|other| pin(&packages[other]))
                .collect(),
            patch,
            lockfile: Some(self.lockfile.clone()),
            source_settings: self.settings.to_string(),
        }
    }

    /// The same code for a vendored project whose folder lacks a crate that the adapter needs: its
    /// copies stand in for the registry's, and the registry supplies the rest. `None` if nothing is vendored.
    pub fn recipe_beyond_vendor(&self, session: &Session, at: usize) -> Option<Recipe> {
        let mut recipe = Recipe { source_settings: session.mirrors.clone(), ..self.recipe(at) };
        let closure = self.graph.closure(at).into_iter().map(|at| &self.graph.packages[at]);
        let vendored: Vec<&Package> =
            closure.filter(|package| package.is_from_crates_io() && !package.is_downloaded()).collect();
        let patches = recipe.patch.entry("crates-io").or_insert(Table::new().into()).as_table_mut()?;
        for (count, package) in vendored.iter().enumerate() {
            let (name, path) = (package.name.as_str(), package.folder.to_string_lossy().into_owned());
            patches.insert(format!("vendored{count}"), toml::toml! { package = name path = path }.into());
            let pins = recipe.pins.iter_mut().map(|pin| (&pin.package, &mut pin.origin));
            for (name, origin) in pins.chain([(&self.graph.packages[at].name, &mut recipe.origin)]) {
                if *name == package.name && *origin == package.origin() {
                    *origin = Origin::Path(package.folder.clone());
                }
            }
        }
        (!vendored.is_empty()).then_some(recipe)
    }
}
