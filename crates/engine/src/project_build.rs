//! How the user's project is built for release, as its files say. Nothing that they name is run.

use std::path::Path;

use anyhow::{Context, Result};
use dissent_results::{Fault, Note, Report, Skip, Step, Unit};
use dissent_subjects::{CargoConfig, Compilation, Error, install_toolchain, rustflags};
use toml::{Table, Value};

use crate::files;
use crate::session::Session;

const LIMIT_MIB: u64 = 64;

#[derive(Clone)]
pub struct ProjectBuild {
    /// The part of Cargo's configuration that says where sources are.
    pub sources: Table,
    pub compilation: Compilation,
    /// Flags that may shape the code, and that no build of ours gets.
    pub left_out: Vec<String>,
    /// Why the project's toolchain can't be used, if it can't. `compilation` then has the default one.
    pub obstacle: Option<String>,
}

enum Pin {
    Name(String),
    Path,
}

impl ProjectBuild {
    /// `folders` are the project's root and those above it.
    pub fn read(session: &Session, folders: &[&Path]) -> Result<Self> {
        let config = CargoConfig::read(folders.iter().copied())?;
        let mut compilation = Compilation::default();
        let pin = match &session.project.toolchain {
            Some(name) => Some(Pin::Name(name.clone())),
            None => pinned(folders)?,
        };
        let obstacle = match pin {
            None => None,
            Some(Pin::Path) => Some(
                "the project names its toolchain by a path, which is never run. Name one with --toolchain"
                    .to_owned(),
            ),
            Some(Pin::Name(name)) => take_toolchain(session, name, &mut compilation)?,
        };

        let toolchain = session.workshop.toolchain_for(&compilation)?;
        let flags = rustflags::sort(&config.rustflags(&toolchain.host, &toolchain.cfg));
        compilation.rustflags = flags.used;
        let manifest = read_toml(&folders[0].join("Cargo.toml"))?;
        let own = manifest.get("profile").and_then(|profiles| profiles.get("release"));
        own.into_iter().chain(config.release_profiles()).for_each(|profile| compilation.add_profile(profile));
        compilation.add_profile_variables();
        Ok(ProjectBuild { sources: config.sources(), compilation, left_out: flags.left_out, obstacle })
    }

    /// Says what the build is, and what of it isn't followed.
    pub fn account(&self, session: &Session, report: &mut Report) -> Result<()> {
        if let Some(message) = self.obstacle.clone() {
            report.ledger.fail(&Unit::new(Step::Toolchain), Fault::OtherToolchain { message });
        }
        if !self.left_out.is_empty() {
            report.ledger.skip(&flags_unit(), Skip::FlagsLeftOut { flags: self.left_out.clone() });
        }
        if !self.compilation.is_default() {
            let compiler = format!("Rust {}", session.workshop.toolchain_for(&self.compilation)?.release());
            report.note(Note::BuiltWith { compiler, flags: self.compilation.common_flags() });
        }
        Ok(())
    }
}

pub fn flags_unit() -> Unit {
    Unit::new(Step::Toolchain).part("all of its flags")
}

/// Returns why it can't be used, if it can't. One that the user has named must be.
fn take_toolchain(session: &Session, name: String, compilation: &mut Compilation) -> Result<Option<String>> {
    let wanted = Compilation::with_toolchain(&name);
    let mut found = session.workshop.toolchain_for(&wanted);
    if matches!(found, Err(Error::NoToolchain(_))) && session.project.installs_toolchain {
        install_toolchain(&name);
        found = session.workshop.toolchain_for(&wanted);
    }
    match found {
        Ok(_) => *compilation = wanted,
        Err(error @ (Error::NoToolchain(_) | Error::OldToolchain(_)))
            if session.project.toolchain.is_none() =>
        {
            return Ok(Some(error.to_string()));
        }
        Err(error) => return Err(error.into()),
    }
    Ok(None)
}

/// https://rust-lang.github.io/rustup/overrides.html#the-toolchain-file
fn pinned(folders: &[&Path]) -> Result<Option<Pin>> {
    let mut files =
        folders.iter().flat_map(|folder| ["rust-toolchain", "rust-toolchain.toml"].map(|it| folder.join(it)));
    let Some(file) = files.find(|file| file.is_file()) else { return Ok(None) };
    let text = files::read_text(&file, LIMIT_MIB)?;
    if file.extension().is_none() && text.trim().lines().count() == 1 && !text.contains('=') {
        return Ok(Some(Pin::Name(text.trim().to_owned())));
    }
    let Some(toolchain) = read_toml(&file)?.remove("toolchain") else { return Ok(None) };
    let name = toolchain.get("channel").and_then(Value::as_str).map(|name| Pin::Name(name.to_owned()));
    Ok(toolchain.get("path").map(|_| Pin::Path).or(name))
}

pub(crate) fn read_toml(file: &Path) -> Result<Table> {
    files::parse_toml(&files::read_text(file, LIMIT_MIB)?)
        .with_context(|| format!("can't use {}", file.display()))
}
