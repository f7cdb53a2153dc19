//! Runs the real binary, as every benchmark does.

// Each benchmark uses only a part of this file.
#![allow(dead_code)]

pub mod clones;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

pub struct Ran {
    pub exit: i32,
    pub json: Value,
    pub wall_seconds: f64,
}

/// The sections that the command line names, or all of them.
pub fn run_sections(sections: &[(&str, fn())]) {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, section) in
        sections.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("{name}");
        section();
    }
}

pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("the target folder is writable")
}

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// `dissent` with these words, in `folder`.
pub fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dissent"));
    let cache = std::env::var_os("DISSENT_CACHE")
        .map_or_else(|| Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"), PathBuf::from);
    command
        .current_dir(folder)
        .env("DISSENT_CACHE", cache)
        .args(words.split_whitespace())
        .args(["--format", "json"]);
    command.stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

pub fn run(command: &mut Command) -> Ran {
    let started = Instant::now();
    let output = command.output().expect("dissent runs");
    let json: Value = serde_json::from_slice(&output.stdout).expect("it prints JSON");
    assert!(json["error"].is_null(), "{}", json["error"]);
    Ran { exit: output.status.code().unwrap_or(-1), json, wall_seconds: started.elapsed().as_secs_f64() }
}

pub fn dissent(words: &str) -> Ran {
    run(&mut command(scratch().path(), words))
}

impl Ran {
    pub fn findings(&self) -> &[Value] {
        self.json["findings"].as_array().map_or(&[], Vec::as_slice)
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
