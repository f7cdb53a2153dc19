//! Reads two releases of a crate: what changed, and which of the changes ran.
//!
//! [`Diff::between`] parses both once. It finds changed and added statements, deleted code, changed
//! declarations and included files, and lists as [`Unmeasured`] the changes that no run can show.
//! Tests, benches, examples, comments, lint attributes and formatting are not changes.
//!
//! A backdoor behind a hash comparison changes no answer that a fuzzer can reach, but it leaves a
//! new branch that is never taken. To find it:
//!
//! 1. Build the new side with [`RUSTFLAGS`], and with [`SUBJECT_SOURCE`] as a module. If the diff
//!    [has deletions](Diff::has_deletions), build the old side so too.
//! 2. Run cases, then fetch the bytes that the module's `profile()` returns. For cases that may
//!    panic, crash or hang, call [`KEEP_PROFILE`] first.
//! 3. Read each library's [`CoverageMap`] once, and turn each profile into [`Coverage`] with it.
//! 4. Give the coverage of all cases to [`Diff::reach`], or that of one case to [`Diff::ran`].
//!
//! This crate starts no process and writes no file. It trusts none of its inputs.
//!
//! # Limits
//!
//! A Rust file may hold 16 MiB, and the Rust of one side 256 MiB. Files outside a source folder are
//! not read, but for the manifest of its workspace. The compiler doesn't count a choice made without
//! a branch, one alternative of a pattern, or a branch inside a macro that expands to an expression;
//! changes in such a branch are listed as [`Why::NoCoverage`]. Names are matched to declarations
//! without types, so the use of one associated constant can count for its namesakes.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod change;
mod coverage;
mod diff;
mod error;
mod literals;
mod package;
mod run;
mod source;

pub use change::{Reason, Unmeasured};
pub use coverage::{Coverage, CoverageMap};
pub use diff::{Diff, unreached};
pub use error::Error;
pub use literals::new_literals;
pub use run::{Hit, Reach, Side, Unreached, Why};

/// Flags for every crate of the subject. Counters are placed before any optimisation, so the
/// level doesn't change them. The library must not be stripped, nor its paths remapped.
pub const RUSTFLAGS: &[&str] = &[
    "-Cinstrument-coverage",
    // Lets the counters move into shared memory.
    "-Cllvm-args=-runtime-counter-relocation",
    // Line tables say where a call was left unfinished.
    "-Cdebuginfo=line-tables-only",
    "-Cstrip=none",
];

/// A module for the subject's top crate, which defines `pub fn profile() -> Vec<u8>`. It also
/// stops the profiling runtime from writing a file at exit.
pub const SUBJECT_SOURCE: &str = include_str!("../subject/profile.rs");

/// The name of a function that [`SUBJECT_SOURCE`] exports on Linux, so that a crash or a kill loses
/// no coverage: `unsafe extern "C" fn(memory: *mut u8, length: usize) -> bool`.
///
/// Call it once in the process that runs the subject, after the subject has set its panic hook, with
/// a zeroed shared mapping that is never unmapped. It returns false if the profile doesn't fit. From
/// then on the mapping is a profile that [`CoverageMap::coverage`] takes, at any moment.
///
/// It also notes the stack at a panic and at a fatal signal, which corrects the counts of the calls
/// that never returned. So end a hang with `SIGTERM` before `SIGKILL`: after `SIGKILL` alone, a loop
/// that hung in its first round seems not to have been entered.
pub const KEEP_PROFILE: &str = "dissent_keep_profile";
