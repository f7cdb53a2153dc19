//! The files of a package that lives at a path.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use crate::Error;

/// The package's own files, in order. Hidden files, build output and our own output are not its source.
pub fn files_of(package: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(package).sort_by_file_name().into_iter().filter_entry(is_source);
    walk.flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

/// Changes whenever the package's source does.
pub(crate) fn digest(package: &Path) -> Result<String, Error> {
    let mut hash = Sha256::new();
    for file in files_of(package).chain(manifests_above(package)) {
        let name = file.strip_prefix(package).unwrap_or("..".as_ref());
        hash.update(Sha256::digest(name.as_os_str().as_encoded_bytes()));
        hash.update(Sha256::digest(fs::read(&file).map_err(Error::at(&file))?));
    }
    Ok(hex::encode(hash.finalize()))
}

pub(crate) fn workspaces_above(package: &Path) -> impl Iterator<Item = &Path> {
    package.ancestors().skip(1).filter(|folder| folder.join("Cargo.toml").is_file())
}

/// A package can inherit from its workspace's manifest, and often includes the README beside it.
pub(crate) fn manifests_above(package: &Path) -> impl Iterator<Item = PathBuf> {
    let files = workspaces_above(package)
        .flat_map(|folder| ["Cargo.toml", "README.md"].map(|name| folder.join(name)));
    files.filter(|file| file.symlink_metadata().is_ok_and(|about| about.is_file()))
}

fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    // Cargo, our cache and our output folder each mark their top with a tag.
    let is_output = || {
        entry.file_type().is_dir()
            && ["CACHEDIR.TAG", "dissent-format"].iter().any(|tag| entry.path().join(tag).exists())
    };
    // Below the top nothing is left out, or a package could keep code where the digest doesn't look.
    entry.depth() != 1 || !(name.starts_with('.') || name == "target" || is_output())
}

/// The version that the package's own manifest gives, if it doesn't inherit one.
pub(crate) fn declared_version(package: &Path) -> Option<semver::Version> {
    let manifest: toml::Table = fs::read_to_string(package.join("Cargo.toml")).ok()?.parse().ok()?;
    manifest.get("package")?.get("version")?.as_str()?.parse().ok()
}

/// The folder of the package called `name`: `folder` itself, or a member of the workspace there.
pub(crate) fn locate(name: &str, folder: &Path) -> Result<PathBuf, Error> {
    let is_it = |candidate: &PathBuf| {
        let manifest = fs::read_to_string(candidate.join("Cargo.toml"))
            .ok()
            .and_then(|text| text.parse::<toml::Table>().ok());
        manifest.is_some_and(|manifest| {
            manifest.get("package").and_then(|package| package.get("name")?.as_str()) == Some(name)
        })
    };
    let members =
        WalkDir::new(folder).max_depth(3).sort_by_file_name().into_iter().filter_entry(is_source).flatten();
    let found = members
        .filter(|entry| entry.file_type().is_dir())
        .map(DirEntry::into_path)
        .filter(is_it)
        .min_by_key(|path| path.iter().count());
    // A manifest that doesn't parse is left for Cargo to explain.
    let is_broken = || {
        fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(|text| text.parse::<toml::Table>().is_err())
    };
    found
        .or_else(|| is_broken().then(|| folder.to_owned()))
        .ok_or_else(|| Error::NoPackage { name: name.to_owned(), folder: folder.to_owned() })
}
