//! The one doorway to Cargo.
//!
//! Cargo takes its configuration, and rustup its toolchain, from the working folder, and either can
//! name a program to run. So Cargo always runs from `/`, and gets only the settings that we pass on.

use std::path::{Path, PathBuf};
use std::process::Command;

use toml::{Table, Value};

use crate::{Error, process};

#[derive(Clone)]
pub struct Toolchain {
    pub sysroot: PathBuf,
    /// As `rustc -V` prints it.
    pub version: String,
    pub host: String,
    /// What holds in an optimised build for the host, as `rustc --print cfg` has it.
    pub cfg: Vec<String>,
}

impl Toolchain {
    pub fn find() -> Result<Self, Error> {
        let ask =
            |arguments: &[&str]| match process::run(Command::new("rustc").args(arguments).current_dir("/")) {
                Ok(output) if output.status.success() => {
                    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
                }
                Ok(output) => Err(Error::NoCompiler(output.stderr.trim().to_owned())),
                Err(Error::Interrupted) => Err(Error::Interrupted),
                Err(error) => Err(Error::NoCompiler(error.to_string())),
            };
        let about = ask(&["-vV"])?;
        let host = about.lines().find_map(|line| line.strip_prefix("host: "));
        let printed = ask(&["-Copt-level=3", "--print", "sysroot", "--print", "cfg"])?;
        let mut printed = printed.lines();
        Ok(Toolchain {
            host: host.ok_or_else(|| Error::NoCompiler("`rustc -vV` names no host".to_owned()))?.to_owned(),
            version: about.lines().next().unwrap_or_default().to_owned(),
            sysroot: printed.next().unwrap_or_default().into(),
            cfg: printed.map(str::to_owned).collect(),
        })
    }

    /// A tool beside the compiler if it is there, which spares a confined build rustup's own files.
    pub fn tool(&self, name: &str) -> PathBuf {
        Some(self.sysroot.join("bin").join(name)).filter(|path| path.exists()).unwrap_or_else(|| name.into())
    }

    fn cargo(&self, subcommand: &str, manifest: &Path) -> Command {
        let mut command = Command::new(self.tool("cargo"));
        command.current_dir("/").env("RUSTC", self.tool("rustc"));
        command.args([subcommand, "--color", "never", "--manifest-path"]).arg(manifest);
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
    pub fn describe(&self, manifest: &Path, settings: &str, cfg: &[String]) -> Result<String, Error> {
        let mut command = self.cargo("metadata", manifest);
        command.args(["--locked", "--format-version", "1", "--filter-platform", &self.host]);
        Self::run(set_cfg(&mut command, cfg), settings)
    }

    /// The graph of what a release build would compile and run. None of it is.
    pub fn plan_build(
        &self,
        manifest: &Path,
        settings: &str,
        cfg: &[String],
        arguments: &[&str],
    ) -> Result<String, Error> {
        let mut command = self.cargo("build", manifest);
        // Naming the target tells what is linked in from what serves build scripts and macros.
        command
            .args(["--locked", "--release", "--ignore-rust-version", "--target", &self.host])
            .args(arguments);
        // Cargo keeps this graph behind its gate for unstable options. The variable
        // opens the gate for this command alone, and never reaches the compiler in a build.
        command.args(["--unit-graph", "-Zunstable-options"]).env("RUSTC_BOOTSTRAP", "1");
        Self::run(set_cfg(&mut command, cfg), settings)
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

/// It takes the place of any flags that the user has set.
fn set_cfg<'a>(command: &'a mut Command, cfg: &[String]) -> &'a mut Command {
    let flags: Vec<String> = cfg.iter().map(|cfg| format!("--cfg={cfg}")).collect();
    command.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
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

/// Of the Cargo configuration that applies in `folder`, up to and including `top`, the part that only
/// says where sources are. Wrappers, runners, linkers and credential helpers are all left behind.
pub fn source_settings(folder: &Path, top: &Path) -> Result<Table, Error> {
    let mut settings = Table::new();
    let cargo_home = home::cargo_home().ok();
    for folder in folder.ancestors().take_while(|folder| folder.starts_with(top)) {
        let files = ["config", "config.toml"].map(|name| folder.join(".cargo").join(name));
        let Some(file) = files.iter().find(|file| file.is_file() && file.parent() != cargo_home.as_deref())
        else {
            continue;
        };
        let text = std::fs::read_to_string(file).map_err(Error::at(file))?;
        let config: Table =
            toml::from_str(&text).map_err(|cause| Error::at(file)(std::io::Error::other(cause)))?;
        for section in ["source", "registries", "patch"] {
            for (name, entry) in config.get(section).and_then(Value::as_table).into_iter().flatten() {
                let mut entry = entry.clone();
                if let (Some(registry), "registries") = (entry.as_table_mut(), section) {
                    registry.retain(|key, _| key == "index");
                }
                make_absolute(&mut entry, folder);
                // The nearest file wins, as in Cargo.
                if let Value::Table(section) = settings.entry(section).or_insert(Table::new().into()) {
                    section.entry(name).or_insert(entry);
                }
            }
        }
    }
    Ok(settings)
}

/// Roots every path in a part of a manifest or a configuration at `folder`.
pub fn make_absolute(value: &mut Value, folder: &Path) {
    for (key, value) in value.as_table_mut().into_iter().flatten() {
        match value {
            Value::String(path) if ["path", "directory", "local-registry"].contains(&key.as_str()) => {
                *path = folder.join(&*path).to_string_lossy().into_owned();
            }
            other => make_absolute(other, folder),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whereabouts_of_sources_are_passed_on() {
        let folder = tempfile::tempdir().unwrap();
        let config = "[build]\nrustc-wrapper = 'x'\n[source.v]\ndirectory = 'vendor'\n[registries.r]\nindex = 'i'\ncredential-provider = 'x'\n";
        crate::project::write(&folder.path().join(".cargo/config.toml"), config).unwrap();
        let vendor = folder.path().join("vendor").display().to_string();
        let expected = toml::toml! { [source.v] directory = vendor [registries.r] index = "i" };
        assert_eq!(source_settings(&folder.path().join("member"), folder.path()).unwrap(), expected);
    }
}
