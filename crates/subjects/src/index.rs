//! The list of a crate's releases.
//!
//! No Cargo command prints it, but Cargo keeps what it last saw of the index: for each crate, a file
//! of JSON records between zero bytes. Reading that honours the user's mirror and credentials.

use std::fs;

use semver::{Version, VersionReq};
use serde::Deserialize;

use crate::project::Project;
use crate::{Error, Origin, Recipe, Workshop};

#[derive(Clone, Debug, Deserialize)]
pub struct Release {
    #[serde(rename = "vers")]
    pub version: Version,
    #[serde(default)]
    pub yanked: bool,
    #[serde(default)]
    deps: Vec<Requirement>,
}

#[derive(Clone, Debug, Deserialize)]
struct Requirement {
    name: String,
    package: Option<String>,
    req: VersionReq,
    kind: Option<String>,
}

impl Release {
    /// What this release asks of a crate that it links directly.
    pub fn requirement(&self, package: &str) -> Option<&VersionReq> {
        let is_it = |dep: &&Requirement| {
            dep.package.as_ref().unwrap_or(&dep.name) == package
                && dep.kind.as_deref().is_none_or(|kind| kind == "normal")
        };
        self.deps.iter().find(is_it).map(|dep| &dep.req)
    }
}

impl Workshop {
    /// Every release that isn't a pre-release, the oldest first.
    pub fn releases(&self, package: &str) -> Result<Vec<Release>, Error> {
        let scratch = self.cache.scratch()?;
        Project::new(package, &Recipe { origin: Origin::Pinned, ..Recipe::default() }, &[], None)
            .write(scratch.path(), "")?;
        // Resolving refreshes the index, even where it then fails.
        let refreshed = self.toolchain.fetch("update", &scratch.path().join("Cargo.toml"), "", &[]);

        let name = package.to_lowercase();
        let shard = match name.len() {
            ..3 => name.len().to_string(),
            3 => format!("3/{}", &name[..1]),
            _ => format!("{}/{}", &name[..2], &name[2..4]),
        };
        let registries = home::cargo_home()
            .and_then(|home| fs::read_dir(home.join("registry/index")))
            .into_iter()
            .flatten()
            .flatten();
        let files = registries.map(|registry| registry.path().join(".cache").join(&shard).join(&name));
        let newest = files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file))).max();
        let bytes = newest.and_then(|(_, file)| fs::read(file).ok()).unwrap_or_default();
        let records = bytes
            .split(|&byte| byte == 0)
            .filter_map(|record| serde_json::from_slice::<Release>(record).ok());
        let mut releases: Vec<Release> = records.filter(|release| release.version.pre.is_empty()).collect();
        releases.sort_by(|a, b| a.version.cmp(&b.version));
        if releases.is_empty() {
            refreshed?;
            return Err(Error::Resolve(format!(
                "    Cargo keeps no list of the releases of {package}, as with vendored sources"
            )));
        }
        Ok(releases)
    }
}
