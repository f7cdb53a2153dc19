//! Cargo lockfiles, read for their packages and written as seeds for Cargo to resolve from.

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::error::Error;

pub const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub version: Version,
    /// Absent for a package at a path.
    pub source: Option<String>,
    pub checksum: Option<String>,
}

impl Entry {
    pub fn is_from_crates_io(&self) -> bool {
        self.source.as_deref() == Some(CRATES_IO)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Lockfile {
    version: Option<u32>,
    #[serde(default)]
    package: Vec<Entry>,
}

pub fn entries(text: &str) -> Result<Vec<Entry>, toml::de::Error> {
    toml::from_str::<Lockfile>(text).map(|lockfile| lockfile.package)
}

pub(crate) fn read(text: &str) -> Result<Vec<Entry>, Error> {
    entries(text).map_err(|cause| Error::Resolve(format!("    the lockfile is malformed: {cause}")))
}

/// Versions for Cargo to prefer. It also takes a yanked release that it finds here, and nowhere else.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Seed(Vec<Entry>);

impl Seed {
    /// Adds entries, except where an earlier one already holds that place in the graph.
    pub fn offer(&mut self, entries: impl IntoIterator<Item = Entry>) {
        for entry in entries {
            if entry.source.is_some()
                && !self
                    .0
                    .iter()
                    .any(|held| held.name == entry.name && compatible(&held.version, &entry.version))
            {
                self.0.push(entry);
            }
        }
    }

    /// Adds an entry in place of any that Cargo couldn't have beside it.
    pub fn insist(&mut self, name: &str, version: &Version, source: &str) {
        let is_it = |held: &Entry| {
            held.name == name && held.version == *version && held.source.as_deref() == Some(source)
        };
        if self.0.iter().any(is_it) {
            return;
        }
        self.0.retain(|held| held.name != name || !compatible(&held.version, version));
        self.0.push(Entry {
            name: name.to_owned(),
            version: version.clone(),
            source: Some(source.to_owned()),
            checksum: None,
        });
    }

    /// Adds the yanked release that Cargo's error asks for. False if it asks for none, or again for one.
    pub fn admit_yanked(&mut self, error: &str) -> bool {
        let Some((name, version)) = yanked_in(error) else { return false };
        let is_new = !self.0.iter().any(|held| held.name == name && held.version == version);
        if is_new {
            self.0.push(Entry { name, version, source: Some(CRATES_IO.to_owned()), checksum: None });
        }
        is_new
    }

    pub fn has_source(&self, source: &str) -> bool {
        self.0.iter().any(|held| held.source.as_deref() == Some(source))
    }

    pub fn text(&self) -> String {
        toml::to_string(&Lockfile { version: Some(4), package: self.0.clone() })
            .expect("a lockfile is plain data")
    }
}

/// Cargo allows one of any two such versions in a graph.
pub fn compatible(a: &Version, b: &Version) -> bool {
    let series = |version: &Version| match (version.major, version.minor) {
        (0, 0) => (0, 0, version.patch),
        (0, minor) => (0, minor, 0),
        (major, _) => (major, 0, 0),
    };
    series(a) == series(b)
}

/// The newest release that Cargo's error says it passed over for being yanked.
fn yanked_in(error: &str) -> Option<(String, Version)> {
    let name = error.split_once("for the requirement `")?.1.split(' ').next()?;
    let version = |line: &str| {
        line.trim().strip_prefix("version ")?.strip_suffix(" is yanked")?.parse::<Version>().ok()
    };
    Some((name.to_owned(), error.lines().filter_map(version).max()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn insisting_displaces_only_the_compatible_version() {
        let mut seed = Seed::default();
        for version in ["0.9.9", "0.10.8", "0.9.7"] {
            seed.insist("sha2", &version.parse().unwrap(), CRATES_IO);
        }
        let versions: Vec<String> =
            entries(&seed.text()).unwrap().iter().map(|entry| entry.version.to_string()).collect();
        assert_eq!(versions, ["0.10.8", "0.9.7"]);
    }

    #[test]
    fn the_newest_yanked_candidate_is_read_from_cargos_error() {
        let error = "error: failed to select a version for the requirement `a-b = \"^0.1\"`\n  version 0.1.9 is yanked\n  version 0.1.10 is yanked\n";
        assert_eq!(yanked_in(error), Some(("a-b".to_owned(), Version::new(0, 1, 10))));
        assert_eq!(yanked_in("error: no matching package"), None);
    }
}
