//! Entries of the cache that are checked against a digest whenever they are used.
//!
//! An entry is made where it will stay, since what a build writes often names its own folder. It counts
//! only once its seal is written, so one that a killed run left half made is made again, as is one that
//! was cut or altered later.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cache::{Cache, key_of, write_atomically};
use crate::error::Error;
use crate::listing;

#[derive(Clone, Debug)]
pub(crate) struct Sealed {
    pub files: PathBuf,
    pub digest: String,
    made_from: String,
}

#[derive(Serialize, Deserialize)]
struct Seal {
    digest: String,
    /// Stands for the entries that went into this one. One of those that is made again may come out
    /// differently, and the compiler refuses a mixture.
    made_from: String,
}

impl Sealed {
    /// Where the entry's files are, or will be.
    pub fn folder(cache: &Cache, kind: &str, key: &str) -> PathBuf {
        cache.path(kind, key).join("files")
    }

    /// The entry, if it is there and just as it was made.
    pub fn find(cache: &Cache, kind: &str, key: &str) -> Option<Self> {
        let seal: Seal = serde_json::from_slice(&fs::read(cache.path(kind, key).join("seal")).ok()?).ok()?;
        let files = Self::folder(cache, kind, key);
        let entry = Sealed { files, digest: seal.digest, made_from: seal.made_from };
        let is_intact = entry.is_intact();
        if !is_intact {
            tracing::debug!(kind, key, "an entry of the cache is damaged");
        }
        Cache::note_use(&cache.path(kind, key));
        is_intact.then_some(entry)
    }

    /// Finds the entry, or has `make` fill an empty folder. Of several runs that want it, one makes it.
    pub fn obtain(
        cache: &Cache,
        kind: &str,
        key: &str,
        made_from: &str,
        make: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let find = || {
            let found = Self::find(cache, kind, key).filter(|entry| entry.made_from == made_from);
            found.inspect(|_| tracing::debug!(kind, key, "cache hit"))
        };
        if let Some(entry) = find() {
            return Ok(entry);
        }
        let _claim = cache.claim(key)?;
        if let Some(entry) = find() {
            return Ok(entry);
        }
        tracing::debug!(kind, key, "cache miss");
        let (folder, files) = (cache.path(kind, key), Self::folder(cache, kind, key));
        discard(cache, &folder)?;
        fs::create_dir_all(&files).map_err(Error::at(&files))?;
        let made = make(&files).and_then(|()| {
            let seal = Seal { digest: digest(&files)?, made_from: made_from.to_owned() };
            write_atomically(&folder.join("seal"), &serde_json::to_vec(&seal).expect("it is plain data"))?;
            Ok(Sealed { files, digest: seal.digest, made_from: seal.made_from })
        });
        if made.is_err() {
            // Without a seal it is harmless, and only takes up room.
            let _ = fs::remove_dir_all(&folder);
        }
        made
    }

    pub fn is_intact(&self) -> bool {
        digest(&self.files).is_ok_and(|digest| digest == self.digest)
    }
}

fn digest(files: &Path) -> Result<String, Error> {
    let items = listing::read(files, &listing::paths(files, |_| true)?)?;
    Ok(key_of(&listing::digest_with_modes(&items)))
}

/// Moves it aside first, as a build may have left things in it that are hard to remove.
fn discard(cache: &Cache, folder: &Path) -> Result<(), Error> {
    if !folder.exists() {
        return Ok(());
    }
    let bin = cache.scratch()?;
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))
        .and_then(|()| fs::rename(folder, bin.path().join("entry")))
        .map_err(Error::at(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether it had to be made.
    fn obtain(cache: &Cache, made_from: &str) -> bool {
        let mut was_made = false;
        let make = |files: &Path| {
            was_made = true;
            write_atomically(&files.join("a"), b"whole")
        };
        let entry = Sealed::obtain(cache, "kind", "key", made_from, make).unwrap();
        assert_eq!(fs::read(entry.files.join("a")).unwrap(), b"whole");
        was_made
    }

    #[test]
    fn an_entry_is_made_again_after_any_damage_and_only_then() {
        let damages: [fn(&Path) -> std::io::Result<()>; 7] = [
            |entry| fs::write(entry.join("files/a"), "who"),
            |entry| fs::write(entry.join("files/a"), "whale"),
            |entry| fs::write(entry.join("files/b"), ""),
            |entry| fs::remove_file(entry.join("files/a")),
            |entry| fs::set_permissions(entry.join("files/a"), fs::Permissions::from_mode(0o700)),
            |entry| fs::write(entry.join("seal"), "{"),
            |entry| fs::remove_file(entry.join("seal")),
        ];
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        assert!(obtain(&cache, "inputs"));
        for (at, damage) in damages.iter().enumerate() {
            assert!(!obtain(&cache, "inputs"), "before damage {at}");
            damage(&cache.path("kind", "key")).unwrap();
            assert!(obtain(&cache, "inputs"), "after damage {at}");
        }
        assert!(obtain(&cache, "other inputs"));
    }

    #[test]
    fn of_several_that_want_an_entry_at_once_one_makes_it() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        let makers = std::thread::scope(|scope| {
            let threads = [(); 8].map(|()| scope.spawn(|| obtain(&cache, "")));
            threads.into_iter().map(|thread| usize::from(thread.join().unwrap())).sum::<usize>()
        });
        assert_eq!(makers, 1);
    }
}
