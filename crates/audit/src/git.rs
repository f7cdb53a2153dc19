//! The project's repository: what changed since a revision, and that revision's files.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use dissent_subjects::{Cache, process};

/// Cargo looks for a workspace no higher than a folder of this name, and the cache may lie inside one.
const TREES: &str = "trees/target/package";

const EDITED_TREES: &str = "edited-trees/target/package";

#[derive(Clone)]
pub struct Repository {
    pub top: PathBuf,
    pub commit: String,
}

impl Repository {
    pub fn open(folder: &Path, revision: &str) -> Result<Self> {
        let top = git(folder, None, &["rev-parse", "--show-toplevel"])
            .context("--base needs Git, and a project in a repository")?;
        let commit = git(
            folder,
            None,
            &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")],
        );
        let commit = commit.with_context(|| {
            format!(
                "there is no revision `{revision}`; check its name, and in a shallow clone fetch it first"
            )
        })?;
        Ok(Repository {
            top: path(top.trim_ascii_end()).canonicalize()?,
            commit: String::from_utf8_lossy(commit.trim_ascii()).into_owned(),
        })
    }

    /// The commit at which the branch that is checked out left this one. `None` if the history doesn't show it.
    pub fn merge_base(&self) -> Option<Repository> {
        let commit = git(&self.top, None, &["merge-base", &self.commit, "HEAD"]).ok()?;
        Some(Repository {
            top: self.top.clone(),
            commit: String::from_utf8_lossy(commit.trim_ascii()).into_owned(),
        })
    }

    /// Whether the working tree has committed or staged any file in this folder.
    pub fn tracks_any_in(&self, folder: &Path) -> Result<bool> {
        let Ok(name) = folder.strip_prefix(&self.top) else { return Ok(false) };
        Ok(!git(&self.top, None, &["ls-files", "--", &format!(":(literal){}", name.display())])?.is_empty())
    }

    /// Whether the revision has this file of the working tree.
    pub fn has(&self, file: &Path) -> Result<bool> {
        let name = file.strip_prefix(&self.top)?.to_string_lossy();
        Ok(!git(&self.top, None, &["ls-tree", &self.commit, "--", &name])?.is_empty())
    }

    /// The files that differ between the revision and the working tree, new ones included.
    pub fn changed_files(&self) -> Result<Vec<PathBuf>> {
        let tracked = git(
            &self.top,
            None,
            &["diff", "--name-only", "--no-renames", "--no-ext-diff", "-z", &self.commit, "--"],
        )?;
        let untracked = git(&self.top, None, &["ls-files", "--others", "--exclude-standard", "-z"])?;
        let names = [tracked, untracked].concat();
        Ok(names
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty())
            .map(|name| self.top.join(path(name)))
            .collect())
    }

    /// The revision's files, in the cache. Returns the folder that stands for `top`.
    ///
    /// It is as deep in its entry as `top` is in the file system, with a link to each neighbour of `top`
    /// that a manifest names, so that a dependency at `../sibling` is still found.
    pub fn export(&self, cache: &Cache) -> Result<PathBuf> {
        self.export_to(cache, TREES)
    }

    /// Another copy, whose lockfile may be rewritten.
    pub fn export_to_edit(&self, cache: &Cache) -> Result<PathBuf> {
        self.export_to(cache, EDITED_TREES)
    }

    fn export_to(&self, cache: &Cache, kind: &str) -> Result<PathBuf> {
        let key = xxhash_rust::xxh3::xxh3_64(self.top.as_os_str().as_bytes());
        let (entry, inside) =
            (cache.path(kind, &format!("{}-{key:016x}", self.commit)), self.top.strip_prefix("/")?);
        if !entry.is_dir() {
            let scratch = cache.scratch()?;
            let staged = scratch.path().join("entry");
            check_out(&self.top, &self.commit, &staged.join(inside), &scratch.path().join("index"))?;
            cache.publish(&staged, &entry)?;
        }
        Cache::note_use(&entry);
        // `git grep` fails when it finds nothing.
        let arguments =
            ["grep", "-h", "--fixed-strings", "../", &self.commit, "--", "*Cargo.toml", "*.cargo/config*"];
        let mentions =
            String::from_utf8_lossy(&git(&self.top, None, &arguments).unwrap_or_default()).into_owned();
        let named: Vec<&str> =
            mentions.split("../").skip(1).filter_map(|rest| rest.split(['/', '"', '\'']).next()).collect();
        for folder in self.top.ancestors().skip(1) {
            let neighbours =
                named.iter().filter(|name| !["", ".", ".."].contains(name)).map(|name| folder.join(name));
            for neighbour in neighbours.filter(|neighbour| neighbour.is_dir()) {
                // It fails where there is a link already, or the export itself.
                let _ = std::os::unix::fs::symlink(&neighbour, entry.join(neighbour.strip_prefix("/")?));
            }
        }
        Ok(entry.join(inside))
    }
}

/// A private index keeps the user's own untouched. `git archive` would leave out what is marked `export-ignore`.
fn check_out(repository: &Path, commit: &str, into: &Path, index: &Path) -> Result<()> {
    let _ = std::fs::remove_file(index);
    git(repository, Some(index), &["read-tree", commit])?;
    let listing = git(repository, Some(index), &["ls-files", "--stage", "-z"])?;
    std::fs::create_dir_all(into)?;
    git(repository, Some(index), &["checkout-index", "--all", &format!("--prefix={}/", into.display())])?;
    // A submodule is listed as `160000 COMMIT STAGE<tab>PATH`.
    for entry in listing.split(|&byte| byte == 0).filter_map(|entry| entry.strip_prefix(b"160000 ")) {
        let entry = String::from_utf8_lossy(entry);
        let Some(((commit, _), name)) =
            entry.split_once(' ').zip(entry.split_once('\t').map(|(_, name)| name))
        else {
            continue;
        };
        if repository.join(name).join(".git").exists() {
            check_out(&repository.join(name), commit, &into.join(name), index)
                .with_context(|| format!("the submodule {name}; fetch its history"))?;
        }
    }
    Ok(())
}

fn git(folder: &Path, index: Option<&Path>, arguments: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    command
        .current_dir(folder)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    let output = process::run(command.args(["-c", "core.splitIndex=false"]).args(arguments))?;
    ensure!(output.status.success(), "{}", output.stderr.trim());
    Ok(output.stdout)
}

fn path(bytes: &[u8]) -> &Path {
    OsStr::from_bytes(bytes).as_ref()
}
