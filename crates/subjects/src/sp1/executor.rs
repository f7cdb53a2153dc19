//! SP1's executor, as a program of its own. It has 180 crates, so it is built only when it is first needed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::cache::key_of;
use crate::confine::{self, Access};
use crate::error::Error;
use crate::project::Project;
use crate::sealed::Sealed;
use crate::sp1_target::LOCKFILE;
use crate::workshop::Workshop;
use crate::{cargo, lockfile, process};

const KIND: &str = "tools";
const PROGRAM: &str = "dissent-sp1-executor";
const MANIFEST: &str = include_str!("../../sp1-executor/Cargo.toml");
const SOURCE: &str = include_str!("../../sp1-executor/src/main.rs");

pub struct Executor<'a> {
    workshop: &'a Workshop,
    program: PathBuf,
}

/// What the program prints. Its source explains the fields.
#[derive(Deserialize)]
pub(super) struct Run {
    #[serde(with = "hex")]
    pub output: Vec<u8>,
    pub marks: Vec<Mark>,
    pub end: End,
}

#[derive(Deserialize)]
pub(super) struct Mark {
    pub cycles: u64,
    pub precompiles: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum End {
    Halted,
    OutOfCycles,
    /// Untrusted text.
    Failed(String),
}

impl<'a> Executor<'a> {
    /// Finds it in the cache, or calls `announce` and builds it.
    pub fn obtain(
        workshop: &'a Workshop,
        source_settings: &str,
        announce: impl FnOnce(),
    ) -> Result<Self, Error> {
        workshop.screen(&lockfile::read(LOCKFILE)?)?;
        let key = key_of(&(MANIFEST, SOURCE, LOCKFILE, &workshop.toolchain.host));
        let make = |files: &Path| {
            announce();
            let scratch = workshop.cache.scratch()?;
            let sources = [("Cargo.toml", MANIFEST), ("src/main.rs", SOURCE)];
            let project = Project(sources.map(|(path, text)| (path.to_owned(), text.to_owned())).into());
            project.write(scratch.path(), LOCKFILE)?;
            let built = workshop.toolchain.build_tool(scratch.path(), source_settings)?;
            fs::copy(&built, files.join(PROGRAM)).map(drop).map_err(Error::at(&built))
        };
        let entry = Sealed::obtain(&workshop.cache, KIND, &key, "", make);
        let entry = entry.map_err(|error| workshop.cache.explain(error))?;
        Ok(Executor { workshop, program: entry.files.join(PROGRAM) })
    }

    /// Runs a guest to its end. Confined, the executor can read only the guest and its input.
    pub(super) fn run(
        &self,
        guest: &Path,
        input: &[u8],
        most_cycles: u64,
        is_confined: bool,
    ) -> Result<Run, Error> {
        let scratch = self.workshop.cache.scratch()?;
        let input_file = scratch.path().join("input");
        fs::write(&input_file, input).map_err(Error::at(&input_file))?;
        let mut command = Command::new(&self.program);
        command.arg(guest).arg(&input_file).arg(most_cycles.to_string());
        // A guest can compute hints off the clock, and those have a limit of their own.
        command.current_dir("/").env_clear().env("UNCONSTRAINED_CYCLE_LIMIT", most_cycles.to_string());
        if is_confined {
            let read = vec![self.program.clone(), guest.to_owned(), input_file];
            confine::build(&mut command, &Access { read, ..Access::default() })?;
        }
        let output = process::run(&mut command)?;
        // The executor itself panics at some of a guest's mistakes, and then prints nothing.
        let printed = serde_json::from_slice(&output.stdout).ok().filter(|_| output.status.success());
        let silent =
            || Run { output: Vec::new(), marks: Vec::new(), end: End::Failed(output.status.to_string()) };
        let mut run: Run = printed.unwrap_or_else(silent);
        if let End::Failed(why) = &mut run.end
            && !output.stderr.trim().is_empty()
        {
            *why = format!("{why}\n{}", cargo::excerpt(output.stderr.trim()));
        }
        Ok(run)
    }
}
