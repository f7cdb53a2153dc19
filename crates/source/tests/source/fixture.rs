//! Writes small crates, builds them with coverage, and runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use dissent_source::{Coverage, RUSTFLAGS, Reach, SUBJECT_SOURCE, Why, unreached};
use tempfile::TempDir;

const DRIVER: &str = "
mod profile;
fn main() {
    for byte in 0..=255u8 {
        let _ = std::hint::black_box(subject::run(&vec![byte; usize::from(byte % 8)]));
    }
    std::io::Write::write_all(&mut std::io::stdout(), &profile::profile()).unwrap();
}";

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

pub fn library(text: &str) -> TempDir {
    folder(&[("src/lib.rs", text)])
}

/// A finished run of a crate that has a function `run(&[u8])`.
pub struct Run {
    pub binary: Vec<u8>,
    pub profile: Vec<u8>,
    pub compiled_in: PathBuf,
    pub build: TempDir,
}

impl Run {
    pub fn of(sources: &Path, flags: &[&str]) -> Run {
        let compiled_in = sources.canonicalize().unwrap();
        let build = folder(&[("main.rs", DRIVER), ("profile.rs", SUBJECT_SOURCE)]);
        let rustc = |folder: &Path, arguments: &[&str]| {
            let mut command = Command::new("rustc");
            command.current_dir(folder).args(["--edition=2024", "--out-dir"]).arg(build.path());
            succeed(command.args(RUSTFLAGS).args(flags).args(arguments));
        };
        rustc(&compiled_in, &["--crate-type=rlib", "--crate-name=subject", "src/lib.rs"]);
        rustc(build.path(), &["main.rs", "--extern=subject=libsubject.rlib"]);
        let binary = build.path().join("main");
        let profile = succeed(Command::new(&binary).current_dir(build.path()));
        Run { binary: fs::read(binary).unwrap(), profile, compiled_in, build }
    }

    pub fn coverage(&self) -> Coverage {
        Coverage::read(&self.binary, std::slice::from_ref(&self.profile), &self.compiled_in).unwrap()
    }
}

fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

pub fn audit(old: &TempDir, new: &TempDir) -> Reach {
    let reach = unreached(old.path(), new.path(), &Run::of(new.path(), &[]).coverage()).unwrap();
    assert_eq!(reach.unreached.is_empty(), reach.ran_lines == reach.changed_lines);
    reach
}

/// The cause and the first line of each entry.
pub fn listed(reach: &Reach) -> Vec<(Why, &str)> {
    reach.unreached.iter().map(|entry| (entry.why, entry.source[0].as_str())).collect()
}
