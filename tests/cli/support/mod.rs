//! Runs the real binary in a temporary folder, on copies of the fixtures.

mod case;
mod folder;
mod run;
mod running;
mod search;
mod toy;
mod vocabulary;

use std::io::Write;
use std::path::{Path, PathBuf};

pub use self::case::try_command;
pub use self::folder::{Folder, files_in, succeed};
pub use self::run::{Run, bytes, text};
pub use self::running::{Running, is_alive, wait_until};

pub const DISSENT: &str = env!("CARGO_BIN_EXE_dissent");

/// A budget in cases, for a test of something else than the search. That has `Folder::search_for`.
pub const SEARCH: &str = "--seed 1 --runs 200000 --no-corpus";
/// For a search that has only to run, or that can't miss its fault.
pub const GLANCE: &str = "--seed 1 --runs 10000";
/// Timing has tests of its own. In every other audit it would triple the time, and let a loaded
/// machine add findings.
pub const UNTIMED: &str = "--no-timing";

/// For a test of an adapter's audit. A generated harness would double its builds, and add findings of its own.
pub const ADAPTED: &str = "--no-timing --harness adapter";

/// A path in this repository.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The build cache that tests share, so that each release is built once.
pub fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

/// If it isn't, the test is said to be skipped.
#[track_caller]
pub fn is_installed(program: &str) -> bool {
    let is_there = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .any(|folder| folder.join(program).is_file());
    if !is_there {
        lacks_tool(program);
    }
    is_there
}

/// Our CI scripts install every tool, and set `TOOLS_ARE_INSTALLED` so that a missing one fails.
#[track_caller]
pub fn lacks_tool(tool: &str) {
    assert!(std::env::var_os("TOOLS_ARE_INSTALLED").is_none(), "missing: {tool}");
    skip(&format!("it needs {tool}"));
}

/// Says that this test, or a part of it, didn't run.
pub fn skip(why: &str) {
    let notice = format!("skipped in {}: {why}\n", std::thread::current().name().unwrap_or("a test"));
    // Written past the harness, which hides what a passing test prints.
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}
