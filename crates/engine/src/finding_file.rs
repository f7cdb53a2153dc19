//! A finding's file: the finding, and all that it takes to build its subjects on another machine.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use dissent_results::Finding;
use dissent_subjects::{Library, Origin, Plan, Recipe, SubjectName};
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::session::Session;
use crate::subject::Subject;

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
}

impl FindingFile {
    pub fn new(session: &Session, finding: Finding, reproduction: Reproduction, seed: Option<u64>) -> Self {
        let compiler = session.workshop.compiler().to_owned();
        let environment = Environment {
            dissent: env!("CARGO_PKG_VERSION").to_owned(),
            compiler,
            cpu: crate::cpu::model(),
            seed,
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
                .filter(|library| !library.is_built_in && !library.is_piped()),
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

    /// A command is never taken from a file, so a user's program must be declared here too.
    pub fn library(&self, session: &Session, primitive: &str) -> Result<Library> {
        // Whatever the file says, an adapter that came in it is not one of ours.
        let own = self.adapter.clone().map(|library| Library { is_built_in: false, ..library });
        let is_it = |library: &&Library| library.name == self.library && library.offers(primitive);
        own.or_else(|| session.libraries.iter().find(is_it).cloned()).with_context(|| {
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
        Ok(Recipe { source_settings: session.mirrors.clone(), ..self.recipe.clone() })
    }

    pub fn resolve(&self, session: &Session, primitive: &str) -> Result<Subject> {
        let (library, recipe) = (self.library(session, primitive)?, self.recipe(session)?);
        Subject::resolve(session, &library, &self.name(), primitive, recipe)
            .with_context(|| self.name().to_string())
    }
}
