//! A finding's file: the finding, and all that it takes to build its subjects on another machine.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, ensure};
use dissent_oracles::Case;
use dissent_oracles::calls::{Calls, Program};
use dissent_results::{Finding, Needs};
use dissent_subjects::{Library, Origin, Plan, Recipe, SubjectName, lockfile, process};
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::session::Session;
use crate::subject::{Subject, ends_audit};
use crate::{files, vendor};

const FORMAT: u32 = 1;
const LIMIT_MIB: u64 = 256;

#[derive(Clone, Serialize, Deserialize)]
pub struct FindingFile {
    format: u32,
    #[serde(flatten)]
    pub finding: Finding,
    pub environment: Environment,
    pub reproduction: Reproduction,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Environment {
    pub dissent: String,
    pub compiler: String,
    pub cpu: String,
    pub seed: Option<u64>,
    /// The repository that the run was made in, if some of the finding's sources lie there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<Checkout>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkout {
    pub folder: PathBuf,
    pub commit: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reproduction {
    pub subject: Stored,
    /// What the subject was held to: the old side of an audit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Stored>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Stored {
    pub library: String,
    pub mode: String,
    pub version: Version,
    pub checksum: Option<String>,
    /// The features that are a part of the subject's name.
    pub named_features: Vec<String>,
    /// The release of the crate under audit, where that lies underneath the library.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub underneath: Option<Version>,
    /// A user's own adapter, whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapter: Option<Library>,
    pub recipe: Recipe,
    /// Cargo's `[source]` entries for the vendor folders that it was built from.
    #[serde(default, skip_serializing_if = "toml::Table::is_empty")]
    pub vendor: toml::Table,
}

impl FindingFile {
    pub fn new(
        session: &Session,
        finding: Finding,
        mut reproduction: Reproduction,
        seed: Option<u64>,
    ) -> Self {
        reproduction.keep_functions_of(&finding);
        let toolchain = session.workshop.toolchain_for(&reproduction.subject.recipe.compilation);
        let compiler = toolchain.map_or_else(|_| session.workshop.compiler().to_owned(), |it| it.version);
        let environment = Environment {
            dissent: env!("CARGO_PKG_VERSION").to_owned(),
            compiler,
            cpu: crate::cpu::model(),
            seed,
            repository: Checkout::holding(&reproduction.paths()),
        };
        FindingFile { format: FORMAT, finding, environment, reproduction }
    }

    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let text = files::read_text(path, LIMIT_MIB)?;
        let damaged = |cause: serde_json::Error| {
            let problem =
                if cause.is_eof() { "is cut short" } else { "is not a finding file, or is damaged" };
            anyhow!(
                "{} {problem} ({cause}). Copy it again, or rerun the command that wrote it",
                path.display()
            )
        };
        let Header { format } = serde_json::from_str(&text).map_err(damaged)?;
        ensure!(
            format == FORMAT,
            "{} has format {format}, and this release reads format {FORMAT}; upgrade dissent",
            path.display()
        );
        serde_json::from_str(&text).map_err(damaged)
    }
}

impl Checkout {
    /// The repository around the current folder, if it holds one of these paths.
    fn holding(paths: &[PathBuf]) -> Option<Self> {
        static HERE: LazyLock<Option<Checkout>> = LazyLock::new(|| {
            let output =
                process::run(Command::new("git").args(["rev-parse", "--show-toplevel", "HEAD"])).ok()?;
            let text = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
            let (folder, commit) = text.trim_end().rsplit_once('\n')?;
            Some(Checkout { folder: Path::new(folder).canonicalize().ok()?, commit: commit.to_owned() })
        });
        paths.iter().find_map(|path| HERE.clone().filter(|here| path.starts_with(&here.folder)))
    }
}

/// Gives a path's new place.
type Mover<'a> = dyn FnMut(&Path) -> Result<PathBuf> + 'a;

impl Reproduction {
    /// Every local folder that either side is built from.
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let listed = self.clone().move_paths(&mut |path| {
            paths.push(path.to_owned());
            Ok(path.to_owned())
        });
        listed.expect("no move failed");
        paths
    }

    /// Of a generated harness, only what the finding calls is stored. That is quick to build, and builds with
    /// releases that lack the rest.
    fn keep_functions_of(&mut self, finding: &Finding) {
        let others = match &finding.needs {
            Some(Needs::EarlierCalls { calls, .. } | Needs::Threads { calls }) => calls.as_slice(),
            _ => &[],
        };
        let cases: Vec<Case> = others
            .iter()
            .chain([&finding.call])
            .filter_map(|it| it.case(Calls::bare().spec()).ok())
            .collect();
        for library in
            self.baseline.iter_mut().chain([&mut self.subject]).filter_map(|it| it.adapter.as_mut())
        {
            let Some(interface) = &library.interface else { continue };
            let steps = cases
                .iter()
                .filter_map(|case| Program::read(interface, case))
                .flat_map(|program| program.steps);
            let ids: Vec<u32> = steps.map(|step| interface.functions[step.function].id).collect();
            let mut kept = interface.only(|function| ids.contains(&function.id));
            kept.functions.iter_mut().for_each(|function| function.examples.clear());
            *library = library.with_interface(kept);
        }
    }

    pub fn move_paths(&mut self, mover: &mut Mover) -> Result<()> {
        for stored in self.baseline.iter_mut().chain([&mut self.subject]) {
            let Stored { recipe, adapter, vendor, .. } = stored;
            let mut origins = vec![&mut recipe.origin];
            origins.extend(recipe.pins.iter_mut().map(|pin| &mut pin.origin));
            let mut tables = vec![&mut recipe.patch, vendor];
            if let Some(library) = adapter {
                origins.push(&mut library.pinned);
                tables.extend(library.adapters.iter_mut().map(|adapter| &mut adapter.dependencies));
            }
            for origin in origins {
                if let Origin::Path(folder) = origin {
                    *folder = mover(folder)?;
                }
            }
            tables.into_iter().try_for_each(|table| move_paths_in(table, mover))?;
        }
        Ok(())
    }
}

fn move_paths_in(table: &mut toml::Table, mover: &mut Mover) -> Result<()> {
    for (key, value) in table.iter_mut() {
        match value {
            toml::Value::String(path) if key == "path" || key == "directory" => {
                *path = mover(Path::new(path))?.to_string_lossy().into_owned();
            }
            toml::Value::Table(inner) => move_paths_in(inner, mover)?,
            _ => {}
        }
    }
    Ok(())
}

impl Stored {
    pub fn of(subject: &Subject, audited: Option<&str>) -> Self {
        let underneath = audited.filter(|name| *name != subject.library.package);
        Stored {
            mode: subject.name.mode.clone(),
            named_features: subject.name.features.clone(),
            underneath: underneath
                .and_then(|name| subject.plan.linked(name).next())
                .map(|package| package.version.clone()),
            adapter: Some(subject.library.clone())
                .filter(|library| !library.is_built_in && !library.is_peer()),
            ..Self::of_crate(&subject.library.name, &subject.recipe, &subject.plan)
        }
    }

    /// A crate that is only looked at.
    pub fn of_crate(name: &str, recipe: &Recipe, plan: &Plan) -> Self {
        Stored {
            checksum: plan.checksum(),
            ..Self::of_recipe(
                name,
                &plan.package().version,
                Recipe { lockfile: Some(plan.lockfile.clone()), ..recipe.clone() },
            )
        }
    }

    pub fn of_recipe(name: &str, version: &Version, recipe: Recipe) -> Self {
        Stored {
            library: name.to_owned(),
            mode: dissent_subjects::DEFAULT_MODE.to_owned(),
            version: version.clone(),
            checksum: None,
            named_features: Vec::new(),
            underneath: None,
            adapter: None,
            vendor: vendor::sources_in(&recipe.source_settings),
            recipe,
        }
    }

    pub fn name(&self) -> SubjectName {
        let (library, mode) = (self.library.clone(), self.mode.clone());
        SubjectName {
            library,
            mode,
            features: self.named_features.clone(),
            origin: self.recipe.origin.clone(),
        }
    }

    /// The crate that its adapter calls.
    pub fn package(&self) -> &str {
        self.adapter.as_ref().map_or(&self.library, |library| &library.package)
    }

    /// The version of its own crate, or of one underneath.
    pub fn version_of(&self, package: &str) -> Option<Version> {
        if package == self.package() {
            return Some(self.version.clone());
        }
        let locked =
            lockfile::entries(self.recipe.lockfile.as_deref().unwrap_or_default()).unwrap_or_default();
        let versions: Vec<Version> =
            locked.into_iter().filter(|entry| entry.name == package).map(|entry| entry.version).collect();
        // The lockfile may have several.
        let named = self.underneath.clone().filter(|version| versions.contains(version));
        named.or_else(|| versions.into_iter().max())
    }

    /// A command is never taken from a file, so a user's program must be declared here too.
    pub fn library(&self, session: &Session, primitive: &str) -> Result<Library> {
        // Whatever the file says, an adapter that came in it is not one of ours.
        let own = self.adapter.clone().map(|library| Library { is_built_in: false, ..library });
        let is_sound =
            own.iter().flat_map(|library| &library.interface).all(|interface| interface.is_sound());
        ensure!(is_sound, "the finding's harness is damaged; copy the file again");
        let is_it = |library: &&Library| library.name == self.library && library.offers(primitive);
        own.or_else(|| session.libraries.iter().chain(Library::for_studies()).find(is_it).cloned())
            .with_context(|| {
                format!(
                    "there is no adapter or program for {}; upgrade dissent, or declare it in dissent.toml",
                    self.library
                )
            })
    }

    pub fn recipe(&self, session: &Session) -> Result<Recipe> {
        let origins = self.recipe.pins.iter().map(|pin| &pin.origin).chain([&self.recipe.origin]);
        for origin in origins {
            if let Origin::Path(folder) = origin {
                ensure!(
                    folder.exists(),
                    "the finding was made on the source in {}, which isn't here. Put it there, or name a copy with --subject {}@path:DIR",
                    folder.display(),
                    self.library
                );
            }
        }
        let source_settings = vendor::settings(&self.vendor).unwrap_or_else(|| session.mirrors.clone());
        Ok(Recipe { source_settings, ..self.recipe.clone() })
    }

    pub fn resolve(&self, session: &Session, primitive: &str) -> Result<Subject> {
        let (library, recipe) = (self.library(session, primitive)?, self.recipe(session)?);
        let resolve = |recipe| Subject::resolve(session, &library, &self.name(), primitive, recipe);
        let resolved = match resolve(recipe.clone()) {
            // The vendor folder may have moved on to other releases.
            Err(error) if recipe.source_settings != session.mirrors && !ends_audit(&error) => {
                resolve(Recipe { source_settings: session.mirrors.clone(), ..recipe }).or(Err(error))
            }
            resolved => resolved,
        };
        resolved.with_context(|| self.name().to_string())
    }
}
