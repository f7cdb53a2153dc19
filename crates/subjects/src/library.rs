//! Libraries and their adapters, as the folders in `adapters/libraries/` declare them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use dissent_oracles::calls::{self, Interface};
use include_dir::{Dir, include_dir};
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

use crate::declaration::{Adapter, DEFAULT_MODE, Declaration, InFamily, Mode, Sp1Fork};
use crate::{Error, Origin, releases};

static ADAPTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/adapters");

pub(crate) static DECLARATIONS: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    let folders = ADAPTERS.get_dir("libraries").expect("the folder is embedded").dirs();
    let names = folders.filter_map(|folder| folder.path().file_name()?.to_str());
    names.map(|name| Declaration::read(name, embedded)).collect()
});

static DECLARED: LazyLock<Vec<Library>> = LazyLock::new(|| {
    let mut libraries = Vec::new();
    for declaration in DECLARATIONS.iter() {
        for (family, part) in &declaration.families {
            libraries.push(declared(declaration, family, part));
        }
    }
    libraries.sort_by_key(|library| (library.traits.for_study, library.family.clone(), library.name.clone()));
    libraries
});

/// A crate, as one family of primitives uses it. Users' own adapters take the same form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Library {
    pub name: String,
    /// The crate's name, which for a built-in library is the same.
    pub package: String,
    pub family: String,
    pub pinned: Origin,
    /// Slow to build, so it joins a run only when asked for.
    pub heavy: bool,
    /// Crates that do this library's real work, and are worth auditing through it.
    pub underneath: Vec<String>,
    pub modes: BTreeMap<String, Mode>,
    pub adapters: Vec<Adapter>,
    pub is_built_in: bool,
    /// Its authors mean it not to leak, so a gate tests that.
    #[serde(default)]
    pub constant_time: bool,
    /// The functions of its generated harness, if its adapter isn't written with `adapter!`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interface: Option<Arc<Interface>>,
    /// It calls only the standard library, and is there to show what a fault looks like.
    #[serde(skip)]
    pub is_control: bool,
    #[serde(skip)]
    pub traits: Traits,
}

/// What only a built-in library declares.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    /// Its adapters of all families are built as one, as it is slow to build.
    pub shares_build: bool,
    pub for_study: bool,
    /// It is no crate, but a peer.
    pub peer: Option<crate::PeerDeclaration>,
    /// The primitives that stand for the others, whose code they share, in the slower checks. Empty for all.
    pub typical: Vec<String>,
    /// Why some of its work gives the search no coverage feedback.
    pub unguided: Option<String>,
    /// The system packages that it needs.
    pub needs: Option<String>,
    /// The name of the file that it looks for its settings in.
    pub settings_file: Option<String>,
    pub(crate) sp1_fork: Option<Sp1Fork>,
}

impl Library {
    pub fn built_in() -> &'static [Library] {
        &DECLARED[..DECLARED.len() - Self::for_studies().len()]
    }

    /// Subjects that are held to no model, which only `bench --study` and `reproduce` run.
    pub fn for_studies() -> &'static [Library] {
        &DECLARED[DECLARED.partition_point(|library| !library.traits.for_study)..]
    }

    /// A crate under a generated harness, which has no functions yet.
    pub fn generated(package: &str) -> Library {
        let adapter = Adapter {
            file: String::new(),
            versions: VersionReq::STAR,
            primitives: vec![calls::NAME.to_owned()],
            modes: vec![DEFAULT_MODE.to_owned()],
            features: Vec::new(),
            hosted_features: Vec::new(),
            no_default_features: false,
            cfg: Vec::new(),
            dependencies: toml::Table::new(),
            source: String::new(),
            shared: Vec::new(),
        };
        Library {
            name: package.to_owned(),
            package: package.to_owned(),
            family: calls::NAME.to_owned(),
            pinned: Origin::Pinned,
            heavy: false,
            underneath: Vec::new(),
            modes: BTreeMap::new(),
            adapters: vec![adapter],
            is_built_in: false,
            constant_time: false,
            interface: Some(Arc::default()),
            is_control: false,
            traits: Traits::default(),
        }
    }

    /// Nobody wrote an adapter for it.
    pub fn is_generated(&self) -> bool {
        self.interface.as_ref().is_some_and(|interface| !interface.is_adapter)
    }

    pub fn with_interface(&self, interface: Interface) -> Library {
        Library { interface: Some(Arc::new(interface)), ..self.clone() }
    }

    /// The family whose shared types an adapter for this primitive can use.
    pub fn family_of(primitive: &str) -> &str {
        Self::built_in()
            .iter()
            .find(|library| library.offers(primitive))
            .map_or(primitive, |library| &library.family)
    }

    pub fn offers(&self, primitive: &str) -> bool {
        self.adapters.iter().any(|adapter| adapter.offers(primitive))
    }

    /// In the order of their declaration.
    pub fn primitives(&self) -> Vec<&str> {
        let mut primitives = Vec::new();
        for primitive in self.adapters.iter().flat_map(|adapter| &adapter.primitives) {
            primitives.extend(Some(primitive.as_str()).filter(|name| !primitives.contains(name)));
        }
        primitives
    }

    /// Those that all these releases offer. If no adapter covers one of them, it is the first, whose
    /// error will say so.
    pub fn primitives_in(&self, releases: &[&Version]) -> Vec<&str> {
        let mut primitives = self.primitives();
        let first = primitives[0];
        primitives.retain(|name| releases.iter().all(|release| self.offers_in(name, release)));
        if primitives.is_empty() { vec![first] } else { primitives }
    }

    pub fn offers_in(&self, primitive: &str, release: &Version) -> bool {
        self.adapter(primitive, DEFAULT_MODE, release).is_ok()
    }

    pub fn is_typical(&self, primitive: &str) -> bool {
        self.traits.typical.is_empty() || self.traits.typical.iter().any(|typical| typical == primitive)
    }

    /// The crate whose back end this mode chooses, if it is such a mode.
    pub fn back_end_of(&self, mode: &str) -> Option<&str> {
        self.modes.get(mode)?.back_end_of.as_deref()
    }

    /// The mode whose functions and known differences this one has.
    pub fn policy<'a>(&self, mode: &'a str) -> &'a str {
        if self.back_end_of(mode).is_some() { DEFAULT_MODE } else { mode }
    }

    /// The adapters of all versions for a primitive and a mode.
    pub fn adapters_for(&self, primitive: &str, mode: &str) -> impl Iterator<Item = &Adapter> {
        let policy = self.policy(mode);
        let fits = |adapter: &&Adapter| adapter.offers(primitive) && adapter.serves(policy);
        self.adapters.iter().filter(fits).collect::<Vec<_>>().into_iter()
    }

    /// The default mode, then the others.
    pub fn mode_names(&self) -> impl Iterator<Item = &str> {
        [DEFAULT_MODE]
            .into_iter()
            .chain(self.modes.keys().map(String::as_str).filter(|mode| *mode != DEFAULT_MODE))
    }

    /// The adapter for a release.
    pub fn adapter(&self, primitive: &str, mode: &str, version: &Version) -> Result<&Adapter, Error> {
        let candidates = || self.adapters_for(primitive, mode);
        candidates().find(|adapter| releases::covers(&adapter.versions, version)).ok_or_else(|| {
            Error::NoAdapter {
                library: if mode == DEFAULT_MODE {
                    self.name.clone()
                } else {
                    format!("{}/{mode}", self.name)
                },
                version: version.clone(),
                covered: candidates()
                    .map(|adapter| adapter.versions.to_string())
                    .collect::<Vec<_>>()
                    .join(" and "),
            }
        })
    }

    /// Where in `adapters/` the versions that we pin for this library and all beneath it are.
    pub fn lockfile_name(&self) -> String {
        format!("libraries/{}/pinned.lock", self.name)
    }

    pub fn pinned_lockfile(&self) -> Option<&'static str> {
        ADAPTERS.get_file(self.lockfile_name()).filter(|_| self.is_built_in)?.contents_utf8()
    }

    /// The adapter as it is compiled against a release. Its lines keep their numbers, which reports show.
    fn adapter_to_compile(&self, adapter: &Adapter, version: &Version) -> Adapter {
        let mut adapter = adapter.clone();
        if self.is_built_in {
            adapter.source = releases::select_in_place(&adapter.source, version);
        }
        adapter
    }

    /// An adapter's code for one release, with no gaps where that for others was.
    pub fn adapter_source(&self, adapter: &Adapter, version: &Version) -> String {
        if self.is_built_in { without_gaps(&adapter.source, version) } else { adapter.source.clone() }
    }

    /// What an adapter knows as `super::family`.
    pub fn family_source(&self, adapter: &Adapter, version: &Version) -> String {
        without_gaps(&adapter.family_source(embedded, &self.name, &self.family), version)
    }

    /// The adapters that are built together with this one, itself among them, each with its `family_source`.
    pub(crate) fn bundle(&self, adapter: &Adapter, version: &Version) -> Vec<(Adapter, String)> {
        if !self.traits.shares_build {
            return vec![(self.adapter_to_compile(adapter, version), self.family_source(adapter, version))];
        }
        let mut bundle = Vec::new();
        for library in DECLARED.iter().filter(|library| library.name == self.name) {
            for adapter in
                library.adapters.iter().filter(|adapter| releases::covers(&adapter.versions, version))
            {
                bundle.push((
                    library.adapter_to_compile(adapter, version),
                    library.family_source(adapter, version),
                ));
            }
        }
        bundle
    }
}

fn declared(declaration: &Declaration, family: &str, part: &InFamily) -> Library {
    Library {
        name: declaration.name.clone(),
        package: declaration.control_built_on.as_ref().unwrap_or(&declaration.name).clone(),
        family: family.to_owned(),
        pinned: Origin::Release(declaration.pinned.clone()),
        // A study asks for its own subjects.
        heavy: declaration.heavy && !part.for_study,
        underneath: part.underneath.as_ref().unwrap_or(&declaration.underneath).clone(),
        modes: part.modes.clone(),
        adapters: part.adapters.clone(),
        is_built_in: true,
        constant_time: declaration.constant_time,
        interface: None,
        is_control: declaration.control_built_on.is_some(),
        traits: Traits {
            shares_build: declaration.shares_build,
            for_study: part.for_study,
            peer: None,
            typical: part.typical.clone(),
            unguided: part.unguided.as_ref().or(declaration.unguided.as_ref()).cloned(),
            needs: declaration.needs.clone(),
            settings_file: declaration.settings_file.clone(),
            sp1_fork: declaration.sp1_fork.clone(),
        },
    }
}

fn embedded(path: &str) -> Option<String> {
    ADAPTERS.get_file(path)?.contents_utf8().map(str::to_owned)
}

fn without_gaps(source: &str, version: &Version) -> String {
    releases::select(source, version).into_iter().flatten().flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first release of each range that an adapter's declaration or its `#[releases]` name.
    fn first_releases(adapter: &Adapter, family: &str) -> Vec<Version> {
        let text = format!("{}{family}", adapter.source);
        let marked =
            text.lines().filter_map(|line| line.trim().strip_prefix("#[releases(\"")?.strip_suffix("\")]"));
        let ranges = marked.map(|range| range.parse().unwrap()).chain([adapter.versions.clone()]);
        let bounds = ranges.flat_map(|range: semver::VersionReq| range.comparators);
        let mut releases: Vec<Version> = bounds
            .map(|bound| Version {
                pre: bound.pre,
                ..Version::new(bound.major, bound.minor.unwrap_or(0), bound.patch.unwrap_or(0))
            })
            .filter(|release| releases::covers(&adapter.versions, release))
            .collect();
        releases.sort();
        releases.dedup();
        releases
    }

    #[test]
    fn every_release_gets_plain_rust_that_names_its_modes() {
        for library in DECLARED.iter() {
            for adapter in &library.adapters {
                let releases =
                    first_releases(adapter, &adapter.family_source(embedded, &library.name, &library.family));
                assert!(!releases.is_empty(), "{} {}", library.name, adapter.versions);
                for release in releases {
                    let name = format!("{}@{release} {}", library.name, adapter.file);
                    let own = library.adapter_to_compile(adapter, &release).source;
                    for source in [&own, &library.family_source(adapter, &release)] {
                        assert!(syn::parse_file(source).is_ok(), "{name} doesn't parse");
                        assert!(!source.contains("#[releases"), "{name} keeps an attribute");
                        assert!(!source.contains("compile_error!"), "{name} lacks a shared file");
                    }
                    for mode in adapter.modes.iter().filter(|mode| *mode != DEFAULT_MODE) {
                        assert!(own.contains(&format!("in {mode:?}")), "{name} lacks the mode {mode}");
                    }
                }
            }
        }
    }

    #[test]
    fn every_library_has_a_lockfile_of_its_pinned_release() {
        for library in DECLARED.iter() {
            let entry = format!("name = \"{}\"\nversion = \"{}\"\n", library.package, library.pinned);
            let is_pinned = library.pinned_lockfile().is_some_and(|lockfile| lockfile.contains(&entry));
            assert!(is_pinned, "delete {}, and run `cargo run -- maintain pin .`", library.lockfile_name());
        }
    }
}
