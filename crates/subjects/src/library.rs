//! Libraries and their adapters, as declared in `adapters/FAMILY/NAME.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

use crate::{Error, Origin};

pub const DEFAULT_MODE: &str = "default";

static ADAPTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/adapters");

static DECLARED: LazyLock<Vec<Library>> = LazyLock::new(|| {
    let files = ADAPTERS.dirs().flat_map(Dir::files);
    let mut libraries: Vec<Library> =
        files.filter(|file| file.path().extension() == Some("toml".as_ref())).map(declared).collect();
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
    /// It is no crate, and is run behind a pipe.
    pub runtime: Option<crate::Runtime>,
    /// The primitives that stand for the others, whose code they share, in the slower checks. Empty for all.
    pub typical: Vec<String>,
    /// Why some of its work gives the search no coverage feedback.
    pub unguided: Option<String>,
    /// The system packages that it needs.
    pub needs: Option<String>,
    /// The name of the file that it looks for its settings in.
    pub settings_file: Option<String>,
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
    /// In a declaration, the library's if there are none.
    #[serde(default)]
    pub primitives: Vec<String>,
    #[serde(default = "default_modes")]
    pub modes: Vec<String>,
    /// Features that the adapter needs. One that a release lacks is dropped.
    #[serde(default)]
    pub features: Vec<String>,
    /// Values for `--cfg`, as some crates choose their back end.
    #[serde(default)]
    pub cfg: Vec<String>,
    /// Other crates that the adapter uses, as in a Cargo manifest.
    #[serde(default)]
    pub dependencies: toml::Table,
    /// The text of `file`.
    #[serde(default)]
    pub source: String,
    /// The files whose items it finds in `super::family`, if not just `family.rs`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declaration {
    pinned: Version,
    control_built_on: Option<String>,
    #[serde(default)]
    constant_time: bool,
    #[serde(default)]
    heavy: bool,
    #[serde(default)]
    underneath: Vec<String>,
    #[serde(default)]
    modes: BTreeMap<String, Mode>,
    #[serde(default)]
    primitives: Vec<String>,
    #[serde(default)]
    shares_build: bool,
    #[serde(default)]
    for_study: bool,
    #[serde(default)]
    typical: Vec<String>,
    unguided: Option<String>,
    needs: Option<String>,
    settings_file: Option<String>,
    adapter: Vec<Adapter>,
}

impl Library {
    pub fn built_in() -> &'static [Library] {
        &DECLARED[..DECLARED.len() - Self::for_studies().len()]
    }

    /// Small subjects of our own, which only `bench --study` runs.
    pub fn for_studies() -> &'static [Library] {
        &DECLARED[DECLARED.partition_point(|library| !library.traits.for_study)..]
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

    /// The adapter for a release. A pre-release counts as the release that it leads to.
    pub fn adapter(&self, primitive: &str, mode: &str, version: &Version) -> Result<&Adapter, Error> {
        let release = Version::new(version.major, version.minor, version.patch);
        let candidates = || self.adapters_for(primitive, mode);
        candidates().find(|adapter| adapter.versions.matches(&release)).ok_or_else(|| Error::NoAdapter {
            library: if mode == DEFAULT_MODE { self.name.clone() } else { format!("{}/{mode}", self.name) },
            version: version.clone(),
            covered: candidates()
                .map(|adapter| adapter.versions.to_string())
                .collect::<Vec<_>>()
                .join(" and "),
        })
    }

    /// Where in `adapters/` the versions that we pin for this library and all beneath it are.
    pub fn lockfile_name(&self) -> String {
        let file = format!("locks/{}.lock", self.name);
        if self.traits.shares_build { file } else { format!("{}/{file}", self.family) }
    }

    pub fn pinned_lockfile(&self) -> Option<&'static str> {
        ADAPTERS.get_file(self.lockfile_name()).filter(|_| self.is_built_in)?.contents_utf8()
    }

    /// What an adapter knows as `super::family`.
    pub fn family_source(&self, adapter: &Adapter) -> String {
        if adapter.shared.is_empty() {
            return embedded(&self.family, "family.rs").unwrap_or_default().to_owned();
        }
        let module = |file: &String| {
            let source =
                embedded(&self.family, file).unwrap_or_else(|| panic!("{}/{file} is missing", self.family));
            let name = file.replace('.', "_");
            format!("pub use self::{name}::*;\nmod {name} {{\n{source}}}\n")
        };
        adapter.shared.iter().map(module).collect()
    }

    /// The adapters that are built together with this one, itself among them, each with its `family_source`.
    pub(crate) fn bundle<'a>(&self, adapter: &'a Adapter, version: &Version) -> Vec<(&'a Adapter, String)> {
        if !self.traits.shares_build {
            return vec![(adapter, self.family_source(adapter))];
        }
        let release = Version::new(version.major, version.minor, version.patch);
        let fitting = |library: &'static Library| {
            let adapters = library.adapters.iter().filter(|adapter| adapter.versions.matches(&release));
            adapters.map(|adapter| (adapter, library.family_source(adapter))).collect::<Vec<_>>()
        };
        DECLARED.iter().filter(|library| library.name == self.name).flat_map(fitting).collect()
    }
}

impl Adapter {
    pub fn offers(&self, primitive: &str) -> bool {
        self.primitives.iter().any(|offered| offered == primitive)
    }

    fn serves(&self, mode: &str) -> bool {
        self.modes.iter().any(|served| served == mode)
    }
}

/// The files are our own and tests read them all, so a fault in one is a bug and not bad input.
fn declared(file: &include_dir::File) -> Library {
    let text = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let (name, family) = (text(file.path().file_stem()), text(file.path().iter().next()));
    let mut declaration: Declaration =
        toml::from_slice(file.contents()).unwrap_or_else(|error| panic!("{family}/{name}.toml: {error}"));
    for adapter in &mut declaration.adapter {
        let source = embedded(&family, &adapter.file)
            .unwrap_or_else(|| panic!("{family}/{} is missing", adapter.file));
        source.clone_into(&mut adapter.source);
        if adapter.primitives.is_empty() {
            adapter.primitives.clone_from(&declaration.primitives);
        }
    }
    Library {
        is_control: declaration.control_built_on.is_some(),
        package: declaration.control_built_on.unwrap_or_else(|| name.clone()),
        name,
        family,
        pinned: Origin::Release(declaration.pinned),
        heavy: declaration.heavy,
        underneath: declaration.underneath,
        modes: declaration.modes,
        adapters: declaration.adapter,
        is_built_in: true,
        constant_time: declaration.constant_time,
        traits: Traits {
            shares_build: declaration.shares_build,
            for_study: declaration.for_study,
            runtime: None,
            typical: declaration.typical,
            unguided: declaration.unguided,
            needs: declaration.needs,
            settings_file: declaration.settings_file,
        },
    }
}

fn embedded(family: &str, file: &str) -> Option<&'static str> {
    ADAPTERS.get_file(format!("{family}/{file}"))?.contents_utf8()
}

fn default_modes() -> Vec<String> {
    vec![DEFAULT_MODE.to_owned()]
}
