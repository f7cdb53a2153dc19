//! What a library's folder declares, in `adapters/libraries/NAME/library.toml`.
//!
//! The build script of `fuzz/` includes this file, so it names nothing else in the crate.

use std::collections::BTreeMap;

use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

pub const DEFAULT_MODE: &str = "default";

/// Reads a file by its path in `adapters/`.
pub type Files = fn(&str) -> Option<String>;

/// CONTRIBUTING.md explains the keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    /// That of its folder.
    #[serde(skip)]
    pub name: String,
    pub pinned: Version,
    pub control_built_on: Option<String>,
    #[serde(default)]
    pub constant_time: bool,
    #[serde(default)]
    pub heavy: bool,
    #[serde(default)]
    pub shares_build: bool,
    #[serde(default)]
    pub underneath: Vec<String>,
    pub unguided: Option<String>,
    pub needs: Option<String>,
    pub settings_file: Option<String>,
    pub sp1_fork: Option<Sp1Fork>,
    #[serde(default)]
    pub fuzz: InFuzz,
    #[serde(rename = "family")]
    pub families: BTreeMap<String, InFamily>,
}

/// The crate in which SP1's makers publish the pinned release, changed to call their precompiles.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sp1Fork {
    pub package: String,
    pub version: Version,
}

/// The library, as one family of primitives uses it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InFamily {
    #[serde(default)]
    pub for_study: bool,
    #[serde(default)]
    pub typical: Vec<String>,
    #[serde(default)]
    pub modes: BTreeMap<String, Mode>,
    #[serde(rename = "adapter")]
    pub adapters: Vec<Adapter>,

    // These replace the library's.
    pub underneath: Option<Vec<String>>,
    pub unguided: Option<String>,

    // These are for each adapter that lists none.
    primitives: Vec<String>,
    #[serde(default)]
    features: Vec<String>,
    #[serde(default)]
    shared: Vec<String>,
}

/// The library, as the cargo-fuzz targets link it.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InFuzz {
    /// Why they don't.
    pub left_out: Option<String>,
    /// By crate, keys that replace those of its generated entry in their manifest.
    #[serde(default)]
    pub dependencies: BTreeMap<String, toml::Table>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mode {
    pub about: String,
    /// It runs only when named, with `--all-subjects`, or in an audit.
    #[serde(default)]
    pub optional: bool,
    /// It is the default mode again, with this crate built another way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub back_end_of: Option<String>,
    /// What chooses that back end.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cfg: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Adapter {
    pub file: String,
    pub versions: VersionReq,
    #[serde(default)]
    pub primitives: Vec<String>,
    #[serde(default = "default_modes")]
    pub modes: Vec<String>,
    /// Features that the adapter needs. One that a release lacks is dropped.
    #[serde(default)]
    pub features: Vec<String>,
    /// More that it needs, except on a bare processor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosted_features: Vec<String>,
    /// The crate's default features are left off, unless a project turns them on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_default_features: bool,
    /// Values for `--cfg`, as some crates choose their back end.
    #[serde(default)]
    pub cfg: Vec<String>,
    /// Other crates that the adapter uses, as in a Cargo manifest.
    #[serde(default)]
    pub dependencies: toml::Table,
    /// The text of `file`, for all releases.
    #[serde(default)]
    pub source: String,
    /// The files whose items it finds in `super::family`, if not just `family.rs`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
}

impl Declaration {
    /// The files are our own and tests read them all, so a fault in one is a bug and not bad input.
    pub fn read(name: &str, files: Files) -> Self {
        let path = format!("libraries/{name}/library.toml");
        let text = files(&path).unwrap_or_else(|| panic!("{path} is missing"));
        let mut declaration: Self = toml::from_str(&text).unwrap_or_else(|error| panic!("{path}: {error}"));
        name.clone_into(&mut declaration.name);
        for (family, part) in &mut declaration.families {
            for adapter in &mut part.adapters {
                adapter.source = find(files, name, family, &adapter.file)
                    .unwrap_or_else(|| panic!("{path} names {}, which is missing", adapter.file));
                inherit(&mut adapter.primitives, &part.primitives);
                inherit(&mut adapter.features, &part.features);
                inherit(&mut adapter.shared, &part.shared);
            }
        }
        declaration
    }

    /// The adapters that the cargo-fuzz targets link, each with its family.
    pub fn fuzzed_adapters(&self) -> Vec<(&str, &Adapter)> {
        let mut adapters = Vec::new();
        for (family, part) in &self.families {
            if self.fuzz.left_out.is_none() && !part.for_study {
                let pinned = part.adapters.iter().filter(|adapter| adapter.versions.matches(&self.pinned));
                adapters.extend(pinned.map(|adapter| (family.as_str(), adapter)));
            }
        }
        adapters
    }
}

impl Adapter {
    pub fn offers(&self, primitive: &str) -> bool {
        self.primitives.iter().any(|offered| offered == primitive)
    }

    pub fn serves(&self, mode: &str) -> bool {
        self.modes.iter().any(|served| served == mode)
    }

    /// What it knows as `super::family`, for all releases.
    pub(crate) fn family_source(&self, files: Files, library: &str, family: &str) -> String {
        if self.shared.is_empty() {
            return files(&format!("families/{family}/family.rs")).unwrap_or_default();
        }
        let mut modules = String::new();
        for file in &self.shared {
            // A finding file holds a user's adapter, and so can name any file.
            let missing = format!("compile_error!({:?});\n", format!("{file} is missing"));
            let source = find(files, library, family, file).unwrap_or(missing);
            let name = file.replace('.', "_");
            modules += &format!("pub use self::{name}::*;\nmod {name} {{\n{source}}}\n");
        }
        modules
    }
}

/// A file that a declaration names is the library's own, or else its family's.
fn find(files: Files, library: &str, family: &str, file: &str) -> Option<String> {
    files(&format!("libraries/{library}/{file}")).or_else(|| files(&format!("families/{family}/{file}")))
}

fn inherit(own: &mut Vec<String>, inherited: &[String]) {
    if own.is_empty() {
        own.extend_from_slice(inherited);
    }
}

fn default_modes() -> Vec<String> {
    vec![DEFAULT_MODE.to_owned()]
}
