//! The one doorway to Cargo.
//!
//! Cargo takes its configuration, and rustup its toolchain, from the working folder, and either can
//! name a program to run. So Cargo always runs from `/`, and gets only the settings that we pass on.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::toolchain::Toolchain;
use crate::{Error, process};

impl Toolchain {
    pub(crate) fn cargo(&self, subcommand: &str, manifest: &Path) -> Command {
        let mut command = Command::new(self.tool("cargo"));
        command.current_dir("/").env("RUSTC", self.tool("rustc"));
        command.args([subcommand, "--color", "never", "--manifest-path"]).arg(manifest);
        command.args(self.is_offline.then_some("--offline"));
        if self.is_named {
            // What an adapter adds to a project's crates must suit the project's compiler.
            command.env("CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS", "fallback");
        }
        command
    }

    /// Runs a Cargo command that may use the network and compiles nothing. Returns its output.
    pub fn fetch(
        &self,
        subcommand: &str,
        manifest: &Path,
        settings: &str,
        arguments: &[&str],
    ) -> Result<String, Error> {
        Self::run(self.cargo(subcommand, manifest).args(arguments), settings)
    }

    /// `cargo metadata`, for the host with `cfg` set.
    pub fn describe(
        &self,
        manifest: &Path,
        settings: &str,
        cfg: &[String],
        arguments: &[String],
    ) -> Result<String, Error> {
        let mut command = self.cargo("metadata", manifest);
        command.args(["--locked", "--format-version", "1", "--filter-platform", &self.host]).args(arguments);
        if self.kit.is_some() {
            command.args(["--filter-platform", self.target()]);
        }
        Self::run(self.set_cfg(&mut command, cfg), settings)
    }

    /// The graph of what a release build would compile and run. None of it is.
    pub fn plan_build(
        &self,
        manifest: &Path,
        settings: &str,
        cfg: &[String],
        arguments: &[String],
    ) -> Result<String, Error> {
        let mut command = self.cargo("build", manifest);
        // Naming the target tells what is linked in from what serves build scripts and macros.
        command
            .args(["--locked", "--release", "--ignore-rust-version", "--target", self.target()])
            .args(arguments);
        // Cargo keeps this graph behind its gate for unstable options. The variable
        // opens the gate for this command alone, and never reaches the compiler in a build.
        command.args(["--unit-graph", "-Zunstable-options"]).env("RUSTC_BOOTSTRAP", "1");
        Self::run(self.set_cfg(&mut command, cfg), settings)
    }

    /// Builds the program in this folder, all of whose crates we pin, and returns its path.
    pub(crate) fn build_tool(&self, folder: &Path, settings: &str) -> Result<PathBuf, Error> {
        let mut command = self.cargo("build", &folder.join("Cargo.toml"));
        command.args(["--locked", "--release", "--message-format=json-render-diagnostics"]);
        command.arg("--target-dir").arg(folder.join("target")).env_remove("CARGO_BUILD_TARGET");
        let messages = Self::run(self.set_cfg(&mut command, &[]), settings).map_err(|error| match error {
            Error::Resolve(output) => Error::Tool(output),
            other => other,
        })?;
        let executable = |line: &str| {
            let message: serde_json::Value = serde_json::from_str(line).ok()?;
            message["executable"].as_str().map(PathBuf::from)
        };
        messages
            .lines()
            .find_map(executable)
            .ok_or_else(|| Error::Tool("    Cargo made no program".to_owned()))
    }

    /// It takes the place of any flags that the user has set.
    fn set_cfg<'a>(&self, command: &'a mut Command, cfg: &[String]) -> &'a mut Command {
        let mut flags = self.cfg_flags.clone();
        flags.extend(cfg.iter().map(|cfg| format!("--cfg={cfg}")));
        command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
    }

    fn run(command: &mut Command, settings: &str) -> Result<String, Error> {
        tracing::debug!(arguments = ?command.get_args().collect::<Vec<_>>(), "running Cargo");
        let mut file =
            tempfile::Builder::new().suffix(".toml").tempfile().map_err(Error::at(&std::env::temp_dir()))?;
        std::io::Write::write_all(&mut file, settings.as_bytes()).map_err(Error::at(file.path()))?;
        // Cargo still asks the compiler about the target, and a wrapper must not come between.
        command
            .env("RUSTC_WRAPPER", "")
            .env("RUSTC_WORKSPACE_WRAPPER", "")
            .env("CARGO_CACHE_RUSTC_INFO", "0");
        let output = process::run(command.arg("--config").arg(file.path()))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let text = excerpt(&output.stderr);
        // Only Cargo has run, so its word holds.
        if ["No space left on device", "Disk quota exceeded"].iter().any(|sign| output.stderr.contains(sign))
        {
            return Err(Error::DiskFull(text));
        }
        let signs = [
            "spurious network error",
            "failed to download",
            "download of ",
            "network failure",
            "--offline",
            "offline mode",
        ];
        Err(if signs.iter().any(|sign| output.stderr.contains(sign)) {
            Error::Network(text)
        } else {
            Error::Resolve(text)
        })
    }
}

/// The part of Cargo's output from its first error on, indented.
pub fn excerpt(stderr: &str) -> String {
    const MOST_LINES: usize = 40;
    let start = stderr.lines().position(|line| line.starts_with("error")).unwrap_or(0);
    let lines = stderr.lines().skip(start).take(MOST_LINES);
    lines
        .map(|line| format!("    {}", line.chars().take(300).collect::<String>()))
        .collect::<Vec<_>>()
        .join("\n")
}
