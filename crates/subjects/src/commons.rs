//! Compiled dependencies that our own pinned subjects share. Any other subject has a private folder,
//! since its build scripts could change what later builds link.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Cache, Error};

const KIND: &str = "commons";

/// A target folder, which no other build uses until this is dropped.
pub(crate) struct Lane {
    pub target: PathBuf,
    _claim: File,
}

/// Moves vendored crates to where they stay, as Cargo rebuilds a crate that has moved. Returns that folder.
pub(crate) fn adopt(cache: &Cache, vendor: &Path) -> Result<PathBuf, Error> {
    let common = cache.path(KIND, "vendor");
    for entry in fs::read_dir(vendor).into_iter().flatten().flatten() {
        cache.publish(&entry.path(), &common.join(entry.file_name()))?;
    }
    Ok(common)
}

impl Lane {
    /// `key` covers the compiler, the flags and the environment.
    pub fn claim(cache: &Cache, key: &str) -> Result<Self, Error> {
        Ok(Lane { _claim: cache.claim(key)?, target: cache.path(KIND, key) })
    }

    /// Sends a `cargo rustc` here. Every subject's project has one name, so Cargo could take the last
    /// one's library for this one's: a flag of its own rules that out.
    pub fn enter(&self, build: &mut Command, subject_key: &str) {
        build.arg("--target-dir").arg(&self.target).args(["--", &format!("--cfg=dissent_{subject_key}")]);
    }
}
