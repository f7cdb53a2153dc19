//! Everything that says which code a subject is made of. Finding files store it.

use dissent_results::SizeLevel;
use serde::{Deserialize, Serialize};

use crate::{Compilation, Origin, Processor};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    /// `features` is the whole set, as a project resolved it, and not an addition to the defaults.
    #[serde(default)]
    pub exact_features: bool,
    /// It is built at `opt-level` 1, since it crashes when it is fully optimised.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lightly_optimised: bool,
    #[serde(default, skip_serializing_if = "Compilation::is_default")]
    pub compilation: Compilation,
    /// Absent for this machine's own.
    #[serde(default, rename = "target", skip_serializing_if = "Option::is_none")]
    pub processor: Option<Processor>,
    /// The levels at which the project's other profiles ship it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub size_levels: Vec<SizeLevel>,
    /// Crates beneath the library that must be just so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pins: Vec<Pin>,
    /// A manifest's `[patch]` table, with absolute paths.
    #[serde(default, skip_serializing_if = "toml::Table::is_empty")]
    pub patch: toml::Table,
    /// Versions to keep wherever they still fit. Our pinned ones fill the gaps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lockfile: Option<String>,
    /// For a generated harness, of which an audit builds dozens: the crates that are worth instrumenting.
    /// Those with none of them beneath are built once for all flavours, and the rest with less optimisation.
    #[serde(skip)]
    pub watched: Option<Vec<String>>,
    /// Cargo settings for vendored or mirrored sources. They belong to one machine, so aren't stored.
    #[serde(skip)]
    pub source_settings: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub package: String,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
}
