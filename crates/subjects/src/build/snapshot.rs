//! The copy of a package's source from which it is compiled.
//!
//! The copy is named after its contents. So a build reads just what its key covers, and the paths that
//! end up in debug information, coverage maps and generated code are the same wherever the package lay.

use std::fs;
use std::path::{Path, PathBuf};

use crate::cache::{Cache, key_of, write_atomically};
use crate::error::Error;
use crate::graph::Package;
use crate::listing::{self, Content, Item};
use crate::project::Project;
use crate::sealed::Sealed;
use crate::{package_files, sources};

const KIND: &str = "sources";

pub(super) struct Snapshot {
    pub key: String,
    /// The package's folder, as its build sees it.
    pub folder: PathBuf,
    original: Original,
}

enum Original {
    /// `items` are relative to `top`, and are copied into a folder called `name`.
    Files {
        top: PathBuf,
        name: String,
        items: Vec<Item>,
    },
    Project(Project),
    /// It isn't copied.
    InPlace,
}

impl Snapshot {
    /// With no sandbox a package at a path may use any of the files around it, so it stays where it is.
    pub fn of_package(cache: &Cache, package: &Package, sandbox: bool) -> Result<Self, Error> {
        let folder = &package.folder;
        let (top, paths) = visible_files(package, sandbox)?;
        let inside = folder.strip_prefix(&top).unwrap_or(folder);
        let items = listing::read(&top, &paths)?;
        let digest = listing::digest_with_modes(&items);
        if package.source.is_none() && !sandbox {
            let key = key_of(&(digest, folder));
            return Ok(Snapshot { key, folder: folder.clone(), original: Original::InPlace });
        }
        let name = format!("{}-{}", package.name, package.version);
        let key = key_of(&(digest, &name, inside));
        let folder = Sealed::folder(cache, KIND, &key).join(&name).join(inside).components().collect();
        Ok(Snapshot { key, folder, original: Original::Files { top, name, items } })
    }

    pub fn of_project(cache: &Cache, project: &Project) -> Self {
        let project = project.without_places();
        let key = key_of(&project);
        Snapshot { folder: Sealed::folder(cache, KIND, &key), key, original: Original::Project(project) }
    }

    /// Makes the copy, unless it is there and intact.
    pub fn lay_out(&self, cache: &Cache) -> Result<Option<Sealed>, Error> {
        let obtain = |make: &dyn Fn(&Path) -> Result<(), Error>| {
            Sealed::obtain(cache, KIND, &self.key, "", make).map(Some)
        };
        match &self.original {
            Original::InPlace => Ok(None),
            Original::Files { top, name, items } => {
                obtain(&|files| items.iter().try_for_each(|item| copy(item, top, &files.join(name))))
            }
            Original::Project(project) => obtain(&|files| {
                project
                    .0
                    .iter()
                    .try_for_each(|(path, text)| write_atomically(&files.join(path), text.as_bytes()))
            }),
        }
    }
}

/// A folder at or above the package, and the files under it that the package's build may read.
fn visible_files(package: &Package, sandbox: bool) -> Result<(PathBuf, Vec<PathBuf>), Error> {
    let folder = &package.folder;
    if let Some(checkout) = git_checkout(package) {
        return Ok((checkout.to_owned(), listing::paths(checkout, |entry| entry.file_name() != ".git")?));
    }
    let mut own = package_files::paths(folder)?;
    if package.source.is_some() {
        return Ok((folder.clone(), own));
    }
    // It may be the user's whole project, with a token in `.env`.
    own.retain(|path| !sandbox || !path.as_os_str().as_encoded_bytes().starts_with(b"."));
    let above: Vec<PathBuf> = sources::manifests_above(folder).collect();
    let top = above.last().and_then(|file| file.parent()).unwrap_or(folder).to_owned();
    let all = own.iter().map(|path| folder.join(path)).chain(above);
    let paths = all.filter_map(|file| Some(file.strip_prefix(&top).ok()?.to_owned())).collect();
    Ok((top, paths))
}

/// A crate from a repository may use any file in it.
fn git_checkout(package: &Package) -> Option<&Path> {
    let is_from_git = package.source.as_ref().is_some_and(|source| source.starts_with("git+"));
    let is_top = |folder: &&Path| folder.join(".cargo-ok").is_file();
    package.folder.ancestors().find(is_top).filter(|_| is_from_git && package.is_downloaded())
}

fn copy(item: &Item, from: &Path, to: &Path) -> Result<(), Error> {
    let (original, copy) = (from.join(&item.path), to.join(&item.path));
    fs::create_dir_all(copy.parent().unwrap_or(to)).map_err(Error::at(&copy))?;
    match &item.content {
        Content::Link(target) => std::os::unix::fs::symlink(target, &copy),
        Content::File { .. } => fs::copy(&original, &copy).map(drop),
    }
    .map_err(Error::at(&copy))?;
    if Item::read(to, &item.path)? != *item {
        return Err(Error::at(&original)(std::io::Error::other("it changed during the build; run again")));
    }
    Ok(())
}
