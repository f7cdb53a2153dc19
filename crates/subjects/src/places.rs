//! The folders that a resolution reads, and what it finds in them, with no word of where they are.
//!
//! A resolution is kept under a key of these findings. So it is used again for a copy of the same
//! packages in another folder, and never after a manifest has changed.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};
use toml::{Table, Value};

use crate::sources;

/// Cargo takes these for a part of the package without being told.
const FOUND_BY_NAME: [&str; 6] =
    ["build.rs", "src/lib.rs", "src/main.rs", "README.md", "README.txt", "README"];

#[derive(Default, PartialEq)]
pub(crate) struct Places {
    /// In the order of their first mention.
    list: Vec<Place>,
    positions: HashMap<Place, usize>,
    /// What was read, with a position in place of each folder.
    pub findings: Vec<String>,
    /// A source was named whose contents we don't survey.
    pub is_partial: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    folder: PathBuf,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Package,
    Vendor,
    VendoredPackage,
}

impl Places {
    /// `documents` are manifests or Cargo settings, in which every folder outside the project is absolute.
    /// `workspace` is one that is resolved whole, with all of its members.
    pub fn survey<'a>(documents: impl IntoIterator<Item = &'a str>, workspace: Option<&Path>) -> Self {
        let mut places = Places::default();
        if let Some(workspace) = workspace {
            places.mention(workspace.to_owned(), Role::Package);
            places.mention_members(workspace);
        }
        for document in documents {
            places.read(document, None);
        }
        let mut next = 0;
        while let Some(place) = places.list.get(next).cloned() {
            places.findings.push(format!("place {next}"));
            places.visit(&place);
            next += 1;
        }
        places
    }

    pub fn position(&self, folder: &Path) -> Option<usize> {
        self.list.iter().position(|place| place.folder == folder)
    }

    pub fn folder(&self, position: usize) -> Option<&Path> {
        Some(&self.list.get(position)?.folder)
    }

    /// Takes a pattern to match every package at its depth, which can only add findings.
    fn mention_members(&mut self, workspace: &Path) {
        let manifest: Table = text_of(&workspace.join("Cargo.toml")).parse().unwrap_or_default();
        let members = manifest.get("workspace").and_then(|table| table.get("members")?.as_array());
        for pattern in members.into_iter().flatten().filter_map(Value::as_str) {
            self.is_partial |= pattern.contains("**") || pattern.starts_with('/');
            let mut folders = vec![PathBuf::new()];
            for part in pattern.split('/') {
                let mut deeper = Vec::new();
                for folder in folders {
                    let is_pattern = part.contains(['*', '?', '[']);
                    let names =
                        if is_pattern { names_in(&workspace.join(&folder)) } else { vec![part.into()] };
                    deeper.extend(names.iter().map(|name| folder.join(name)));
                }
                folders = deeper;
            }
            for folder in folders.iter().filter(|folder| workspace.join(folder).is_dir()) {
                let position = self.mention(normalised(&workspace.join(folder)), Role::Package);
                self.findings.push(format!("{} is {position}", folder.display()));
            }
        }
    }

    fn visit(&mut self, Place { folder, role }: &Place) {
        if *role == Role::Vendor {
            for name in names_in(folder) {
                let position = self.mention(folder.join(&name), Role::VendoredPackage);
                self.findings.push(format!("{} is {position}", name.display()));
            }
            return;
        }
        self.findings.push(format!("{:?}", FOUND_BY_NAME.map(|name| folder.join(name).is_file())));
        let manifest = text_of(&folder.join("Cargo.toml"));
        if *role == Role::VendoredPackage {
            let checksums = text_of(&folder.join(".cargo-checksum.json"));
            self.findings.extend([manifest, checksums].map(|text| hex::encode(Sha256::digest(text))));
            return;
        }
        self.read(&manifest, Some(folder));
        for workspace in sources::workspaces_above(folder) {
            let position = self.mention(workspace.to_owned(), Role::Package);
            self.findings.push(format!("{:?} in {position}", folder.strip_prefix(workspace)));
        }
    }

    fn read(&mut self, document: &str, folder: Option<&Path>) {
        let finding = match document.parse::<Table>() {
            Ok(mut table) => {
                self.replace_folders(&mut table, folder);
                format!("{table:?}")
            }
            Err(_) => document.to_owned(),
        };
        self.findings.push(finding);
    }

    fn replace_folders(&mut self, table: &mut Table, base: Option<&Path>) {
        for (key, value) in table {
            let text = match value {
                Value::Table(table) => {
                    self.replace_folders(table, base);
                    continue;
                }
                Value::String(text) => text,
                _ => continue,
            };
            self.is_partial |= key == "local-registry";
            let role = match (key.as_str(), base) {
                ("path" | "workspace", _) => Role::Package,
                ("directory", None) => Role::Vendor,
                _ => continue,
            };
            if Path::new(text).is_absolute() {
                *text = self.mention(normalised(text.as_ref()), role).to_string();
            } else if let Some(base) = base {
                // The text stays, as it may be the version of a crate that is called `path`.
                *text = format!("{text} is {}", self.mention(normalised(&base.join(&text)), role));
            }
        }
    }

    fn mention(&mut self, folder: PathBuf, role: Role) -> usize {
        let place = Place { folder, role };
        *self.positions.entry(place.clone()).or_insert_with(|| {
            self.list.push(place);
            self.list.len() - 1
        })
    }
}

fn names_in(folder: &Path) -> Vec<OsString> {
    let mut names: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect();
    names.sort();
    names
}

fn text_of(file: &Path) -> String {
    if file.is_file() { fs::read_to_string(file).unwrap_or_default() } else { String::new() }
}

/// As Cargo does it, without following links.
fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}

#[cfg(test)]
mod tests {
    use super::*;

    fn findings_with(change: &[(&str, &str)]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("space/Cargo.toml", "workspace.dependencies.far.path = '../far'"),
            ("space/member/Cargo.toml", "dependencies = { far.workspace = true, path = '1' }"),
            ("far/Cargo.toml", "package.version = '1.0.0'"),
            ("vendor/a/Cargo.toml", "package.version = '1.0.0'"),
        ];
        for (path, text) in files.iter().chain(change) {
            crate::cache::write_atomically(&root.path().join(path), text.as_bytes()).unwrap();
        }
        let manifest = format!("dependencies.member.path = {:?}", root.path().join("space/member"));
        let settings = format!("source.v.directory = {:?}", root.path().join("vendor"));
        Places::survey([&*manifest, &*settings], None).findings
    }

    #[test]
    fn neither_the_folder_nor_the_code_changes_the_findings() {
        assert_eq!(findings_with(&[]), findings_with(&[("far/src/other.rs", "fn f() {}")]));
    }

    #[test]
    fn all_that_cargo_would_read_changes_the_findings() {
        let changes = [
            ("far/Cargo.toml", "package.version = '1.0.1'"),
            ("far/build.rs", ""),
            ("space/Cargo.toml", "workspace.dependencies.far = { path = '../far', features = ['x'] }"),
            ("space/member/Cargo.toml", "dependencies = { far.workspace = true, path = '2' }"),
            ("vendor/a/Cargo.toml", "package.version = '1.0.1'"),
            ("vendor/a/.cargo-checksum.json", "{}"),
            ("vendor/b/Cargo.toml", ""),
        ];
        for change in changes {
            assert_ne!(findings_with(&[]), findings_with(&[change]), "{change:?}");
        }
    }
}
