//! Private clones of the projects that `PROJECTS` names.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub fn projects() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PROJECTS").expect("PROJECTS names some clones")).collect()
}

pub fn list<'a>(report: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> {
    report[field].as_array().into_iter().flatten()
}

pub struct Checkout(tempfile::TempDir);

impl Checkout {
    pub fn of(project: &Path) -> Self {
        // Inside this workspace, Cargo would take the project for a part of it.
        let clone = Checkout(tempfile::tempdir().expect("there is a temporary folder"));
        clone.git(&["clone", "--quiet", &project.to_string_lossy(), "."]);
        clone
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn lockfile_commits(&self) -> Vec<String> {
        self.git(&["log", "--no-merges", "--format=%H", "--", "Cargo.lock"])
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let output = Command::new("git").current_dir(self.path()).args(arguments).output().expect("Git runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}
