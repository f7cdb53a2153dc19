//! What a `Cargo.toml` means to the compiler, however it is spelt.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use toml::{Table, Value};

use super::folder::Folder;
use crate::coverage::normalise;
use crate::error::Error;

const DEPENDENCY_TABLES: &[&str] = &["dependencies", "build-dependencies", "build_dependencies"];

pub struct Manifest {
    /// The settings that change a build, by dotted key, with defaults filled in.
    pub meaning: BTreeMap<String, String>,
    /// The `[package]` table, which code can read through `env!`.
    package: Table,
    /// False if there is a manifest, and it isn't TOML.
    pub is_parsed: bool,
    pub library: String,
    pub build_script: Option<String>,
    pub build_dependencies: Vec<String>,
    /// The package of each dependency that isn't only for tests, by the name that code calls it.
    pub dependencies: BTreeMap<String, String>,
    /// The packages that it depends on only under some feature, and that `default` doesn't name.
    pub optional: BTreeSet<String>,
    /// The roots of the programs that it lists.
    pub programs: Vec<String>,
}

impl Manifest {
    pub fn read(folder: &Folder) -> Result<Manifest, Error> {
        let parsed = parse(&folder.read("Cargo.toml")?.unwrap_or_default());
        let is_parsed = parsed.is_some();
        let whole = parsed.unwrap_or_default();
        let workspace = workspace(&whole, &folder.root);

        let mut package = table(&whole, "package").or(table(&whole, "project")).cloned().unwrap_or_default();
        for (key, value) in package.iter_mut().filter(|(_, value)| inherits(value)) {
            if let Some(inherited) = table(&workspace, "package").and_then(|shared| shared.get(key)) {
                *value = inherited.clone();
            }
        }
        let lib = table(&whole, "lib").cloned().unwrap_or_default();
        let build_script = match package.get("build") {
            Some(Value::String(path)) => Some(tidy(path)),
            Some(Value::Boolean(false)) => None,
            _ => folder.names.get("build.rs").cloned(),
        };
        let programs = whole.get("bin").and_then(Value::as_array).into_iter().flatten();
        let mut manifest = Manifest {
            meaning: BTreeMap::new(),
            is_parsed,
            library: tidy(lib.get("path").and_then(Value::as_str).unwrap_or("src/lib.rs")),
            build_script,
            build_dependencies: Vec::new(),
            dependencies: BTreeMap::new(),
            optional: BTreeSet::new(),
            programs: programs.filter_map(|program| program.get("path")?.as_str()).map(tidy).collect(),
            package,
        };
        manifest.note_library(&lib);
        for (feature, enables) in table(&whole, "features").into_iter().flatten() {
            manifest.meaning.insert(format!("features.{feature}"), sorted([enables]));
        }
        manifest.note_dependencies("", &whole, &workspace);
        for (target, tables) in table(&whole, "target").into_iter().flatten() {
            if let Some(tables) = tables.as_table() {
                manifest.note_dependencies(
                    &format!("target.{}.", target.replace(' ', "")),
                    tables,
                    &workspace,
                );
            }
        }
        Ok(manifest)
    }

    pub fn is_macro(&self) -> bool {
        self.meaning["lib.proc-macro"] == "true" || self.meaning["lib.crate-type"].contains("proc-macro")
    }

    /// Counts a piece of metadata as meaning, if `variable` is how code reads it.
    pub fn note_variable(&mut self, variable: &str) {
        let Some(key) = variable.strip_prefix("CARGO_PKG_") else { return };
        let key = key.to_lowercase().replace('_', "-");
        if let Some(value) = self.package.get(&key).filter(|_| !key.contains("version")) {
            self.meaning.insert(format!("package.{key}"), value.to_string());
        }
    }

    fn note_library(&mut self, lib: &Table) {
        let edition = lib.get("edition").or(self.package.get("edition"));
        let name = lib.get("name").or(self.package.get("name"));
        let is_macro = lib.get("proc-macro").or(lib.get("proc_macro"));
        let kinds = lib.get("crate-type").or(lib.get("crate_type"));
        let settings = [
            ("package.edition", edition.map_or("2015".to_owned(), text)),
            ("package.links", self.package.get("links").map(text).unwrap_or_default()),
            ("package.build", self.build_script.clone().unwrap_or_default()),
            ("lib.name", name.map(text).unwrap_or_default().replace('-', "_")),
            ("lib.path", self.library.clone()),
            ("lib.proc-macro", is_macro.map_or("false".to_owned(), text)),
            ("lib.crate-type", kinds.map_or("lib".to_owned(), |kinds| sorted([kinds]))),
        ];
        self.meaning.extend(settings.map(|(key, value)| (key.to_owned(), value)));
    }

    fn note_dependencies(&mut self, prefix: &str, tables: &Table, workspace: &Table) {
        for kind in DEPENDENCY_TABLES {
            for (name, own) in table(tables, kind).into_iter().flatten() {
                let shared = table(workspace, "dependencies").and_then(|shared| shared.get(name));
                let entries: Vec<&Value> =
                    [own].into_iter().chain(shared.filter(|_| inherits(own))).collect();
                let package = setting(&entries, "package").unwrap_or_else(|| name.clone());
                let defaults =
                    setting(&entries, "default-features").or(setting(&entries, "default_features"));
                let meaning = format!(
                    "{package} features=[{}] default-features={} optional={}",
                    sorted(entries.iter().filter_map(|entry| entry.get("features"))),
                    defaults.as_deref().unwrap_or("true"),
                    setting(&entries, "optional").as_deref().unwrap_or("false"),
                );
                self.meaning.insert(format!("{prefix}{}.{name}", kind.replace('_', "-")), meaning);
                self.dependencies.insert(name.replace('-', "_"), package.clone());
                let is_default = self.meaning.get("features.default").is_some_and(|list| list.contains(name));
                if setting(&entries, "optional").as_deref() == Some("true") && !is_default {
                    self.optional.insert(package.clone());
                }
                if *kind != "dependencies" {
                    self.build_dependencies.push(package);
                }
            }
        }
    }
}

/// The `[workspace]` table from which the package inherits. Empty for a published one.
fn workspace(manifest: &Table, root: &Path) -> Table {
    if let Some(own) = table(manifest, "workspace") {
        return own.clone();
    }
    let above = root.ancestors().skip(1).filter(|_| manifest.values().any(inherits_anywhere));
    let files = above.map(|folder| folder.join("Cargo.toml")).filter(|file| file.is_file());
    let mut manifests = files.filter_map(|file| parse(&std::fs::read(file).ok()?));
    manifests.find_map(|manifest| table(&manifest, "workspace").cloned()).unwrap_or_default()
}

fn inherits(value: &Value) -> bool {
    value.get("workspace").and_then(Value::as_bool) == Some(true)
}

fn inherits_anywhere(value: &Value) -> bool {
    inherits(value) || value.as_table().is_some_and(|table| table.values().any(inherits_anywhere))
}

fn parse(bytes: &[u8]) -> Option<Table> {
    str::from_utf8(bytes).ok()?.parse().ok()
}

fn table<'a>(parent: &'a Table, key: &str) -> Option<&'a Table> {
    parent.get(key)?.as_table()
}

fn setting(entries: &[&Value], key: &str) -> Option<String> {
    entries.iter().find_map(|entry| entry.get(key)).map(text)
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn sorted<'a>(lists: impl IntoIterator<Item = &'a Value>) -> String {
    let mut entries: Vec<String> =
        lists.into_iter().filter_map(Value::as_array).flatten().map(text).collect();
    entries.sort_unstable();
    entries.dedup();
    entries.join(",")
}

fn tidy(path: &str) -> String {
    normalise(Path::new(path)).to_string_lossy().into_owned()
}
