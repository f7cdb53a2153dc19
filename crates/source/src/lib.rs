//! Lists the changed lines of a crate that never ran.
//!
//! A backdoor behind a hash comparison changes no answer that a fuzzer can reach, but it leaves a
//! new branch that is never taken. To find it:
//!
//! 1. Build the new side with [`RUSTFLAGS`], and with [`SUBJECT_SOURCE`] as a module.
//! 2. Run cases, then fetch the bytes that the module's `profile()` returns.
//! 3. Give the library and the bytes to [`Coverage::read`], and the result to [`unreached`].
//!
//! This crate starts no process and writes no file. It trusts none of its inputs.
//!
//! # Limits
//!
//! A source file may hold 16 MiB, and the sources of one side 256 MiB. Links that lead out of a
//! source folder are ignored. The compiler doesn't count a choice made without a branch, one
//! alternative of a pattern, or a branch inside a macro that expands to an expression; changes to
//! such a macro are listed as [`Why::NoCoverage`].

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod counts;
mod coverage;
mod diff;
mod error;
mod gaps;
mod literals;
mod package;
mod rank;
mod reach;
mod source;

pub use coverage::Coverage;
pub use error::Error;
pub use literals::new_literals;
pub use reach::{Reach, Unreached, Why, unreached};

/// Flags for every crate of the subject. Counters are placed before any optimisation, so the
/// level doesn't change them. The library must not be stripped, nor its paths remapped.
pub const RUSTFLAGS: &[&str] = &["-Cinstrument-coverage"];

/// A module for the subject's top crate, which defines `pub fn profile() -> Vec<u8>`. It also
/// stops the profiling runtime from writing a file at exit.
pub const SUBJECT_SOURCE: &str = include_str!("../subject/profile.rs");
