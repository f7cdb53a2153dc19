//! Keeps code that nobody has reviewed away from the user's files, secrets and network.
//!
//! Landlock decides which files it can reach, and seccomp which system calls it can make.

mod access;
#[cfg(target_os = "linux")]
mod attempts;
#[cfg(target_os = "linux")]
mod calls;
mod effect;
mod handover;
#[cfg(target_os = "linux")]
mod judge;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod observe;
#[cfg(not(target_os = "linux"))]
mod unsupported;
#[cfg(target_os = "linux")]
mod watch;

#[cfg(not(target_os = "linux"))]
pub use unsupported::{build, close_inherited, enter, level, run_watched, watch};
#[cfg(target_os = "linux")]
pub use {
    linux::{build, close_inherited, enter, level},
    observe::run_watched,
    watch::watch,
};

pub use access::{Access, Surroundings};
pub use effect::{Effect, EffectKind, MOST_ATTEMPTS};
pub use handover::{receive_listener, send_listener};
