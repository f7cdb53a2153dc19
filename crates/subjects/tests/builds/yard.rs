//! Small crates in a temporary folder, and a cache of their own to build them in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use dissent_oracles::{Case, Status};
use dissent_subjects::{
    Artifact, Cache, DEFAULT_MODE, Error, Flavour, Library, Loaded, Origin, Plan, Recipe, Workshop,
};
use serde_json::json;
use tempfile::TempDir;

/// It answers with the text that `top::answer` returns.
const ADAPTER: &str = r#"
use crate::api::{Answer, adapter};
adapter! { "bytes" { "call" => call(), } }
fn call() -> Answer { Ok(top::answer().to_string().into_bytes()) }
"#;

pub struct Yard {
    root: TempDir,
    pub sandbox: bool,
    pub features: Vec<String>,
    pub cfg: Vec<String>,
}

impl Yard {
    pub fn new() -> Self {
        Yard { root: tempfile::tempdir().unwrap(), sandbox: true, features: Vec::new(), cfg: Vec::new() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        dissent_subjects::write_atomically(&self.path(name), text.as_bytes()).unwrap();
    }

    /// A package that is named after its folder. `rest` continues its `[package]` table.
    pub fn package(&self, folder: &str, rest: &str, code: &str) {
        let name = folder.rsplit('/').next().unwrap();
        let manifest = format!("[package]\nname = '{name}'\nversion = '1.2.3'\nedition = '2021'\n{rest}");
        self.write(&format!("{folder}/Cargo.toml"), &manifest);
        self.write(&format!("{folder}/src/lib.rs"), code);
    }

    /// A new one stands for another run of the command.
    pub fn workshop(&self) -> Workshop {
        Workshop::with_cache(Cache::at(&self.path("cache")).unwrap(), self.sandbox, Vec::new()).unwrap()
    }

    /// Resolves the package `top` in the folder `side`.
    pub fn resolve(&self, workshop: &Workshop, side: &str) -> Plan {
        let adapter = json!({"file": "a.rs", "versions": "*", "primitives": ["bytes"], "cfg": self.cfg, "source": ADAPTER});
        let library: Library = serde_json::from_value(json!({
            "name": "top", "package": "top", "family": "", "pinned": Origin::Pinned, "heavy": false,
            "underneath": [], "modes": {}, "adapters": [adapter], "is_built_in": false,
        }))
        .unwrap();
        let origin = Origin::Path(self.path(side).join("top"));
        let recipe = Recipe { origin, features: self.features.clone(), ..Recipe::default() };
        workshop.resolve(&library, "bytes", DEFAULT_MODE, &recipe).unwrap()
    }

    pub fn build(&self, side: &str) -> Result<Artifact, Error> {
        self.build_in(&self.workshop(), side)
    }

    pub fn build_in(&self, workshop: &Workshop, side: &str) -> Result<Artifact, Error> {
        Ok(workshop.build(&self.resolve(workshop, side), &[Flavour::Plain], || ())?.remove(0))
    }

    /// Builds a side. Returns its answer, and the names of the crates that were compiled for it.
    #[track_caller]
    pub fn run(&self, side: &str) -> (String, String) {
        let before = self.files("builds");
        let artifact = self.build(side).unwrap_or_else(|error| panic!("{error}"));
        let fresh = self.files("builds").into_iter().filter(|(file, time)| before.get(file) != Some(time));
        let mut compiled: Vec<String> = fresh.filter_map(|(file, _)| crate_of(&file)).collect();
        compiled.sort();
        (answer(&artifact), compiled.join(" "))
    }

    /// The files in one part of the cache, with the times at which they were written.
    pub fn files(&self, kind: &str) -> BTreeMap<PathBuf, SystemTime> {
        let folder = self.path("cache").join(kind);
        let files = dissent_subjects::files_of(&folder);
        files.map(|file| (file.clone(), fs::metadata(file).unwrap().modified().unwrap())).collect()
    }
}

pub fn crate_of(file: &Path) -> Option<String> {
    let (name, _suffix) = file.file_name()?.to_str()?.strip_prefix("lib")?.split_once('-')?;
    Some(name.replace("dissent_subject", "wrapper"))
}

pub fn answer(artifact: &Artifact) -> String {
    // The loader knows a library by its path, and a test may have that file rebuilt.
    let copy = tempfile::NamedTempFile::new().unwrap();
    fs::copy(artifact.library(), &copy).unwrap();
    let spec = dissent_oracles::primitive("bytes").unwrap().spec();
    let callable = Loaded::open(copy.path()).unwrap().bind(spec, DEFAULT_MODE).unwrap();
    let outcome = callable.call(&Case::new(0).bytes(b""), 0, true);
    assert_eq!(outcome.status, Status::Ok);
    String::from_utf8(outcome.bytes).unwrap()
}
