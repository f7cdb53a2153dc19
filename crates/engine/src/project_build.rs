//! How the user's project is built for release, as its files say. Nothing that they name is run.

use std::path::Path;

use anyhow::{Context, Result};
use dissent_results::{Fault, Note, Report, SizeLevel, Skip, Step, Unit};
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
    /// Those of its other profiles that inherit from `release`.
    pub size_levels: Vec<SizeLevel>,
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
        let profiles: Vec<&Value> = manifest.get("profile").into_iter().chain(config.profiles()).collect();
        for release in profiles.iter().filter_map(|profiles| profiles.get("release")) {
            compilation.add_profile(release);
        }
        compilation.add_profile_variables();
        let (sources, size_levels) = (config.sources(), size_levels(&profiles));
        Ok(ProjectBuild { sources, compilation, size_levels, left_out: flags.left_out, obstacle })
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

/// `layers` are `[profile]` tables, of which a later one wins.
fn size_levels(layers: &[&Value]) -> Vec<SizeLevel> {
    let profiles: Vec<(&String, &Value)> =
        layers.iter().filter_map(|layer| layer.as_table()).flatten().collect();
    let parent =
        |name: &&str| layers.iter().rev().find_map(|layer| layer.get(*name)?.get("inherits")?.as_str());
    let mut levels = Vec::new();
    for (name, profile) in &profiles {
        // The limit ends a circle of profiles.
        let mut ancestors = std::iter::successors(parent(&name.as_str()), parent).take(profiles.len());
        if ancestors.any(|ancestor| ancestor == "release") {
            let overrides =
                profile.get("package").and_then(Value::as_table).into_iter().flat_map(Table::values);
            let values =
                overrides.chain([*profile]).filter_map(|settings| settings.get("opt-level")?.as_str());
            levels.extend(values.filter_map(SizeLevel::named));
        }
    }
    levels.sort();
    levels.dedup();
    levels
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_profiles_that_descend_from_release_are_shipped() {
        let table: [(&str, &[SizeLevel]); 5] = [
            ("small = { inherits = 'release', opt-level = 'z' }", &[SizeLevel::Z]),
            ("a.inherits = 'release'\nb = { inherits = 'a', package.'*'.opt-level = 's' }", &[SizeLevel::S]),
            ("dev.opt-level = 'z'\nquick = { inherits = 'dev', opt-level = 's' }", &[]),
            ("fast = { inherits = 'release', opt-level = 2 }", &[]),
            ("a = { inherits = 'b', opt-level = 'z' }\nb.inherits = 'a'", &[]),
        ];
        for (profiles, expected) in table {
            assert_eq!(size_levels(&[&profiles.parse::<Table>().unwrap().into()]), expected, "{profiles}");
        }
    }
}
