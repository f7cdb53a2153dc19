//! Finds a stored finding's local sources again, after the cache has gone or in another clone.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dissent_engine::finding_file::{Checkout, FindingFile};
use dissent_engine::session::Session;
use dissent_results::{Note, Report};

use crate::git::Repository;

/// Points the finding at the sources as they can be had here.
///
/// A base revision is exported from Git again. Paths in the working tree move to the clone that the user
/// is in, if that has one of the finding's commits.
pub fn sources(session: &Session, file: &mut FindingFile, report: &mut Report) -> Result<()> {
    let paths = file.reproduction.paths();
    let exports = paths.iter().filter_map(|path| Exported::parse(path)).map(|exported| exported.checkout);
    let checkouts: Vec<Checkout> = exports.take(1).chain(file.environment.repository.clone()).collect();
    let Some(made_in) = checkouts.first().map(|checkout| checkout.folder.clone()) else { return Ok(()) };
    let here = std::env::current_dir()?;
    let clone = checkouts.iter().find_map(|checkout| Repository::open(&here, &checkout.commit).ok());
    let top = clone.map_or_else(|| made_in.clone(), |clone| clone.top);
    if top != made_in {
        report.note(Note::OtherClone { made_in: made_in.clone(), tried_in: top.clone() });
    }
    file.reproduction.move_paths(&mut |path| {
        let moved = match Exported::parse(path) {
            None => moved(path, &made_in, &top),
            Some(_) if path.exists() => path.to_owned(),
            Some(Exported { checkout, original }) => match original.strip_prefix(&checkout.folder) {
                Ok(inside) => export(session, &top, &checkout.commit)?.join(inside),
                // A neighbour of the repository, to which the export only had a link.
                Err(_) => moved(&original, &made_in, &top),
            },
        };
        tracing::debug!(from = ?path, to = ?moved, "a stored source");
        Ok(moved)
    })
}

fn export(session: &Session, top: &Path, commit: &str) -> Result<PathBuf> {
    let repository = Repository::open(top, commit).ok().with_context(|| {
        format!(
            "the finding's old side is the commit {commit} of the repository that was in {}. Run this in a clone that has the commit; in a shallow one, fetch it first",
            top.display()
        )
    })?;
    repository.export(&session.workshop.cache)
}

/// A path inside the repository goes with it. One beside it does so only if it can't be found otherwise.
fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    if let Ok(inside) = path.strip_prefix(from) {
        return to.components().chain(inside.components()).collect();
    }
    let mut levels = from.ancestors().zip(to.ancestors());
    let beside = levels.find_map(|(from, to)| Some(to.join(path.strip_prefix(from).ok()?)));
    beside.filter(|beside| !path.exists() && beside.exists()).unwrap_or_else(|| path.to_owned())
}

/// A path in what [`Repository::export`] made, which spells out where it came from.
#[derive(Debug, PartialEq)]
struct Exported {
    checkout: Checkout,
    /// The path that it stands for.
    original: PathBuf,
}

impl Exported {
    /// The entry is named `COMMIT-KEY`, where the key is a hash of the repository's folder.
    fn parse(path: &Path) -> Option<Self> {
        path.ancestors().find_map(|entry| {
            let (commit, key) = entry.file_name()?.to_str()?.split_once('-')?;
            let key = u64::from_str_radix(key, 16).ok()?;
            let original = Path::new("/").join(path.strip_prefix(entry).ok()?);
            let top = original.ancestors().map(|top| top.components().collect::<PathBuf>());
            let folder =
                top.into_iter().find(|top| xxhash_rust::xxh3::xxh3_64(top.as_os_str().as_bytes()) == key)?;
            Some(Exported { checkout: Checkout { folder, commit: commit.to_owned() }, original })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exported_path_names_its_commit_and_its_repository() {
        let key = xxhash_rust::xxh3::xxh3_64(b"/home/a-1/app");
        let path = format!("/cache/trees/0123abcd-{key:016x}/home/a-1/app/vendor/dep-1");
        let checkout = Checkout { folder: "/home/a-1/app".into(), commit: "0123abcd".into() };
        let original = "/home/a-1/app/vendor/dep-1".into();
        assert_eq!(Exported::parse(path.as_ref()), Some(Exported { checkout, original }));
        assert_eq!(Exported::parse("/home/a-1/app/vendor/dep-1".as_ref()), None);
    }

    #[test]
    fn only_paths_of_the_repository_move_with_it() {
        let move_of = |path: &str| moved(path.as_ref(), "/ci/app".as_ref(), "/home/clone".as_ref());
        assert_eq!(move_of("/ci/app/crates/a"), Path::new("/home/clone/crates/a"));
        assert_eq!(move_of("/ci/application"), Path::new("/ci/application"));
    }
}
