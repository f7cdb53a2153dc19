//! What a reach build is compiled with, so that it records which lines ran.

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
pub const SUBJECT_SOURCE: &str = include_str!("../runtime/profile.rs");

/// The name of a function that [`SUBJECT_SOURCE`] exports on Linux, so that a crash or a kill loses
/// no coverage: `unsafe extern "C" fn(memory: *mut u8, length: usize) -> bool`.
///
/// Call it once in the process that runs the subject, after the subject has set its panic hook, with
/// a zeroed shared mapping that is never unmapped. It returns false if the profile doesn't fit. From
/// then on the mapping is a profile that `dissent-source` can read, at any moment.
///
/// It also notes the stack at a panic and at a fatal signal, which corrects the counts of the calls
/// that never returned. So end a hang with `SIGTERM` before `SIGKILL`: after `SIGKILL` alone, a loop
/// that hung in its first round seems not to have been entered.
pub const KEEP_PROFILE: &str = "dissent_keep_profile";
