//! Which files make up a package, and their digest.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::DirEntry;

use crate::error::Error;
use crate::listing;

/// The SHA-256, in hex, of the names and contents of a package's files, whatever their extension.
/// It is the same for the same files on any machine and in any folder.
///
/// Left out are `.git`, build output, our own output and Cargo's notes on an unpacked crate. So are
/// nested packages, `Cargo.lock`, `dissent.toml` and Git's settings, unless the package's code names them.
pub fn source_digest(folder: &Path) -> Result<String, Error> {
    Ok(listing::digest(&listing::read(folder, &paths(folder)?)?))
}

/// The relative paths of the files that [`source_digest`] covers, in order.
pub(crate) fn paths(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut admitted: Vec<PathBuf> = Vec::new();
    loop {
        let mut set_aside = Vec::new();
        let paths = listing::paths(folder, |entry| {
            if is_never_source(entry) {
                return false;
            }
            let waits = is_rarely_source(folder, entry) && !admitted.iter().any(|path| path == entry.path());
            if waits {
                set_aside.push(entry.path().to_owned());
            }
            !waits
        })?;
        let named = named_by_code(folder, &paths, set_aside)?;
        if named.is_empty() {
            return Ok(paths);
        }
        admitted.extend(named);
    }
}

fn is_never_source(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let is_beside_a_manifest = || entry.depth() == 1 || entry.path().with_file_name("Cargo.toml").is_file();
    // Cargo, our cache and our output folder each mark their top with a tag.
    let is_output = || {
        is_among(name, &["target", "dissent.out"])
            || ["CACHEDIR.TAG", "dissent-format"].iter().any(|tag| entry.path().join(tag).exists())
    };
    name == ".git"
        || (entry.depth() == 1 && is_among(name, &[".cargo-ok", ".cargo-checksum.json"]))
        || (name != "src" && !entry.file_type().is_file() && is_output() && is_beside_a_manifest())
}

/// These change for reasons that are not the package's, yet the compiler can be told to read any file.
fn is_rarely_source(package: &Path, entry: &DirEntry) -> bool {
    if entry.path().starts_with(package.join("src")) {
        return false;
    }
    if entry.file_type().is_dir() {
        return entry.path().join("Cargo.toml").is_file();
    }
    is_among(entry.file_name(), &["Cargo.lock", "dissent.toml", ".gitignore", ".gitattributes"])
}

fn is_among(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|other| name == *other)
}

/// Those of `candidates` that the package's code mentions as a path or a module, or that hold a target.
fn named_by_code(
    package: &Path,
    own: &[PathBuf],
    mut candidates: Vec<PathBuf>,
) -> Result<Vec<PathBuf>, Error> {
    let targets = declared_targets(package);
    let holds_target = |candidate: &mut PathBuf| targets.iter().any(|file| file.starts_with(&candidate));
    let mut named: Vec<PathBuf> = candidates.extract_if(.., holds_target).collect();
    let code = own.iter().filter(|path| path.extension() == Some("rs".as_ref()));
    for file in code.map(|path| package.join(path)) {
        if candidates.is_empty() {
            break;
        }
        if !file.is_symlink() {
            let text = fs::read(&file).map_err(Error::at(&file))?;
            named.extend(candidates.extract_if(.., |candidate| mentions(&text, candidate)));
        }
    }
    Ok(named)
}

fn mentions(code: &[u8], path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let in_paths = [("/", "/"), ("/", "\""), ("\"", "/"), ("(\"", "\")"), ("mod ", ";")];
    in_paths.iter().any(|(before, after)| {
        memchr::memmem::find(code, format!("{before}{name}{after}").as_bytes()).is_some()
    })
}

/// The library's and the build script's files, where the manifest names them.
fn declared_targets(package: &Path) -> Vec<PathBuf> {
    let text = fs::read_to_string(package.join("Cargo.toml")).unwrap_or_default();
    let manifest: toml::Table = text.parse().unwrap_or_default();
    [("lib", "path"), ("package", "build")]
        .iter()
        .filter_map(|(table, key)| Some(package.join(manifest.get(*table)?.get(key)?.as_str()?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest_with(files: &[(&str, &str)]) -> String {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in [("Cargo.toml", "[package]"), ("src/lib.rs", "")].iter().chain(files) {
            let file = folder.path().join(path);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        source_digest(folder.path()).unwrap()
    }

    #[test]
    fn any_file_counts_by_name_and_content() {
        let files = ["table.bin", "no_extension", ".hidden", "src/target/a.rs", "data/target/a.in"];
        for file in files {
            assert_ne!(digest_with(&[(file, "a")]), digest_with(&[(file, "b")]), "{file}");
        }
        assert_ne!(digest_with(&[("a", "x")]), digest_with(&[("b", "x")]));
    }

    #[test]
    fn the_folder_and_what_tools_leave_in_it_do_not_count() {
        let litter = [
            ".git/HEAD",
            "target/debug/x",
            "dissent.out/report.json",
            ".cargo-ok",
            ".cargo-checksum.json",
            "Cargo.lock",
            "dissent.toml",
            "vendor/other/Cargo.toml",
        ];
        assert_eq!(digest_with(&litter.map(|file| (file, "x"))), digest_with(&[]));
    }

    #[test]
    fn code_cannot_hide_in_a_nested_package() {
        let hideouts = [
            (("src/lib.rs", "mod inner;"), "src/inner"),
            (("src/lib.rs", "include!(\"../inner/mod.rs\");"), "inner"),
            (("Cargo.toml", "[lib]\npath = 'inner/mod.rs'"), "inner"),
        ];
        for (user, folder) in hideouts {
            let (manifest, code) = (format!("{folder}/Cargo.toml"), format!("{folder}/mod.rs"));
            let [before, after] = ["a", "b"].map(|text| digest_with(&[user, (&manifest, ""), (&code, text)]));
            assert_ne!(before, after, "{user:?}");
        }
    }

    #[test]
    fn a_missing_folder_has_no_digest() {
        assert!(source_digest(&tempfile::tempdir().unwrap().path().join("absent")).is_err());
    }
}
