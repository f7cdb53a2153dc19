//! The folder in which runs keep their work, and the locks by which several of them share it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::{Error, process};

#[derive(Clone)]
pub struct Cache {
    root: PathBuf,
    /// Every run holds a shared lock on it, so that nothing is removed from under one.
    pub(crate) in_use: Arc<File>,
}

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
        Self::at(&root)
    }

    /// Opens the cache in this folder, making it if need be.
    pub fn at(root: &Path) -> Result<Self, Error> {
        let unusable = |cause| Error::Cache { folder: root.to_owned(), cause };
        fs::create_dir_all(root.join("scratch")).map_err(unusable)?;
        let in_use = File::open(root).map_err(unusable)?;
        in_use.lock_shared().map_err(unusable)?;
        let cache = Cache { root: root.canonicalize().map_err(unusable)?, in_use: Arc::new(in_use) };
        let tag = cache.root.join("CACHEDIR.TAG");
        if !tag.exists() {
            // The signature that backup tools, and our own walk over a package, look for: https://bford.info/cachedir/
            write_atomically(&tag, b"Signature: 8a477f597d28d172789f06886806bc55\n")
                .map_err(|error| cache.explain(error))?;
        }
        // What can't be removed now is tried again by the next run.
        cache.sweep(|folder| drop(fs::remove_dir_all(folder)));
        Ok(cache)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, kind: &str, key: &str) -> PathBuf {
        self.root.join(kind).join(key)
    }

    pub fn scratch(&self) -> Result<Scratch, Error> {
        let parent = self.root.join("scratch");
        let claim = || {
            // Held so that no sweep sees the folder between its creation and its claim.
            let guard = File::open(&parent)?;
            guard.lock_shared()?;
            let folder = tempfile::Builder::new().prefix("").tempdir_in(&parent)?;
            let claim = File::open(folder.path())?;
            claim.lock()?;
            Ok(Scratch { folder, _claim: claim })
        };
        claim().map_err(|cause| self.unusable(cause))
    }

    /// Waits until no other run is making this entry, so that the work is done once.
    pub(crate) fn claim(&self, key: &str) -> Result<File, Error> {
        let path = self.path("claims", key);
        let file = fs::create_dir_all(self.root.join("claims"))
            .and_then(|()| File::create(&path))
            .map_err(|cause| self.unusable(cause))?;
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
        if entry.is_dir() { Ok(()) } else { moved.map_err(|cause| self.unusable(cause)) }
    }

    pub(crate) fn unusable(&self, cause: io::Error) -> Error {
        Error::Cache { folder: self.root.clone(), cause }
    }

    /// Turns a failure on one of the cache's files into one that says what to do about it.
    pub(crate) fn explain(&self, error: Error) -> Error {
        use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        match error {
            Error::File { path, cause }
                if path.starts_with(&self.root)
                    && matches!(
                        cause.kind(),
                        PermissionDenied | QuotaExceeded | ReadOnlyFilesystem | StorageFull
                    ) =>
            {
                self.unusable(cause)
            }
            other => other,
        }
    }

    pub(crate) fn has_less_room_than(&self, bytes: u64) -> bool {
        // Some file systems report no size at all.
        rustix::fs::statvfs(&self.root).is_ok_and(|disk| {
            let lacks_blocks = disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < bytes;
            lacks_blocks || (disk.f_files > 0 && disk.f_favail == 0)
        })
    }

    /// Removes the scratch folders of killed runs. One may hold millions of files, so the command waits only
    /// briefly. The rest goes on beside it, and the next command takes up what is left when this one ends.
    fn sweep(&self, remove: impl Fn(&Path) + Send + 'static) {
        const PATIENCE: Duration = Duration::from_millis(500);
        let parent = self.root.join("scratch");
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
        if abandoned.is_empty() {
            return;
        }
        let (working, finished) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            abandoned.iter().for_each(|(path, _claim)| remove(path));
            drop(working);
        });
        if finished.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            tracing::debug!("still removing what a killed run left in the cache");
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

pub fn key_of(contents: &impl serde::Serialize) -> String {
    let bytes = serde_json::to_vec(contents).expect("keys are plain data");
    hex::encode(&Sha256::digest(bytes)[..16])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_abandoned_folders_and_is_not_waited_for() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        let (_in_use, abandoned) = (cache.scratch().unwrap(), cache.path("scratch", "killed"));
        fs::create_dir(&abandoned).unwrap();
        // Each removal blocks until it is received, which is only after the sweep has returned.
        let (sender, removed) = mpsc::sync_channel(0);
        cache.sweep(move |folder| sender.send(folder.to_owned()).unwrap());
        assert_eq!(removed.iter().collect::<Vec<_>>(), [abandoned]);
    }

    #[test]
    fn a_cache_that_cannot_be_made_is_named_with_its_variable() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let folder = file.path().join("dissent");
        let error = Cache::at(&folder).err().unwrap();
        let message = error.to_string();
        assert!(message.contains(folder.to_str().unwrap()) && message.contains("DISSENT_CACHE"), "{message}");
        assert!(error.is_environmental());
    }

    #[test]
    fn a_full_disk_is_the_machines_fault() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        let error = cache.explain(Error::at(&cache.path("builds", "a"))(io::ErrorKind::StorageFull.into()));
        assert!(error.is_environmental() && error.to_string().contains("Free some space"), "{error}");
        assert!(cache.has_less_room_than(u64::MAX) && !cache.has_less_room_than(1));
    }
}
