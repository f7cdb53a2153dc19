//! The workspace's crates, as their manifests declare them.

use std::fs;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

pub struct Member {
    pub name: String,
    /// Its `lib.rs`, or else its `main.rs`, from the top of the workspace.
    pub root_file: PathBuf,
    /// The packages that it is built from. Those that only its tests use are left out.
    pub dependencies: Vec<String>,
}

pub fn members(top: &Path) -> Vec<Member> {
    let mut folders = vec![PathBuf::new()];
    for pattern in manifest(top)["workspace"]["members"].as_array().unwrap() {
        let pattern = pattern.as_str().unwrap();
        match pattern.strip_suffix("/*") {
            Some(parent) => {
                folders.extend(entries(&top.join(parent)).map(|path| path.strip_prefix(top).unwrap().into()))
            }
            None => folders.push(pattern.into()),
        }
    }
    folders.sort();
    folders.iter().map(|folder| member(top, folder)).collect()
}

pub fn lines_of_rust(path: &Path) -> usize {
    if path.is_dir() {
        entries(path).map(|entry| lines_of_rust(&entry)).sum()
    } else if path.extension().is_some_and(|extension| extension == "rs") {
        fs::read_to_string(path).unwrap().lines().count()
    } else {
        0
    }
}

fn member(top: &Path, folder: &Path) -> Member {
    let manifest = manifest(&top.join(folder));
    let mut dependencies = dependencies_in(&manifest);
    if let Some(Value::Table(targets)) = manifest.get("target") {
        dependencies.extend(targets.values().flat_map(|target| dependencies_in(target.as_table().unwrap())));
    }
    let library = folder.join("src/lib.rs");
    let root_file = if top.join(&library).exists() { library } else { folder.join("src/main.rs") };
    Member { name: manifest["package"]["name"].as_str().unwrap().to_owned(), root_file, dependencies }
}

fn dependencies_in(table: &Table) -> Vec<String> {
    let mut packages = Vec::new();
    for section in ["dependencies", "build-dependencies"] {
        for (key, entry) in table.get(section).and_then(Value::as_table).into_iter().flatten() {
            packages.push(entry.get("package").and_then(Value::as_str).unwrap_or(key).to_owned());
        }
    }
    packages
}

fn manifest(folder: &Path) -> Table {
    fs::read_to_string(folder.join("Cargo.toml")).unwrap().parse().unwrap()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// A temporary folder with these files, each a path and its text.
pub fn planted(files: &[(&str, &str)]) -> tempfile::TempDir {
    let top = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = top.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    top
}

#[test]
fn every_kind_of_dependency_is_read_but_a_tests() {
    let inner = r#"
        package.name = "inner"
        dependencies = { plain = "1", alias = { package = "renamed" } }
        build-dependencies.built = "1"
        dev-dependencies.tested = "1"
        target.'cfg(unix)'.dependencies.native = "1"
    "#;
    let top = planted(&[
        ("Cargo.toml", "package.name = 'top'\nworkspace.members = ['crates/*']"),
        ("crates/inner/Cargo.toml", inner),
        ("crates/inner/src/lib.rs", ""),
    ]);
    let members = members(top.path());
    assert_eq!(members[0].root_file, Path::new("src/main.rs"));
    assert_eq!(members[1].root_file, Path::new("crates/inner/src/lib.rs"));
    assert_eq!(members[1].dependencies, ["renamed", "plain", "built", "native"]);
}

#[test]
fn lines_are_counted_in_nested_rust_files() {
    let top = planted(&[("a.rs", "1\n2\n"), ("b/c.rs", "3\n"), ("b/notes.md", "4\n")]);
    assert_eq!(lines_of_rust(top.path()), 3);
}
