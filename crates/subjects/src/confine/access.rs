//! The files that confined code is given.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Not `/usr` whole: container images keep projects in `/usr/src` and Cargo's home in `/usr/local/cargo`.
const SYSTEM_ROOTS: [&str; 3] = ["/", "/usr", "/usr/local"];
const SYSTEM_PARTS: [&str; 8] = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"];
const SYSTEM_FILES: [&str; 11] = [
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/alternatives",
    "/nix/store",
    "/dev/urandom",
    "/dev/random",
    "/dev/zero",
    "/proc/cpuinfo",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
];

/// What a watcher must know of a build, beside its [`Access`].
#[derive(Clone, Debug)]
pub struct Surroundings {
    /// Its empty home folder. What it looks for there, it would look for in the user's.
    pub home: PathBuf,
    /// Its crate's folder.
    pub source: PathBuf,
    pub cache: PathBuf,
}

/// What confined code may reach, beside the system's own libraries and tools.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Access {
    pub read: Vec<PathBuf>,
    /// Folders whose names it may list.
    pub list: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// A command may read its own folder in `/proc`, as Valgrind must.
    pub own_process: bool,
}

impl Access {
    /// With the system's own.
    pub fn readable(&self) -> Vec<PathBuf> {
        let parts = SYSTEM_ROOTS.iter().flat_map(|root| SYSTEM_PARTS.map(|part| Path::new(root).join(part)));
        parts.chain(SYSTEM_FILES.map(PathBuf::from)).chain(self.read.iter().cloned()).collect()
    }
}
