//! The build cache. Entries appear by atomic rename, so a killed or concurrent run damages nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{Error, process};

#[derive(Clone)]
pub struct Cache(PathBuf);

/// A private folder, removed when dropped. One that a killed run left behind is removed by the next.
pub struct Scratch {
    folder: TempDir,
    _claim: File,
}

impl Cache {
    /// Opens `$DISSENT_CACHE`, or `dissent` in the user's cache folder.
    pub fn open() -> Result<Self, Error> {
        let chosen = std::env::var_os("DISSENT_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let root = chosen.or_else(|| Some(dirs::cache_dir()?.join("dissent")));
        let root = root.ok_or_else(|| {
            Error::at("the cache".as_ref())(io::Error::other("there is no home folder; set DISSENT_CACHE"))
        })?;
        fs::create_dir_all(root.join("scratch")).map_err(Error::at(&root))?;
        let cache = Cache(root.canonicalize().map_err(Error::at(&root))?);
        let tag = cache.0.join("CACHEDIR.TAG");
        if !tag.exists() {
            // The signature that backup tools, and our own walk over a package, look for: https://bford.info/cachedir/
            write_atomically(&tag, b"Signature: 8a477f597d28d172789f06886806bc55\n")?;
        }
        cache.sweep();
        Ok(cache)
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn path(&self, kind: &str, key: &str) -> PathBuf {
        self.0.join(kind).join(key)
    }

    pub fn scratch(&self) -> Result<Scratch, Error> {
        let parent = self.0.join("scratch");
        let claim = || {
            // Held so that no sweep sees the folder between its creation and its claim.
            let guard = File::open(&parent)?;
            guard.lock_shared()?;
            let folder = tempfile::Builder::new().prefix("").tempdir_in(&parent)?;
            let claim = File::open(folder.path())?;
            claim.lock()?;
            Ok(Scratch { folder, _claim: claim })
        };
        claim().map_err(Error::at(&parent))
    }

    /// Waits until no other run is making this entry, so that the work is done once.
    pub(crate) fn claim(&self, key: &str) -> Result<File, Error> {
        let path = self.path("claims", key);
        let file = fs::create_dir_all(self.0.join("claims"))
            .and_then(|()| File::create(&path))
            .map_err(Error::at(&path))?;
        while let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            if process::interrupted() {
                return Err(Error::Interrupted);
            }
            std::thread::sleep(process::TICK);
        }
        Ok(file)
    }

    /// Moves a finished folder into place. If another run got there first, its entry is as good.
    pub fn publish(&self, folder: &Path, entry: &Path) -> Result<(), Error> {
        let moved =
            entry.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(folder, entry));
        if entry.is_dir() { Ok(()) } else { moved.map_err(Error::at(entry)) }
    }

    fn sweep(&self) {
        let parent = self.0.join("scratch");
        let Some(guard) = File::open(&parent).ok().filter(|guard| guard.try_lock().is_ok()) else { return };
        let unclaimed = |path: PathBuf| {
            File::open(&path).ok().filter(|folder| folder.try_lock().is_ok()).map(|claim| (path, claim))
        };
        let abandoned: Vec<_> = fs::read_dir(&parent)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| unclaimed(entry.path()))
            .collect();
        drop(guard);
        for (path, _claim) in abandoned {
            // What can't be removed now is tried again by the next run.
            let _ = fs::remove_dir_all(path);
        }
    }
}

impl Scratch {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Replaces a file in one step, making its folder if need be.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
        fs::create_dir_all(folder)?;
        let usual = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(usual).tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(Error::at(path))
}

pub(crate) fn key_of(contents: &impl serde::Serialize) -> String {
    let bytes = serde_json::to_vec(contents).expect("keys are plain data");
    hex::encode(&Sha256::digest(bytes)[..16])
}
