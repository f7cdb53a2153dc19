//! Known differences: what a library does on purpose, or has long done, as a rule of the model.

use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::input::Input;
use crate::primitives::Family;
use crate::spec::Spec;

/// The version of the catalogue's file format.
const FORMAT: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Difference {
    pub library: String,
    #[serde(default = "default_modes")]
    pub modes: Vec<String>,
    pub versions: VersionReq,
    /// Or a family, for all of its members.
    pub primitive: String,
    /// The one that the examples are for.
    pub operation: String,
    /// Other operations of which the same holds.
    #[serde(default)]
    pub also: Vec<String>,
    /// An entry speaks of the plain route, and of the others in so far as they agree with it.
    #[serde(default = "plain")]
    pub route: String,
    /// The rule that predicts the library's answer. Only an answer that it predicts is excused.
    pub rule: String,
    /// The properties that following the rule breaks.
    #[serde(default)]
    pub breaks: Vec<String>,
    pub explanation: String,
    /// Inputs that show the difference. Tests replay them.
    pub examples: Vec<Input>,
}

/// A [`Difference`] as it applies to one subject.
#[derive(Clone, Debug, serde::Serialize, Deserialize)]
pub struct Excuse {
    /// The entry's position in the catalogue.
    pub entry: usize,
    pub operation: u16,
    pub route: u16,
    pub rule: usize,
    pub breaks: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum CatalogueError {
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    #[error("it has format {0}, and this release reads format {FORMAT}")]
    Format(u32),
}

pub fn parse(text: &str) -> Result<Vec<Difference>, CatalogueError> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        format: u32,
        difference: Vec<Difference>,
    }
    let file: File = toml::from_str(text)?;
    match file.format {
        FORMAT => Ok(file.difference),
        other => Err(CatalogueError::Format(other)),
    }
}

/// The entries that speak of one subject.
pub fn excuses(
    catalogue: &[Difference],
    spec: &Spec,
    library: &str,
    mode: &str,
    version: &Version,
) -> Vec<Excuse> {
    let release = Version::new(version.major, version.minor, version.patch);
    let applies = |entry: &Difference| {
        entry.is_about(spec)
            && entry.library == library
            && entry.modes.iter().any(|listed| listed == mode)
            && entry.versions.matches(&release)
    };
    let excuse = |at: usize, entry: &Difference, operation: &str| {
        let operation = spec.operation(operation)?;
        Some(Excuse {
            entry: at,
            operation,
            route: spec.operations[usize::from(operation)].route(&entry.route)?,
            rule: spec.rule(&entry.rule)?,
            breaks: entry.breaks.clone(),
        })
    };
    let entries = catalogue.iter().enumerate().filter(|(_, entry)| applies(entry));
    entries
        .flat_map(|(at, entry)| {
            [&entry.operation].into_iter().chain(&entry.also).filter_map(move |name| excuse(at, entry, name))
        })
        .collect()
}

impl Difference {
    pub fn is_about(&self, spec: &Spec) -> bool {
        self.primitive == spec.name || Family::of(spec).is_some_and(|family| self.primitive == family.name)
    }
}

fn default_modes() -> Vec<String> {
    vec!["default".to_owned()]
}

fn plain() -> String {
    "plain".to_owned()
}
