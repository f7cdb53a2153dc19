//! `dissent.toml`: the user's own adapters, the crates that must be tested, and accepted findings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use dissent_oracles::Kind;
use dissent_oracles::calls::{self, Interface};
use dissent_results::Acceptance;
use dissent_subjects::{
    Adapter, DEFAULT_MODE, Library, MemberFeature, Origin, Selection, SubjectName, make_absolute,
};
use jiff::civil::Date;
use semver::{Version, VersionReq};
use serde::{Deserialize, Deserializer};

use crate::files;

pub const FILE: &str = "dissent.toml";
pub const FORMAT: u32 = 1;
/// The primitive of an adapter that names none.
pub const BYTES: &str = "bytes";
pub const LIMIT_MIB: u64 = 4;
/// No more of a misspelt key is compared with the valid ones.
const LONGEST_KEY: usize = 64;

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    #[serde(default, rename = "format")]
    _format: Option<u32>,
    /// An audit that can't test one of these crates is incomplete.
    #[serde(default)]
    pub require: Vec<String>,
    /// Findings of these kinds are listed, and don't fail.
    #[serde(default)]
    pub allow: Vec<Kind>,
    /// These are as Cargo's options of the same names.
    #[serde(default)]
    packages: Vec<String>,
    #[serde(default)]
    features: Vec<String>,
    #[serde(default, alias = "all-features")]
    all_features: bool,
    #[serde(default, alias = "no-default-features")]
    no_default_features: bool,
    #[serde(default)]
    pub offline: bool,
    /// In place of the one that the project pins.
    pub toolchain: Option<String>,
    #[serde(default, rename = "adapter")]
    pub adapters: Vec<OwnAdapter>,
    #[serde(default, rename = "program")]
    programs: Vec<OwnProgram>,
    #[serde(default, rename = "accept", deserialize_with = "acceptances")]
    pub acceptances: Vec<Acceptance>,
    /// Where the file is. Its paths start from here.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OwnAdapter {
    pub name: String,
    pub file: PathBuf,
    #[serde(default = "bytes")]
    pub primitive: String,
    /// The crate that the adapter calls, if that isn't `name`.
    #[serde(rename = "crate")]
    pub package: Option<String>,
    /// With neither this nor `version`, the crate is as the project has it.
    pub path: Option<PathBuf>,
    pub version: Option<Version>,
    #[serde(default)]
    pub features: Vec<String>,
    #[serde(default)]
    pub dependencies: toml::Table,
    /// Have the gate test it for leaks.
    #[serde(default)]
    pub constant_time: bool,
    /// A folder of inputs to start from.
    pub seeds: Option<PathBuf>,
}

/// A peer of the user's own.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct OwnProgram {
    name: String,
    /// The executable and its arguments. No shell reads them.
    command: Vec<String>,
    primitives: Vec<String>,
}

impl Config {
    /// The nearest file, or no settings if there is none.
    pub fn find() -> Result<Self> {
        files::find_upward(FILE)?.map_or(Ok(Config::default()), |file| Self::read(&file))
    }

    pub fn read(file: &Path) -> Result<Self> {
        let config = Self::parse(&files::read_text(file, LIMIT_MIB)?);
        let config = config.with_context(|| format!("can't use {}", file.display()))?;
        Ok(Config { folder: file.parent().unwrap_or(file).to_owned(), ..config })
    }

    pub fn parse(text: &str) -> Result<Self> {
        // A later format may have keys that this release would only call unknown.
        let format = files::parse_toml::<toml::Table>(text)?.get("format").and_then(toml::Value::as_integer);
        let format = format.unwrap_or(FORMAT.into());
        ensure!(
            format == i64::from(FORMAT),
            "it has format {format}, and this release reads format {FORMAT}; upgrade dissent"
        );
        let config: Config = toml::from_str(text).map_err(|error| {
            anyhow!("{}{}", files::toml_error(text, &error), nearest_key(error.message()))
        })?;
        for (at, adapter) in config.adapters.iter().enumerate() {
            let name = &adapter.name;
            check_name(name, Library::peers())?;
            crate::primitives::primitive(&adapter.primitive)?;
            ensure!(
                config.adapters[..at].iter().all(|other| other.name != *name),
                "two adapters are named `{name}`; rename one"
            );
            ensure!(
                adapter.path.is_none() || adapter.version.is_none(),
                "the adapter `{name}` has both `path` and `version`; keep one"
            );
        }
        for (at, OwnProgram { name, command, primitives }) in config.programs.iter().enumerate() {
            check_name(name, Library::peers())?;
            let mut others = config.programs[..at]
                .iter()
                .map(|other| &other.name)
                .chain(config.adapters.iter().map(|other| &other.name));
            ensure!(others.all(|other| other != name), "two subjects are named `{name}`; rename one");
            ensure!(
                !command.is_empty() && !primitives.is_empty(),
                "the program `{name}` needs a word in `command`, and one in `primitives`"
            );
            primitives.iter().try_for_each(|primitive| crate::primitives::primitive(primitive).map(drop))?;
        }
        Ok(config)
    }

    /// The built-in libraries, then the user's, then the peers. A file may be older than a built-in library, so
    /// one of the user's takes the place of any that has its name.
    pub fn libraries(&self) -> Result<Vec<Library>> {
        let own = self.adapters.iter().map(|adapter| adapter.library(&self.folder));
        let programs = self
            .programs
            .iter()
            .map(|it| Library::of_program(&it.name, &it.command, &self.folder, &it.primitives));
        let peers = Library::peers().iter().cloned().chain(programs);
        let built_in = Library::built_in().iter().filter(|it| self.own_names().all(|name| *name != it.name));
        built_in.cloned().map(Ok).chain(own).chain(peers.map(Ok)).collect()
    }

    /// Those of its adapters and programs.
    pub fn own_names(&self) -> impl Iterator<Item = &String> {
        self.adapters.iter().map(|it| &it.name).chain(self.programs.iter().map(|it| &it.name))
    }

    /// With the features that the adapters turn on in the project's crates, as those can bring in others.
    pub fn selection(&self) -> Selection {
        let mut adapters_features = Vec::new();
        for adapter in self.adapters.iter().filter(|it| it.path.is_none() && it.version.is_none()) {
            let package = adapter.package.as_ref().unwrap_or(&adapter.name);
            adapters_features.extend(
                adapter
                    .features
                    .iter()
                    .map(|feature| MemberFeature { package: package.clone(), feature: feature.clone() }),
            );
        }
        Selection {
            packages: self.packages.clone(),
            features: self.features.clone(),
            all_features: self.all_features,
            no_default_features: self.no_default_features,
            adapters_features,
            ..Selection::default()
        }
    }

    pub fn seeds_of(&self, library: &str) -> Option<PathBuf> {
        Some(self.folder.join(self.adapters.iter().find(|adapter| adapter.name == library)?.seeds.as_ref()?))
    }
}

/// For a new one.
pub fn check_adapter_name(name: &str) -> Result<()> {
    check_name(name, Library::built_in())?;
    check_name(name, Library::peers())
}

fn check_name(name: &str, taken: &[Library]) -> Result<()> {
    let is_plain =
        name.parse::<SubjectName>().is_ok_and(|parsed| parsed.library == name) && !name.contains('.');
    ensure!(is_plain, "`{name}` can't name an adapter; use letters, digits, `-` and `_`");
    ensure!(
        taken.iter().all(|library| library.name != name),
        "`{name}` is a built-in library; give your adapter another name, and name the crate apart from it"
    );
    Ok(())
}

impl OwnAdapter {
    fn library(&self, folder: &Path) -> Result<Library> {
        let source = files::read_text(&folder.join(&self.file), LIMIT_MIB);
        let source = source.with_context(|| format!("the adapter `{}` in {FILE}", self.name))?;
        let is_plain = self.primitive == calls::NAME || (self.primitive == BYTES && is_plain_rust(&source));
        ensure!(
            !(is_plain && self.constant_time),
            "the adapter `{}` is to be tested for leaks, which needs to know its secret; write it with `adapter!`, as `dissent init --adapter NAME --primitive bytes` does",
            self.name
        );
        let primitive = if is_plain { calls::NAME } else { &self.primitive };
        let mut dependencies = self.dependencies.clone().into();
        make_absolute(&mut dependencies, folder);
        let adapter = Adapter {
            file: self.file.display().to_string(),
            versions: VersionReq::STAR,
            primitives: vec![primitive.to_owned()],
            modes: vec![DEFAULT_MODE.to_owned()],
            features: self.features.clone(),
            hosted_features: Vec::new(),
            no_default_features: false,
            cfg: Vec::new(),
            shared: Vec::new(),
            dependencies: dependencies.try_into()?,
            source,
        };
        let path = self.path.as_ref().map(|path| format!("path:{}", folder.join(path).display()).parse());
        Ok(Library {
            name: self.name.clone(),
            package: self.package.clone().unwrap_or_else(|| self.name.clone()),
            family: Library::family_of(primitive).to_owned(),
            pinned: path.transpose()?.or(self.version.clone().map(Origin::Release)).unwrap_or_default(),
            heavy: false,
            underneath: Vec::new(),
            modes: BTreeMap::new(),
            adapters: vec![adapter],
            is_built_in: false,
            constant_time: self.constant_time,
            interface: is_plain.then(|| Arc::new(Interface { is_adapter: true, ..Interface::default() })),
            is_control: false,
            traits: Default::default(),
        })
    }
}

/// Whether it lists no functions with `adapter!`. One that isn't Rust gets the compiler's message in either form.
fn is_plain_rust(source: &str) -> bool {
    let is_code = |line: &&str| !line.trim_start().starts_with("//");
    !source.lines().filter(is_code).any(|line| line.contains("adapter!") || line.contains("ENTRIES"))
}

/// From serde's "unknown field `a`, expected one of `b`, `c`".
fn nearest_key(message: &str) -> String {
    let mut keys = message.strip_prefix("unknown field ").unwrap_or_default().split('`').skip(1).step_by(2);
    let typed: String = keys.next().unwrap_or_default().chars().take(LONGEST_KEY).collect();
    let nearest = keys.min_by_key(|key| strsim::damerau_levenshtein(&typed, key));
    nearest.map(|key| format!("The nearest valid key is `{key}`")).unwrap_or_default()
}

fn acceptances<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Acceptance>, D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Entry {
        id: String,
        reason: String,
        versions: Vec<String>,
        sources: Option<Vec<String>>,
        #[serde(default, deserialize_with = "quoted_or_bare")]
        until: Option<Date>,
    }
    let acceptance =
        |Entry { id, reason, versions, sources, until }| Acceptance { id, reason, versions, sources, until };
    Ok(Vec::deserialize(deserializer)?.into_iter().map(acceptance).collect())
}

fn quoted_or_bare<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    text.parse()
        .map(Some)
        .map_err(|_| serde::de::Error::custom(format!("`{text}` is not a date; write YYYY-MM-DD")))
}

fn bytes() -> String {
    BYTES.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_key_is_named_with_its_line_and_the_nearest_valid_one() {
        let error = Config::parse("format = 1\n\nrequires = []\n").err().unwrap().to_string();
        assert!(error.contains("line 3") && error.contains("nearest valid key is `require`"), "{error}");
    }

    #[test]
    fn a_date_may_be_quoted_or_bare() {
        for date in ["2031-02-03", "'2031-02-03'"] {
            let text =
                format!("[[accept]]\r\nid = 'a'\r\nreason = 'b'\r\nversions = []\r\nuntil = {date}\r\n");
            assert_eq!(Config::parse(&text).unwrap().acceptances[0].until, Some(Date::constant(2031, 2, 3)));
        }
    }

    #[test]
    fn an_adapter_that_is_older_than_a_built_in_library_keeps_its_name() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(FILE);
        std::fs::write(&file, "[[adapter]]\nname = 'rsa'\nprimitive = 'bytes'\nfile = 'mine.rs'\n").unwrap();
        std::fs::write(folder.path().join("mine.rs"), "").unwrap();
        let mut libraries = Config::read(&file).unwrap().libraries().unwrap();
        libraries.retain(|library| library.name == "rsa");
        assert!(matches!(&libraries[..], [library] if !library.is_built_in));
        assert!(check_adapter_name("rsa").is_err());
    }

    #[test]
    fn a_later_format_is_refused_by_name() {
        let error = Config::parse("format = 2\nnovelty = 1").err().unwrap().to_string();
        assert!(error.contains("format 2") && error.contains("upgrade"), "{error}");
    }
}
