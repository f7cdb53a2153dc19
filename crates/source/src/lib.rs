//! Reads two releases of a crate: what changed, and which of the changes ran.
//!
//! [`Diff::between`] parses both once. It finds changed and added statements, deleted code, changed
//! declarations and included files, and lists as [`Unmeasured`] the changes that no run can show.
//! Tests, benches, examples, comments, lint attributes and formatting are not changes.
//!
//! [`Reading::of`] says what one release can do, such as start a process, with no build.
//!
//! A backdoor behind a hash comparison changes no answer that a fuzzer can reach, but it leaves a
//! new branch that is never taken. To find it:
//!
//! 1. Build the new side as `line_coverage` in `dissent-subjects` says. If the diff
//!    [has deletions](Diff::has_deletions), build the old side so too.
//! 2. Run cases, then fetch the bytes that the module's `profile()` returns. For cases that may
//!    panic, crash or hang, call its `KEEP_PROFILE` first.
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
mod hunks;
mod literals;
mod package;
mod platform;
mod powers;
mod run;
mod source;

pub use change::{Reason, Unmeasured};
pub use coverage::{Coverage, CoverageMap};
pub use diff::Diff;
pub use error::Error;
pub use package::is_beside_the_library;
pub use platform::{Line, Platform};
pub use powers::{Reading, Script, Target, Use, uses_in_generated, words_of};
pub use run::{FileReach, Hit, Reach, Side, Unreached, Why};
