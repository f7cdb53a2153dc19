//! Lists the changes that no coverage can show. Whatever differs and has no changed line ends here.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::c;
use super::imports::imports;
use super::marks::Marks;
use crate::error::Error;
use crate::package::{Package, is_beside_the_library};
use crate::source::Source;

const MANIFEST: &str = "Cargo.toml";
/// What Cargo writes about a release. Every release has its own.
const BOOKKEEPING: &[&str] =
    &[MANIFEST, "Cargo.toml.orig", "Cargo.lock", ".cargo_vcs_info.json", ".cargo-ok", ".cargo-checksum.json"];
const C_EXTENSIONS: &[&str] = &["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "inl"];
const OTHER_FOREIGN_EXTENSIONS: &[&str] = &["S", "a", "asm", "inc", "lib", "o", "obj", "s"];

/// A change that no run can be shown to have met. Its text is the release's: escape it for display.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unmeasured {
    /// What sort of change it is.
    pub reason: Reason,
    /// Relative to the crate's folder, on whichever side has it.
    pub file: String,
    /// For the manifest, the settings that differ, such as `features.std` or `package.edition`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
}

/// Why no coverage can show a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The build script, or one of its modules.
    BuildScript,
    /// A file that the build script may read.
    BuildInput,
    /// Bundled C, assembly or object code.
    Foreign,
    /// The manifest's edition, features, library or dependencies.
    Manifest,
    /// A file that we can't parse.
    Unparsed,
    /// The library includes a path that we can't work out, which may be this file's.
    MayBeIncluded,
    /// A compiled file outside the crate's folder, which isn't compared.
    Outside,
    /// Rust with nothing to run: a visibility, a `mod` line, a glob or a trait's import, a debug
    /// assertion, or a file that only moved.
    NothingToRun,
}

/// In the order of [`Reason`].
pub fn list_unmeasured(old: &Package, new: &Package, marks: &[Marks; 2]) -> Result<Vec<Unmeasured>, Error> {
    let mut counted: BTreeSet<&str> = marks[1].data.keys().map(String::as_str).collect();
    for (package, marks) in [old, new].into_iter().zip(marks) {
        counted.extend(marks.changes.iter().map(|change| package.files[change.file].name.as_str()));
    }

    let mut names = BTreeSet::new();
    let mut reasons = BTreeMap::new();
    for package in [old, new] {
        names.extend(package.folder.names.iter().chain(package.script.code.keys()));
        names.extend(package.files.iter().map(|file| &file.name));
        reasons.extend(
            package.outside.iter().chain(&package.script.outside).map(|path| (path, Reason::Outside)),
        );
    }
    for name in names {
        match reason([old, new], name)? {
            Some(Reason::NothingToRun | Reason::MayBeIncluded) if counted.contains(name.as_str()) => {}
            Some(reason) => drop(reasons.insert(name, reason)),
            None => {}
        }
    }
    let entries =
        reasons.into_iter().map(|(file, reason)| Unmeasured { reason, file: file.clone(), keys: Vec::new() });
    let mut list: Vec<Unmeasured> = entries.chain(manifest(old, new)).collect();
    list.sort();
    Ok(list)
}

fn manifest(old: &Package, new: &Package) -> Option<Unmeasured> {
    let (old, new) = (&old.manifest.meaning, &new.manifest.meaning);
    let keys: BTreeSet<&String> =
        old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).collect();
    let keys: Vec<String> = keys.into_iter().cloned().collect();
    (!keys.is_empty()).then(|| Unmeasured { reason: Reason::Manifest, file: MANIFEST.to_owned(), keys })
}

/// Why a file is a change, if it is one.
fn reason(sides: [&Package; 2], name: &str) -> Result<Option<Reason>, Error> {
    let script = sides.map(|package| package.script.code.get(name));
    let library = sides.map(|package| package.find(name).map(|at| &package.files[at].source));
    let is_unparsed = script.iter().chain(&library).flatten().any(|source| !source.is_rust)
        || name == MANIFEST && sides.iter().any(|package| !package.manifest.is_parsed);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_c = C_EXTENSIONS.contains(&extension);
    let is_foreign = is_c || OTHER_FOREIGN_EXTENSIONS.contains(&extension);

    let if_bytes_differ = if is_unparsed {
        Reason::Unparsed
    } else if !is_same_rust(script) {
        return Ok(Some(Reason::BuildScript));
    } else if !is_same_rust(library) {
        return Ok(Some(Reason::NothingToRun));
    } else if BOOKKEEPING.contains(&name) {
        return Ok(None);
    } else if is_foreign && !is_beside_the_library(name) {
        Reason::Foreign
    } else if sides.iter().any(|package| package.is_unresolved) {
        Reason::MayBeIncluded
    } else if script[1].is_none() && library[1].is_none() && sides.iter().any(|it| it.script.may_read(name)) {
        Reason::BuildInput
    } else {
        return Ok(None);
    };
    let [old, new] = sides.map(|package| &package.folder);
    let is_same = new.first_difference(old, name)?.is_none()
        || is_c
            && matches!((old.read(name), new.read(name)), (Ok(Some(old)), Ok(Some(new))) if c::is_same(&old, &new));
    Ok((!is_same).then_some(if_bytes_differ))
}

fn is_same_rust(sides: [Option<&Source>; 2]) -> bool {
    match sides {
        [Some(old), Some(new)] => {
            old.spellings(old.all()).eq(new.spellings(new.all()))
                && imports(old).keys().eq(imports(new).keys())
        }
        [Some(only), None] | [None, Some(only)] => only.tokens.is_empty() && imports(only).is_empty(),
        [None, None] => true,
    }
}
