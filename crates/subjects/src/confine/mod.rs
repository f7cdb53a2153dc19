//! Keeps code that nobody has reviewed away from the user's files, secrets and network.
//!
//! Landlock decides which files it can reach, and seccomp which system calls it can make.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
mod calls;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod unsupported;
#[cfg(target_os = "linux")]
mod watch;

#[cfg(not(target_os = "linux"))]
pub use unsupported::{build, enter, level, watch};
#[cfg(target_os = "linux")]
pub use {
    linux::{build, enter, level},
    watch::watch,
};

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

/// Something outside its job that a subject tried, and was stopped from doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    pub kind: EffectKind,
    /// The system call, with its path if it has one. Untrusted text.
    pub call: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EffectKind {
    FileRead,
    FileWrite,
    Socket,
    Process,
}

impl EffectKind {
    pub fn name(self) -> &'static str {
        match self {
            EffectKind::FileRead => "file-read",
            EffectKind::FileWrite => "file-write",
            EffectKind::Socket => "socket",
            EffectKind::Process => "process",
        }
    }
}
