//! Writes small crates, builds them with coverage, and runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use dissent_source::{Coverage, CoverageMap, Diff, Reach, Why};

use self::line_coverage::{RUSTFLAGS, SUBJECT_SOURCE};

// The fixtures are built just as subjects are.
#[allow(dead_code)]
#[path = "../../../subjects/src/line_coverage.rs"]
mod line_coverage;
use tempfile::TempDir;

/// Takes a name to hand to the crate, and one input. Without an input, it runs 256 short ones.
/// It keeps its profile in the file that `KEEP` names, if any.
const DRIVER: &str = "
mod profile;
unsafe extern \"C\" {
    fn mmap(at: usize, length: usize, protection: i32, flags: i32, file: i32, offset: i64) -> *mut u8;
}
fn main() {
    if let Some(path) = std::env::var_os(\"KEEP\") {
        let file = std::fs::File::options().read(true).write(true).open(path).unwrap();
        file.set_len(1 << 20).unwrap();
        let memory = unsafe { mmap(0, 1 << 20, 3, 1, std::os::fd::AsRawFd::as_raw_fd(&file), 0) };
        assert!(unsafe { profile::dissent_keep_profile(memory, 1 << 20) });
    }
    let arguments: Vec<String> = std::env::args().collect();
    let inputs: Vec<Vec<u8>> = match arguments.get(2) {
        Some(input) => vec![input.clone().into_bytes()],
        None => (0..=255u8).map(|byte| vec![byte; usize::from(byte % 8)]).collect(),
    };
    for input in &inputs {
        let _ = std::hint::black_box(subject::run((arguments[1].as_str(), input.as_slice())));
    }
    std::io::Write::write_all(&mut std::io::stdout(), &profile::profile()).unwrap();
}";

pub fn folder(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name.as_ref());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text.as_ref()).unwrap();
    }
    folder
}

pub fn library(text: &str) -> TempDir {
    folder(&[("src/lib.rs", text)])
}

pub fn diff(old: &TempDir, new: &TempDir) -> Diff {
    Diff::between(old.path(), new.path()).unwrap()
}

/// An instrumented program around a crate that has a function `run((&str, &[u8]))`.
pub struct Build {
    pub binary: Vec<u8>,
    pub map: CoverageMap,
    pub compiled_in: PathBuf,
    /// Kept under `target`, since a static is never dropped.
    pub folder: PathBuf,
}

impl Build {
    pub fn of(name: &str, sources: &Path, flags: &[&str]) -> Build {
        let compiled_in = sources.canonicalize().unwrap();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("source").join(name);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("main.rs"), DRIVER).unwrap();
        fs::write(folder.join("profile.rs"), SUBJECT_SOURCE).unwrap();
        let library = ["--crate-type=rlib", "--crate-name=subject", "src/lib.rs"].as_slice();
        let program = ["main.rs", "--extern=subject=libsubject.rlib"].as_slice();
        for (inside, arguments) in [(&compiled_in, library), (&folder, program)] {
            let mut rustc = Command::new("rustc");
            rustc.current_dir(inside).args(["--edition=2024", "-Awarnings", "--out-dir"]).arg(&folder);
            succeed(rustc.args(RUSTFLAGS).args(flags).args(arguments));
        }
        let binary = fs::read(folder.join("main")).unwrap();
        Build { map: CoverageMap::read(&binary, &compiled_in).unwrap(), binary, compiled_in, folder }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(self.folder.join("main"));
        command.current_dir(&self.folder).args(arguments);
        command
    }

    pub fn profile(&self, arguments: &[&str]) -> Vec<u8> {
        succeed(&mut self.command(arguments))
    }

    pub fn coverage(&self, arguments: &[&str]) -> Coverage {
        self.map.coverage(&self.profile(arguments)).unwrap()
    }
}

fn succeed(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The cause and the first line of each entry.
pub fn listed(reach: &Reach) -> Vec<(Why, &str)> {
    reach.unreached.iter().map(|entry| (entry.why, entry.source.first().map_or("", String::as_str))).collect()
}
