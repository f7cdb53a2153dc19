//! The parts of a checkout that follow from the declarations, and that Cargo or a reader needs as files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use dissent_oracles::{FAMILIES, Family};
use toml::{Table, Value};

use crate::declaration::{DEFAULT_MODE, Declaration};
use crate::library::DECLARATIONS;
use crate::toolchain::Toolchain;
use crate::{Error, Library, write_atomically};

const FUZZ_MANIFEST: &str = "fuzz/Cargo.toml";

/// Each file's generated part runs from its marker to its end.
const DERIVED: [Derived; 2] = [
    Derived {
        path: FUZZ_MANIFEST,
        marker: "# `dissent maintain pin` writes the rest, from the declarations in crates/subjects/adapters.\n",
        generate: fuzz_dependencies,
    },
    Derived {
        path: "docs/libraries.md",
        marker: "| Family | Library | Pinned | Releases covered | Primitives | Modes |\n",
        generate: table_of_libraries,
    },
];

struct Derived {
    path: &'static str,
    marker: &'static str,
    /// From the handwritten part before the marker, what comes after it.
    generate: fn(&str) -> String,
}

/// Rewrites those files of a checkout of dissent that the declarations have outdated, and returns their paths.
pub fn renew_derived_files(checkout: &Path) -> Result<Vec<&'static str>, Error> {
    let mut renewed = Vec::new();
    for file in &DERIVED {
        if let Some(text) = file.renewed(checkout)? {
            write_atomically(&checkout.join(file.path), text.as_bytes())?;
            renewed.push(file.path);
        }
    }
    // Cargo adds to the lockfile what the manifest has gained, and leaves the other versions as they are.
    let manifest = checkout.join(FUZZ_MANIFEST);
    let manifest = std::path::absolute(&manifest).map_err(Error::at(&manifest))?;
    Toolchain::find("rustc".as_ref(), &[])?.fetch("update", &manifest, "", &["--workspace"])?;
    Ok(renewed)
}

impl Derived {
    /// What the file should hold, unless it already does.
    fn renewed(&self, checkout: &Path) -> Result<Option<String>, Error> {
        let path = checkout.join(self.path);
        let text = fs::read_to_string(&path).map_err(Error::at(&path))?;
        let Some((handwritten, _)) = text.split_once(self.marker) else {
            let cause = format!("it lacks the line {:?}", self.marker.trim_end());
            return Err(Error::at(&path)(std::io::Error::other(cause)));
        };
        let renewed = format!("{handwritten}{}{}", self.marker, (self.generate)(handwritten));
        Ok((renewed != text).then_some(renewed))
    }
}

/// A binary links one release under each name. The handwritten entry comes first, then a library's pin.
fn fuzz_dependencies(handwritten: &str) -> String {
    let handwritten: Table = handwritten.parse().unwrap_or_default();
    let mut text = String::new();
    for (name, entry) in dependencies_of(&DECLARATIONS) {
        if handwritten.get("dependencies").and_then(|table| table.get(&name)).is_none() {
            let value = if entry.len() == 1 { entry["version"].clone() } else { Value::Table(entry) };
            text += &format!("{name} = {value}\n");
        }
    }
    text
}

fn dependencies_of(declarations: &[Declaration]) -> BTreeMap<String, Table> {
    let mut entries: BTreeMap<String, Table> = BTreeMap::new();
    let mut pins = BTreeMap::new();
    for declaration in declarations {
        for (_, adapter) in declaration.fuzzed_adapters() {
            pins.insert(&declaration.name, format!("={}", declaration.pinned));
            let own = entries.entry(declaration.name.clone()).or_default();
            merge(own, &Table::from_iter([("features".to_owned(), adapter.features.clone().into())]));
            for (name, wanted) in &adapter.dependencies {
                let short_form = Table::from_iter([("version".to_owned(), wanted.clone())]);
                merge(entries.entry(name.clone()).or_default(), wanted.as_table().unwrap_or(&short_form));
            }
        }
    }
    for (name, pin) in pins {
        entries.entry(name.clone()).or_default().insert("version".to_owned(), pin.into());
    }
    for (name, keys) in declarations.iter().flat_map(|declaration| &declaration.fuzz.dependencies) {
        entries.entry(name.clone()).or_default().extend(keys.clone());
    }
    for entry in entries.values_mut() {
        entry.retain(|_, value| !value.as_array().is_some_and(Vec::is_empty));
    }
    entries
}

/// Features add up, and other keys are replaced.
fn merge(entry: &mut Table, more: &Table) {
    let lists = [entry.get("features"), more.get("features")];
    let features: BTreeSet<&str> =
        lists.into_iter().flatten().filter_map(Value::as_array).flatten().filter_map(Value::as_str).collect();
    let features = Value::from(Vec::from_iter(features));
    entry.extend(more.clone());
    entry.insert("features".to_owned(), features);
}

fn table_of_libraries(_prose: &str) -> String {
    let mut libraries: Vec<&Library> = Library::built_in().iter().collect();
    libraries.sort_by_key(|library| &library.name);
    let mut table = "| --- | --- | --- | --- | --- | --- |\n".to_owned();
    for family in FAMILIES.iter() {
        table.extend(libraries.iter().filter_map(|library| row(family, library)));
    }
    table
}

fn row(family: &Family, library: &Library) -> Option<String> {
    let mut primitives = library.primitives();
    primitives.retain(|name| family.members.iter().any(|member| member.spec().name == *name));
    let adapters = library.adapters_for(primitives.first()?, DEFAULT_MODE);
    let bounds: Vec<_> = adapters.flat_map(|adapter| &adapter.versions.comparators).collect();
    let cells = [
        format!("`{}`", family.name),
        format!("{}{}", library.name, if library.heavy { " (heavy)" } else { "" }),
        library.pinned.to_string(),
        format!("`{}, {}`", bounds.first()?, bounds.last()?),
        if primitives.len() == family.members.len() { "all".to_owned() } else { primitives.join(", ") },
        library.mode_names().skip(1).collect::<Vec<_>>().join(", "),
    ];
    Some(format!("| {} |\n", cells.join(" | ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_derived_file_is_stale() {
        let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        for file in &DERIVED {
            let is_stale = file.renewed(&checkout).unwrap().is_some();
            assert!(!is_stale, "{} is stale; run `cargo run -- maintain pin .`", file.path);
        }
    }

    #[test]
    fn a_manifest_that_lacks_a_library_is_stale() {
        let [manifest, _] = &DERIVED;
        let checkout = tempfile::tempdir().unwrap();
        fs::create_dir(checkout.path().join("fuzz")).unwrap();
        let handwritten = format!("[dependencies]\nhex = \"0.4\"\n{}", manifest.marker);
        fs::write(checkout.path().join(FUZZ_MANIFEST), handwritten).unwrap();
        let renewed: Table = manifest.renewed(checkout.path()).unwrap().unwrap().parse().unwrap();
        assert!(renewed["dependencies"].get("base64").is_some());
        assert_eq!(renewed["dependencies"]["hex"].as_str(), Some("0.4"));
    }

    fn planted(path: &str) -> Option<String> {
        let own = match path {
            "libraries/caller/library.toml" => {
                "fuzz.dependencies.helper.default-features = false
                [[family.hash.adapter]]
                file = 'old.rs'
                versions = '<2'
                dependencies = { outdated = '1' }
                [[family.hash.adapter]]
                file = 'new.rs'
                versions = '2'
                dependencies = { callee = { version = '1', features = ['extra'] }, helper = '3' }"
            }
            "libraries/callee/library.toml" => {
                "family.hash.adapter = [{ file = 'a.rs', versions = '2', features = ['own'] }]"
            }
            _ => "fuzz.left_out = 'planted'\nfamily.hash.adapter = [{ file = 'a.rs', versions = '2' }]",
        };
        Some(format!("pinned = '2.0.1'\nfamily.hash.primitives = ['md5']\n{own}"))
    }

    #[test]
    fn the_targets_link_the_pinned_releases_and_what_their_adapters_use() {
        let declarations = ["callee", "caller", "left-out"].map(|name| Declaration::read(name, planted));
        let expected = toml::toml! {
            callee = { version = "=2.0.1", features = ["extra", "own"] }
            caller = { version = "=2.0.1" }
            helper = { version = "3", default-features = false }
        };
        assert_eq!(Table::try_from(dependencies_of(&declarations)).unwrap(), expected);
    }
}
