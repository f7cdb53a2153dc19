//! Writes the modules and the subjects of the targets, from the libraries' declarations.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use declaration::{Adapter, Declaration};

#[allow(dead_code, reason = "`dissent` reads the other keys")]
#[rustfmt::skip]
#[path = "../crates/subjects/src/declaration.rs"]
mod declaration;
#[rustfmt::skip]
#[path = "../crates/subjects/src/releases.rs"]
mod releases;

const ADAPTERS: &str = "../crates/subjects/adapters";
const TARGETS: &str = "fuzz_targets";

fn main() {
    println!("cargo::rerun-if-changed={ADAPTERS}");
    println!("cargo::rerun-if-changed={TARGETS}");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    write(&out.join("subjects.rs"), &subjects(&out));
    write(&out.join("targets.rs"), &targets());
}

/// A module for each adapter, a function for each family, and `all`.
fn subjects(out: &Path) -> String {
    let mut code = String::new();
    let mut calls_by_family: BTreeMap<String, String> = BTreeMap::new();
    for name in names_in(&format!("{ADAPTERS}/libraries")) {
        let library = Declaration::read(&name, read);
        for (at, (family, adapter)) in library.fuzzed_adapters().into_iter().enumerate() {
            let module = identifier(&format!("{name}_{at}"));
            code +=
                &format!("mod {module} {{\n{}}}\n", files_of(&library, family, adapter, &out.join(&module)));
            *calls_by_family.entry(identifier(family)).or_default() +=
                &format!("Subject::modes({name:?}, \"{}\", {module}::adapter::ENTRIES),\n", library.pinned);
        }
    }
    let mut every_family = String::new();
    for (family, calls) in calls_by_family {
        code += &format!("pub fn {family}() -> Vec<Subject> {{ [\n{calls}].concat() }}\n");
        every_family += &format!("{family}(), ");
    }
    code + &format!("pub fn all() -> Vec<Subject> {{ [{every_family}].concat() }}\n")
}

/// Writes into `folder` the two files that `dissent` compiles for the pinned release, and declares them.
fn files_of(library: &Declaration, family: &str, adapter: &Adapter, folder: &Path) -> String {
    let (adapter_file, family_file) = (folder.join("adapter.rs"), folder.join("family.rs"));
    let shared = adapter.family_source(read, &library.name, family);
    write(&adapter_file, &releases::select_in_place(&adapter.source, &library.pinned));
    write(&family_file, &releases::select_in_place(&shared, &library.pinned));
    // An adapter uses only a part of what it shares.
    format!(
        "#[path = {adapter_file:?}] pub mod adapter;\n#[allow(unused_imports)] #[path = {family_file:?}] mod family;\n"
    )
}

/// Each target's name, with its file of the catalogue.
fn targets() -> String {
    let mut entries = String::new();
    for file in names_in(TARGETS) {
        let family = file.trim_end_matches(".rs");
        let path =
            format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../findings/differences/{family}.toml\")");
        entries += &format!("Declared {{ family: {family:?}, differences: include_str!({path}) }},\n");
    }
    format!("&[\n{entries}]\n")
}

fn names_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{folder}: {error}"));
    let mut names: Vec<String> = entries
        .map(|entry| entry.expect("it is listed").file_name().to_string_lossy().into_owned())
        .collect();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    names
}

fn identifier(name: &str) -> String {
    name.replace('-', "_").to_lowercase()
}

fn read(path: &str) -> Option<String> {
    fs::read_to_string(Path::new(ADAPTERS).join(path)).ok()
}

fn write(path: &Path, text: &str) {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.unwrap_or_else(|error| panic!("{}: {error}", path.display()));
}
