//! What a folder holds, by content: the ground of every digest of files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use crate::error::Error;

/// A file or a link. Links are never followed, since one may lead anywhere.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Item {
    /// Relative to the folder that was listed.
    pub path: PathBuf,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content {
    File { sha256: [u8; 32], is_executable: bool },
    Link(PathBuf),
}

impl Item {
    pub fn read(folder: &Path, path: &Path) -> Result<Self, Error> {
        let file = folder.join(path);
        let content = Content::read(&file).map_err(Error::at(&file))?;
        Ok(Item { path: path.to_owned(), content })
    }
}

impl Content {
    fn read(path: &Path) -> io::Result<Self> {
        let about = path.symlink_metadata()?;
        if about.is_symlink() {
            return fs::read_link(path).map(Content::Link);
        }
        let (mut file, mut hash, mut buffer) = (File::open(path)?, Sha256::new(), [0; 1 << 16]);
        loop {
            match file.read(&mut buffer)? {
                0 => break,
                length => hash.update(&buffer[..length]),
            }
        }
        let is_executable = about.permissions().mode() & 0o100 != 0;
        Ok(Content::File { sha256: hash.finalize().into(), is_executable })
    }
}

/// The relative paths of the files and links under `folder`, in order. What `keep` refuses isn't entered.
pub(crate) fn paths(folder: &Path, mut keep: impl FnMut(&DirEntry) -> bool) -> Result<Vec<PathBuf>, Error> {
    let walk = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    let mut paths = Vec::new();
    for entry in walk.filter_entry(|entry| keep(entry)) {
        let entry = entry.map_err(|cause| {
            let path = cause.path().unwrap_or(folder).to_owned();
            Error::File { path, cause: cause.into_io_error().unwrap_or(io::ErrorKind::Other.into()) }
        })?;
        if entry.file_type().is_file() || entry.file_type().is_symlink() {
            paths.push(entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_owned());
        }
    }
    Ok(paths)
}

pub(crate) fn read(folder: &Path, paths: &[PathBuf]) -> Result<Vec<Item>, Error> {
    paths.iter().map(|path| Item::read(folder, path)).collect()
}

/// Covers names and contents, and not modes, which a checkout may change.
pub(crate) fn digest(items: &[Item]) -> String {
    let mut hash = Sha256::new();
    for item in items {
        hash.update(Sha256::digest(item.path.as_os_str().as_encoded_bytes()));
        match &item.content {
            Content::File { sha256, .. } => {
                hash.update(b"f");
                hash.update(sha256);
            }
            Content::Link(target) => {
                hash.update(b"l");
                hash.update(Sha256::digest(target.as_os_str().as_encoded_bytes()));
            }
        }
    }
    hex::encode(hash.finalize())
}

/// Covers which files can be run, too.
pub(crate) fn digest_with_modes(items: &[Item]) -> String {
    let mode = |item: &Item| u8::from(matches!(item.content, Content::File { is_executable: true, .. }));
    let modes: Vec<u8> = items.iter().map(mode).collect();
    hex::encode(Sha256::new().chain_update(digest(items)).chain_update(modes).finalize())
}
