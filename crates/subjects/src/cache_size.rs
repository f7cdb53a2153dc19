//! How much the cache holds, and keeping that under a limit.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::cache::Cache;
use crate::error::Error;

const LIMIT_VARIABLE: &str = "DISSENT_CACHE_GB";
const DEFAULT_LIMIT_GB: f64 = 10.0;
/// Walking a full cache takes seconds, so not every run does.
const TRIM_EVERY: Duration = Duration::from_secs(600);
/// Holds the limit to which the cache was last trimmed.
const STAMP: &str = "trimmed";
/// Each kind of entry, and the folder that holds them. The cache may share its folder, so nothing else is touched.
const KINDS: [(&str, &str); 9] = [
    ("builds", "builds"),
    ("sources", "sources"),
    ("resolutions", "resolutions"),
    ("results", "results"),
    ("workers", "workers"),
    ("tools", "tools"),
    ("revisions", "trees/target/package"),
    ("revisions", "edited-trees/target/package"),
    ("sources", "stand-ins"),
];

pub struct CacheUse {
    pub bytes_by_kind: BTreeMap<&'static str, u64>,
    pub limit_bytes: u64,
}

struct Entry {
    kind: &'static str,
    folder: PathBuf,
    bytes: u64,
    last_used: SystemTime,
}

impl Cache {
    pub fn usage(&self) -> Result<CacheUse, Error> {
        let mut bytes_by_kind = BTreeMap::new();
        self.entries().iter().for_each(|entry| *bytes_by_kind.entry(entry.kind).or_default() += entry.bytes);
        Ok(CacheUse { bytes_by_kind, limit_bytes: self.limit_bytes()? })
    }

    /// Marks an entry as one to keep longer. One that can't be marked only goes sooner.
    pub fn note_use(entry: &Path) {
        let _ = File::open(entry).and_then(|folder| folder.set_modified(SystemTime::now()));
    }

    /// Removes what was used longest ago until the rest fits the limit. While another run is going, it waits its turn.
    pub fn trim(&self) -> Result<(), Error> {
        let (limit, stamp) = (self.limit_bytes()?, self.root().join(STAMP));
        let age =
            fs::metadata(&stamp).and_then(|about| about.modified()).ok().and_then(|at| at.elapsed().ok());
        let is_recent = age.is_some_and(|age| age < TRIM_EVERY)
            && fs::read_to_string(&stamp).is_ok_and(|held| held == limit.to_string());
        if is_recent || !self.shrink_to(limit)? {
            return Ok(());
        }
        fs::write(&stamp, limit.to_string()).map_err(|cause| self.unusable(cause))
    }

    pub fn clear(&self) -> Result<(), Error> {
        if self.shrink_to(0)? { Ok(()) } else { Err(Error::CacheInUse) }
    }

    /// False if another run is using the cache.
    fn shrink_to(&self, limit: u64) -> Result<bool, Error> {
        let is_alone = self.in_use.try_lock().is_ok();
        let removed = if is_alone { self.remove_oldest(limit) } else { Ok(()) };
        // An attempt to change a lock can lose it.
        removed.and(self.in_use.lock_shared()).map_err(|cause| self.unusable(cause))?;
        Ok(is_alone)
    }

    fn remove_oldest(&self, limit: u64) -> io::Result<()> {
        let mut entries = self.entries();
        entries.sort_by_key(|entry| entry.last_used);
        let mut total: u64 = entries.iter().map(|entry| entry.bytes).sum();
        let bin = self.scratch().map_err(io::Error::other)?;
        for (at, entry) in entries.iter().enumerate() {
            if total <= limit && limit > 0 {
                break;
            }
            // In one step, so that a run which is killed leaves no entry half gone.
            fs::rename(&entry.folder, bin.path().join(at.to_string()))?;
            total -= entry.bytes;
        }
        let claims = fs::read_dir(self.root().join("claims")).into_iter().flatten().flatten();
        claims.filter(|claim| is_ours(&claim.path())).try_for_each(|claim| fs::remove_file(claim.path()))
    }

    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (kind, parent) in KINDS {
            let folders = fs::read_dir(self.root().join(parent)).into_iter().flatten().flatten();
            for folder in folders.map(|found| found.path()).filter(|folder| is_ours(folder)) {
                let Ok(last_used) = fs::metadata(&folder).and_then(|about| about.modified()) else {
                    continue;
                };
                let files = walkdir::WalkDir::new(&folder).into_iter().flatten();
                let bytes =
                    files.filter_map(|file| file.metadata().ok()).map(|about| about.blocks() * 512).sum();
                entries.push(Entry { kind, folder, bytes, last_used });
            }
        }
        entries
    }

    fn limit_bytes(&self) -> Result<u64, Error> {
        let Some(text) = std::env::var(LIMIT_VARIABLE).ok().filter(|text| !text.is_empty()) else {
            return Ok((DEFAULT_LIMIT_GB * 1e9) as u64);
        };
        let gigabytes = text.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
        let problem = format!("in {LIMIT_VARIABLE} is no size; write a number of gigabytes, such as 20");
        gigabytes.map(|number| (number * 1e9) as u64).ok_or(Error::Name { text, problem })
    }
}

/// Every entry is named by a digest.
fn is_ours(entry: &Path) -> bool {
    let name = entry.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() >= 32 && name.iter().all(|byte| byte.is_ascii_hexdigit() || *byte == b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(cache: &Cache, name: &str, seconds: u64) -> PathBuf {
        let folder = cache.path("builds", name);
        crate::write_atomically(&folder.join("file"), &[1; 100_000]).unwrap();
        File::open(&folder)
            .unwrap()
            .set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
            .unwrap();
        folder
    }

    #[test]
    fn what_was_used_longest_ago_goes_first_and_what_is_not_ours_never() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        let [used, old, new] = [1, 2, 3].map(|at| add(&cache, &at.to_string().repeat(32), at));
        let theirs = add(&cache, "holiday", 0);
        Cache::note_use(&used);
        assert!(cache.shrink_to(250_000).unwrap());
        assert_eq!([&used, &old, &new].map(|folder| folder.exists()), [true, false, true]);
        cache.clear().unwrap();
        assert_eq!([&used, &new, &theirs].map(|folder| folder.exists()), [false, false, true]);
    }

    #[test]
    fn nothing_goes_while_another_run_has_the_cache_open() {
        let root = tempfile::tempdir().unwrap();
        let [cache, _other] = [(); 2].map(|()| Cache::at(root.path()).unwrap());
        let entry = add(&cache, &"a".repeat(32), 1);
        assert!(matches!(cache.clear(), Err(Error::CacheInUse)) && entry.exists());
    }
}
