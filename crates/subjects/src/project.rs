//! The throwaway Cargo project around a subject.

use std::fs;
use std::path::Path;

use dissent_oracles::calls::Interface;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::harness_source::{self, HarnessSource};
use crate::lockfile::CRATES_IO;
use crate::{Adapter, Architecture, Error, Origin, Pin, Processor, Recipe, sp1_target};

pub const API_SOURCE: &str = include_str!("../runtime/api.rs");
const ABI_SOURCE: &str = include_str!("../runtime/abi.rs");
const ENTRIES_SOURCE: &str = include_str!("../runtime/entries.rs");
const SERVE_SOURCE: &str = include_str!("../runtime/guest/serve.rs");
const RANDOM_SOURCE: &str = include_str!("../runtime/guest/random.rs");
const GUEST_ROOT: &str = "#![no_main]

mod api;
mod entries;
mod serve;
mod system;
";
const HOST_ROOT: &str = "mod abi;
mod api;
mod entries;

#[cfg(dissent_reach)]
mod coverage;
#[cfg(not(dissent_reach))]
mod coverage {
    pub fn profile() -> Vec<u8> {
        Vec::new()
    }

    pub fn take_counters(read: impl FnOnce(&[u8])) {
        read(&[])
    }
}
";

pub(crate) const PACKAGE: &str = "dissent-subject";
/// Pins get a package of their own, since one manifest can't name a crate twice.
pub(crate) const PINS_PACKAGE: &str = "dissent-pins";

/// A generated harness is linked with this package, which is the same in every project.
pub(crate) const RUNTIME_PACKAGE: &str = "dissent-runtime";
const HARNESS_ROOT: &str = "mod harness;

#[global_allocator]
static ALLOCATOR: dissent_runtime::Allocator = dissent_runtime::Allocator;
";

/// The project's files, by relative path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Project(pub Vec<(String, String)>);

impl Project {
    /// With no adapter, a project that is good only for resolving.
    pub fn new(
        package: &str,
        recipe: &Recipe,
        adapters: &[(Adapter, String)],
        interface: Option<&Interface>,
    ) -> Self {
        let mut dependencies: Table =
            adapters.iter().flat_map(|(adapter, _)| adapter.dependencies.clone()).collect();
        let mut own = dependency(&recipe.origin, &recipe.features);
        let is_bare =
            recipe.exact_features || adapters.iter().any(|(adapter, _)| adapter.no_default_features);
        own.insert("default-features".to_owned(), (!is_bare).into());
        dependencies.insert(package.to_owned(), own.into());
        dependencies.insert(PINS_PACKAGE.to_owned(), toml::toml! { path = "pins" }.into());
        if interface.is_some() {
            dependencies.insert(RUNTIME_PACKAGE.to_owned(), toml::toml! { path = "runtime" }.into());
        }
        if recipe.processor == Some(Processor::SP1) {
            dependencies.insert(sp1_target::RUNTIME_PACKAGE.to_owned(), sp1_target::runtime_dependency());
        }

        let mut root = manifest(PACKAGE, dependencies);
        root.extend(toml::toml! { [lib] crate-type = ["cdylib"] [workspace] resolver = "2" });
        if !recipe.patch.is_empty() {
            root.insert("patch".to_owned(), recipe.patch.clone().into());
        }
        let pins = recipe.pins.iter().enumerate().map(|(at, pin)| (format!("pin{at}"), pinned(pin)));
        let files = [
            ("Cargo.toml", root.to_string()),
            ("pins/Cargo.toml", manifest(PINS_PACKAGE, pins.collect()).to_string()),
            ("pins/src/lib.rs", String::new()),
            ("src/entries.rs", ENTRIES_SOURCE.to_owned()),
            ("src/api.rs", API_SOURCE.to_owned()),
        ];
        let mut files: Vec<(String, String)> = files.map(|(path, text)| (path.to_owned(), text)).into();
        let (root, door) = match recipe.processor {
            Some(processor) => (GUEST_ROOT, [("serve", SERVE_SOURCE), ("system", system_source(processor))]),
            None => (HOST_ROOT, [("abi", ABI_SOURCE), ("coverage", crate::line_coverage::SUBJECT_SOURCE)]),
        };
        files.extend(door.map(|(name, text)| (format!("src/{name}.rs"), text.to_owned())));
        let (mut modules, mut entries) = (String::new(), String::new());
        if recipe.processor.is_some_and(Processor::has_no_system) {
            modules += "mod random;\n";
            files.push(("src/random.rs".to_owned(), RANDOM_SOURCE.to_owned()));
        }
        for (at, (adapter, family)) in adapters.iter().enumerate() {
            // The first is at the root, where a user's adapter is known to be.
            let (folder, module) = match at {
                0 => ("src".to_owned(), "self".to_owned()),
                _ => (format!("src/part{at}"), format!("part{at}")),
            };
            let pair = "pub mod adapter; mod family;";
            modules += &if at == 0 { format!("{pair}\n") } else { format!("mod {module} {{ {pair} }}\n") };
            entries += &format!("{module}::adapter::ENTRIES, ");
            files.push((format!("{folder}/adapter.rs"), adapter.source.clone()));
            files.push((format!("{folder}/family.rs"), family.clone()));
        }
        if let Some(interface) = interface {
            modules += HARNESS_ROOT;
            "harness::ENTRIES".clone_into(&mut entries);
            files.push((harness_source::FILE.to_owned(), HarnessSource::of(interface).text));
            files.extend(Self::runtime().0.into_iter().map(|(path, text)| (format!("runtime/{path}"), text)));
        }
        let root = format!("{root}\n{modules}\nconst ADAPTERS: &[&[&[&[api::Entry]]]] = &[{entries}];\n");
        files.push(("src/lib.rs".to_owned(), root));
        Project(files)
    }

    pub fn runtime() -> Self {
        let sources = dissent_runtime::SOURCES.map(|(name, text)| (format!("src/{name}"), text.to_owned()));
        let manifest = ("Cargo.toml".to_owned(), manifest(RUNTIME_PACKAGE, Table::new()).to_string());
        Project([manifest].into_iter().chain(sources).collect())
    }

    pub fn manifests(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(path, _)| path.ends_with("Cargo.toml")).map(|(_, text)| text.as_str())
    }

    /// What the compiler reads. Macros look in the manifest for the names of dependencies, and no more.
    pub fn without_places(&self) -> Project {
        let own: Table = self.manifests().next().and_then(|text| text.parse().ok()).unwrap_or_default();
        let mut dependencies = Table::new();
        for (name, entry) in own.get("dependencies").and_then(Value::as_table).into_iter().flatten() {
            let package = entry.get("package").and_then(Value::as_str).unwrap_or(name);
            dependencies.insert(name.clone(), toml::toml! { package = package version = "*" }.into());
        }
        let mut own = manifest(PACKAGE, dependencies);
        own.extend(toml::toml! { [workspace] });
        let code = self.0.iter().filter(|(path, _)| path.starts_with("src/")).cloned();
        Project(code.chain([("Cargo.toml".to_owned(), own.to_string())]).collect())
    }

    pub fn write(&self, folder: &Path, lockfile: &str) -> Result<(), Error> {
        let files = self.0.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        files.chain([("Cargo.lock", lockfile)]).try_for_each(|(path, text)| write(&folder.join(path), text))
    }
}

fn system_source(processor: Processor) -> &'static str {
    match processor.architecture {
        Architecture::Wasm32 => include_str!("../runtime/guest/wasm.rs"),
        _ if processor == Processor::SP1 => include_str!("../runtime/guest/sp1.rs"),
        _ if processor.is_bare => include_str!("../runtime/guest/bare.rs"),
        _ => include_str!("../runtime/guest/linux.rs"),
    }
}

pub(crate) fn write(path: &Path, text: &str) -> Result<(), Error> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, text))
        .map_err(Error::at(path))
}

/// A manifest's entry for a crate from exactly this origin.
pub fn dependency(origin: &Origin, features: &[String]) -> Table {
    let mut table = Table::new();
    let mut set = |key: &str, value: &str| drop(table.insert(key.to_owned(), value.into()));
    match origin {
        Origin::Pinned => set("version", "*"),
        Origin::Release(version) => set("version", &format!("={version}")),
        Origin::Path(folder) => set("path", &folder.to_string_lossy()),
        Origin::Git { url, rev } => {
            set("git", url);
            rev.iter().for_each(|rev| set("rev", rev));
        }
        Origin::Locked { version, source } => match source.strip_prefix("git+") {
            // The commit after `#` is the lockfile's to supply. Naming it here would make another source.
            Some(place) => {
                let place = place.split('#').next().unwrap_or(place);
                let (url, query) = place.split_once('?').unwrap_or((place, ""));
                set("git", url);
                if let Some((key, value)) = query.split_once('=') {
                    set(key, &percent_encoding::percent_decode_str(value).decode_utf8_lossy());
                }
            }
            None => {
                set("version", &format!("={version}"));
                if source != CRATES_IO {
                    set("registry-index", source.strip_prefix("registry+").unwrap_or(source));
                }
            }
        },
    }
    if !features.is_empty() {
        table.insert("features".to_owned(), features.to_vec().into());
    }
    table
}

fn pinned(pin: &Pin) -> Value {
    let mut table = dependency(&pin.origin, &pin.features);
    table.insert("package".to_owned(), pin.package.as_str().into());
    table.insert("default-features".to_owned(), false.into());
    table.into()
}

fn manifest(name: &str, dependencies: Table) -> Table {
    let mut manifest = toml::toml! { [package] name = name version = "0.0.0" edition = "2024" };
    manifest.insert("dependencies".to_owned(), dependencies.into());
    manifest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn locked(source: &str) -> String {
        dependency(&Origin::Locked { version: "1.2.3".parse().unwrap(), source: source.to_owned() }, &[])
            .to_string()
    }

    #[test]
    fn a_locked_source_is_named_as_its_dependents_name_it() {
        assert_eq!(locked(CRATES_IO), "version = \"=1.2.3\"\n");
        assert_eq!(
            locked("git+https://example.org/x?branch=a%2Fb#0123"),
            "branch = \"a/b\"\ngit = \"https://example.org/x\"\n"
        );
        assert_eq!(
            locked("sparse+https://example.org/"),
            "registry-index = \"sparse+https://example.org/\"\nversion = \"=1.2.3\"\n"
        );
    }
}
