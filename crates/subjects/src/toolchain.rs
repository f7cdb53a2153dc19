//! Finds a compiler: the default one, or one that rustup has installed under a name.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::OLDEST_RUST;
use crate::processor::Processor;
use crate::{Error, process};

#[derive(Clone, Debug, Default)]
pub struct Toolchain {
    pub sysroot: PathBuf,
    /// As `rustc -V` prints it.
    pub version: String,
    pub host: String,
    /// What holds in an optimised build for the host, as `rustc --print cfg` has it.
    pub cfg: Vec<String>,
    /// A project's flags that bear on `cfg`.
    pub(crate) cfg_flags: Vec<String>,
    pub(crate) is_named: bool,
    pub(crate) is_offline: bool,
    /// Present if subjects are built for another processor.
    pub(crate) kit: Option<Kit>,
}

/// What building for another processor takes.
#[derive(Clone, Debug)]
pub(crate) struct Kit {
    pub processor: Processor,
    /// As [`Toolchain::cfg`].
    pub cfg: Vec<String>,
    /// For every crate that is linked in.
    pub flags: Vec<String>,
    /// On a bare processor, the crate that our own code knows as `std`.
    pub facade: Option<PathBuf>,
    pub linker: Option<PathBuf>,
    /// A confined build may read them.
    pub folders: Vec<PathBuf>,
    /// Stands for the libraries that we built.
    pub digest: String,
}

impl Toolchain {
    pub(crate) fn find(rustc: &Path, cfg_flags: &[String]) -> Result<Self, Error> {
        let ask = |arguments: &[&str]| match process::run(
            Command::new(rustc).args(arguments).args(cfg_flags).current_dir("/"),
        ) {
            Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            Ok(output) if !cfg_flags.is_empty() => Err(Error::BadFlags(output.stderr.trim().to_owned())),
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
            cfg_flags: cfg_flags.to_vec(),
            is_named: false,
            is_offline: false,
            kit: None,
        })
    }

    /// The compiler that `name` stands for. `self` is the default one, which does if it is that release.
    pub(crate) fn rustc_named(&self, name: &str) -> Result<PathBuf, Error> {
        if is_too_old(name) {
            return Err(Error::OldToolchain(name.to_owned()));
        }
        let release = self.release();
        let is_it = release == name
            || (release.rsplit_once('.').is_some_and(|(series, _)| series == name) && !release.contains('-'));
        match rustup(&["which", "rustc", "--toolchain"], name) {
            Some(path) => Ok(path.trim().into()),
            None if is_it || (name == "stable" && !release.contains('-')) => Ok(self.tool("rustc")),
            None => Err(Error::NoToolchain(name.to_owned())),
        }
    }

    /// What subjects are built for.
    pub(crate) fn target(&self) -> &str {
        self.kit.as_ref().map_or(&self.host, |kit| kit.processor.triple)
    }

    /// Such as `1.95.0` or `1.97.0-nightly`.
    pub fn release(&self) -> &str {
        self.version.split(' ').nth(1).unwrap_or_default()
    }

    /// A tool beside the compiler if it is there, which spares a confined build rustup's own files.
    pub(crate) fn tool(&self, name: &str) -> PathBuf {
        Some(self.sysroot.join("bin").join(name)).filter(|path| path.exists()).unwrap_or_else(|| name.into())
    }
}

/// Asks rustup for it. Whether that worked shows when it is next looked for.
pub fn install_toolchain(name: &str) {
    rustup(&["toolchain", "install", "--profile", "minimal", "--no-self-update"], name);
}

/// False for a name that is no version, such as `stable`.
pub(crate) fn is_too_old(release: &str) -> bool {
    let minor = |release: &str| release.strip_prefix("1.")?.split(['.', '-']).next()?.parse::<u32>().ok();
    minor(release).is_some_and(|own| Some(own) < minor(OLDEST_RUST))
}

/// `None` if it fails. rustup takes a path for a toolchain's name too, and would run what is there.
fn rustup(arguments: &[&str], name: &str) -> Option<String> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
    if !is_plain {
        return None;
    }
    let mut command = Command::new("rustup");
    command.args(arguments).arg(name).current_dir("/").env("RUSTUP_AUTO_INSTALL", "0");
    let output = process::run(&mut command).ok()?;
    tracing::debug!(?arguments, name, output.stderr, "ran rustup");
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_release_is_too_old_by_its_number_alone() {
        for old in ["1.84.1", "1.9", "1.60-x86_64-unknown-linux-gnu", "1.84.0-nightly"] {
            assert!(is_too_old(old), "{old}");
        }
        for other in ["1.85", "1.85.0", "1.100.0", "stable", "nightly-2020-01-01"] {
            assert!(!is_too_old(other), "{other}");
        }
    }

    #[test]
    fn a_path_is_no_name_of_a_toolchain() {
        let default = Toolchain::find("rustc".as_ref(), &[]).unwrap();
        let named = default.rustc_named(default.sysroot.to_str().unwrap());
        assert!(matches!(named, Err(Error::NoToolchain(_))), "{named:?}");
        assert!(default.rustc_named(default.release()).is_ok());
    }
}
