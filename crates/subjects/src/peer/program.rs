//! The command that starts a peer's worker.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;
use crate::confine::{self, Access};

/// The variables by which runtimes, and the tools that choose among them, find their parts.
const PASSED_ON: [&str; 12] = [
    "PATH",
    "HOME",
    "LANG",
    "LD_LIBRARY_PATH",
    "JAVA_HOME",
    "CLASSPATH",
    "NODE_PATH",
    "PYTHONPATH",
    "VIRTUAL_ENV",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "GEM_PATH",
];

/// A worker that is ready to start.
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) words: Vec<String>,
    pub(crate) directory: PathBuf,
    pub(crate) is_confined: bool,
    /// As the worker gives it.
    pub version: String,
}

impl Program {
    /// Confined, it has no network, and can write only in `scratch`. It can read what the user can,
    /// as a runtime's parts may be anywhere.
    pub(crate) fn command(&self, scratch: &Path) -> Result<Command, Error> {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(&self.directory);
        if self.is_confined {
            command
                .env_clear()
                .envs(PASSED_ON.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
            command.env("TMPDIR", scratch).env("GOCACHE", scratch.join("go"));
            confine::build(
                &mut command,
                &Access { read: vec!["/".into()], write: vec![scratch.to_owned()], ..Access::default() },
            )?;
        }
        command.env("GOTOOLCHAIN", "local").env("CGO_ENABLED", "0");
        // Bytecode beside our worker would spoil its entry in the cache.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        Ok(command)
    }
}
