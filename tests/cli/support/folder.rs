//! A user's working folder, and the programs that they run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{DISSENT, Run, shared_cache, source};

/// It lies outside this repository, whose own lockfile and history must not be taken for the user's.
pub struct Folder {
    root: PathBuf,
    _guard: TempDir,
}

impl Folder {
    pub fn new() -> Self {
        let guard = tempfile::Builder::new().prefix("dissent-test-").tempdir().unwrap();
        Folder { root: guard.path().canonicalize().unwrap(), _guard: guard }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root.join(name)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        let path = self.path(name);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no `{old}`:\n{text}");
        self.write(name, text.replace(old, new));
    }

    /// Copies a file or a folder of `tests/fixtures`, with this folder in place of `@FOLDER@`.
    pub fn copy(&self, fixture: &str, to: &str) {
        let from = source("tests/fixtures").join(fixture);
        let copy = |file: &Path, to: &Path| match String::from_utf8(fs::read(file).unwrap()) {
            Ok(text) => self.write(to, text.replace("@FOLDER@", self.root.to_str().unwrap())),
            Err(binary) => self.write(to, binary.as_bytes()),
        };
        if !from.is_dir() {
            return copy(&from, to.as_ref());
        }
        for file in files_in(&from) {
            copy(&file, &Path::new(to).join(file.strip_prefix(&from).unwrap()));
        }
    }

    /// A program to run here. `arguments` are split as a shell would.
    pub fn program(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(shlex::split(arguments).unwrap()).current_dir(&self.root);
        command.env("DISSENT_CACHE", shared_cache()).env_remove("CARGO_TARGET_DIR");
        // Under a Git hook these would point every Git command at this repository.
        for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            command.env_remove(name);
        }
        command
    }

    /// dissent with `--format json`, for a test that sets more before it runs.
    pub fn command(&self, arguments: &str) -> Command {
        self.program(DISSENT, &format!("{arguments} --format json"))
    }

    #[track_caller]
    pub fn dissent(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The exit code, the text report and standard error.
    pub fn dissent_text(&self, arguments: &str) -> (i32, String, String) {
        let output = self.program(DISSENT, arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    pub fn cargo(&self, arguments: &str) -> String {
        succeed(&mut self.program(env!("CARGO"), arguments))
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let identity = "-c user.name=Test -c user.email=test@example.org";
        let mut command = self.program("git", &format!("{identity} {arguments}"));
        succeed(command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1"))
    }

    /// Commits all that is here, and returns the commit's name.
    pub fn commit(&self) -> String {
        self.git("init --quiet");
        self.git("add --all");
        self.git("commit --quiet --allow-empty --message change");
        self.git("rev-parse HEAD").trim().to_owned()
    }

    /// An empty library in `folder`. `rest` goes under `[dependencies]` in its manifest.
    pub fn package(&self, folder: &str, name: &str, rest: &str) {
        let head = format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2024\"\n");
        self.write(format!("{folder}/Cargo.toml"), format!("{head}\n[dependencies]\n{rest}\n"));
        self.write(format!("{folder}/src/lib.rs"), "");
    }

    /// After `--emit-test`: whether the test passes on each side, the old one first.
    pub fn run_tests(&self, emitted: &Run) -> Vec<bool> {
        let passes = |manifest: &serde_json::Value| {
            let arguments =
                format!("test --target-dir target --manifest-path {}", manifest.as_str().unwrap());
            let output = self.program(env!("CARGO"), &arguments).output().unwrap();
            assert!(String::from_utf8_lossy(&output.stdout).contains("running 1 test"), "{output:?}");
            output.status.success()
        };
        emitted.json["test_manifests"].as_array().unwrap().iter().map(passes).collect()
    }

    /// Makes this folder a Cargo project with a lockfile.
    pub fn project(&self, dependencies: &str) {
        self.package(".", "app", dependencies);
        self.write(".gitignore", "dissent.out/\ntarget/\n");
        self.cargo("generate-lockfile");
    }

    /// A committed project with a crate `dep` of this source, in a folder of its own. `line` declares it.
    pub fn with_dependency(line: &str, source: &str) -> Self {
        let project = Folder::new();
        project.package("dep", "dep", "");
        project.write("dep/src/lib.rs", source);
        project.project(line);
        project.commit();
        project
    }

    /// A project whose working tree has harmless edits in `outer` and in `inner` beneath it, and a change in `apart`.
    pub fn with_three_changes() -> Self {
        let project = Folder::new();
        for (name, dependencies) in [("inner", ""), ("outer", "inner.path = '../inner'"), ("apart", "")] {
            project.package(name, name, dependencies);
        }
        let write = |[inner, outer, apart]: [&str; 3]| {
            project.write("inner/src/lib.rs", format!("pub fn f(n: u8) -> u8 {{ {inner} }}"));
            project.write("outer/src/lib.rs", format!("pub fn g(n: u8) -> u8 {{ {outer} }}"));
            project.write("apart/src/lib.rs", format!("pub fn halve(n: u8) -> u8 {{ {apart} }}"));
        };
        write(["n", "inner::f(n)", "n / 2"]);
        project.project("outer.path = 'outer'\napart.path = 'apart'");
        project.write("src/lib.rs", "pub use apart::halve;");
        project.commit();
        write(["n & n", "inner::f(n & n)", "n.div_ceil(2)"]);
        project
    }

    /// Brings the lockfile up to date, and audits the working tree against the last commit.
    #[track_caller]
    pub fn audit_edits(&self, arguments: &str) -> Run {
        self.cargo("update --workspace");
        self.dissent(&format!("audit --base HEAD {arguments}"))
    }
}

/// Every file under `folder`, in order. None if there is no such folder.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{command:?}\n{stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout
}
