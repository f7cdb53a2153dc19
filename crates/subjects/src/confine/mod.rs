//! Keeps code that nobody has reviewed away from the user's files, secrets and network.
//!
//! Landlock decides which files it can reach, and seccomp which system calls it can make.

mod access;
#[cfg(target_os = "linux")]
mod calls;
mod effect;
#[cfg(target_os = "linux")]
mod judge;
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

pub use access::Access;
pub use effect::{Effect, EffectKind};
