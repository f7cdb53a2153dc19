//! Cargo's configuration files, read and never obeyed.
//!
//! https://doc.rust-lang.org/cargo/reference/config.html

use std::io;
use std::path::{Path, PathBuf};

use cargo_metadata::cargo_platform::{Cfg, Platform};
use toml::{Table, Value};

use crate::error::Error;

/// Files that one may include, at any depth.
const MOST_INCLUDED: usize = 64;
/// The credential providers that are a part of Cargo, and start no program.
const BUILT_IN_PROVIDERS: [&str; 4] =
    ["cargo:token", "cargo:libsecret", "cargo:macos-keychain", "cargo:wincred"];

/// The files that apply in some folder. An earlier one wins.
#[derive(Default)]
pub struct CargoConfig(Vec<Layer>);

struct Layer {
    table: Table,
    /// Its paths start from here.
    base: PathBuf,
    /// Cargo reads this one wherever it runs.
    is_in_cargo_home: bool,
}

impl CargoConfig {
    /// `folders` are a project's and those above it, the nearest first.
    pub fn read<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Result<Self, Error> {
        let (mut config, cargo_home) = (CargoConfig::default(), home::cargo_home().ok());
        let own = folders.into_iter().map(|folder| folder.join(".cargo"));
        for folder in own.filter(|folder| Some(folder) != cargo_home.as_ref()).chain(cargo_home.clone()) {
            let files = ["config", "config.toml"].map(|name| folder.join(name));
            if let Some(file) = files.iter().find(|file| file.is_file()) {
                config.add(file, Some(&folder) == cargo_home.as_ref(), &mut 0)?;
            }
        }
        Ok(config)
    }

    /// A file wins over those that it includes, and a later of those over an earlier.
    fn add(&mut self, file: &Path, is_in_cargo_home: bool, included: &mut usize) -> Result<(), Error> {
        let invalid = |cause: String| Error::at(file)(io::Error::other(cause));
        let text = std::fs::read_to_string(file).map_err(Error::at(file))?;
        let mut table: Table = toml::from_str(&text).map_err(|cause| invalid(cause.to_string()))?;
        let includes = match table.remove("include") {
            Some(Value::Array(list)) => list,
            one => Vec::from_iter(one),
        };
        let folder = file.parent().unwrap_or(file);
        self.0.push(Layer { table, base: folder.parent().unwrap_or(folder).to_owned(), is_in_cargo_home });
        for entry in includes.iter().rev() {
            let path = entry.get("path").unwrap_or(entry).as_str().filter(|path| path.ends_with(".toml"));
            let path =
                folder.join(path.ok_or_else(|| invalid("`include` must name .toml files".to_owned()))?);
            *included += 1;
            if *included > MOST_INCLUDED {
                return Err(invalid(format!("it includes itself, or more than {MOST_INCLUDED} files")));
            }
            if path.exists() || entry.get("optional") != Some(&true.into()) {
                self.add(&path, is_in_cargo_home, included)?;
            }
        }
        Ok(())
    }

    /// The part that only says where sources are, and how to sign in to them. Wrappers, runners, linkers and
    /// credential helpers are all left behind.
    pub fn sources(&self) -> Table {
        let mut settings = Table::new();
        for Layer { table, base, .. } in self.0.iter().filter(|layer| !layer.is_in_cargo_home) {
            for section in ["source", "registries", "patch", "registry"] {
                for (name, entry) in table.get(section).and_then(Value::as_table).into_iter().flatten() {
                    let Some(mut entry) = harmless(section, name, entry) else { continue };
                    make_absolute(&mut entry, base);
                    if let Value::Table(section) = settings.entry(section).or_insert(Table::new().into()) {
                        fill(section, name, entry);
                    }
                }
            }
        }
        settings
    }

    /// The flags that Cargo would give the compiler, from the first of their four sources that is there.
    pub fn rustflags(&self, host: &str, cfg: &[String]) -> Vec<String> {
        if let Ok(flags) = std::env::var("CARGO_ENCODED_RUSTFLAGS") {
            return flags.split('\x1f').filter(|flag| !flag.is_empty()).map(str::to_owned).collect();
        }
        let variable = |name: &str| std::env::var(name).ok().map(Value::from);
        if let Some(flags) = variable("RUSTFLAGS") {
            return words(&flags);
        }
        let cfg: Vec<Cfg> = cfg.iter().filter_map(|cfg| cfg.parse().ok()).collect();
        let (mut of_target, mut of_build) = (Vec::new(), Vec::new());
        for Layer { table, .. } in self.0.iter().rev() {
            for (name, entry) in table.get("target").and_then(Value::as_table).into_iter().flatten() {
                if name.parse::<Platform>().is_ok_and(|platform| platform.matches(host, &cfg)) {
                    of_target.extend(entry.get("rustflags").into_iter().flat_map(words));
                }
            }
            of_build.extend(
                table.get("build").and_then(|build| build.get("rustflags")).into_iter().flat_map(words),
            );
        }
        let name = format!("CARGO_TARGET_{}_RUSTFLAGS", host.to_uppercase().replace('-', "_"));
        of_target.extend(variable(&name).iter().flat_map(words));
        of_build.extend(variable("CARGO_BUILD_RUSTFLAGS").iter().flat_map(words));
        if of_target.is_empty() { of_build } else { of_target }
    }

    /// Each `[profile]` table. A later one wins.
    pub fn profiles(&self) -> impl Iterator<Item = &Value> {
        self.0.iter().rev().filter_map(|layer| layer.table.get("profile"))
    }
}

/// What may be passed on of one key of a section.
fn harmless(section: &str, name: &str, entry: &Value) -> Option<Value> {
    let is_built_in =
        |provider: &Value| matches!(&words(provider)[..], [only] if BUILT_IN_PROVIDERS.contains(&&**only));
    let mut entry = entry.clone();
    match (section, &mut entry) {
        ("registries", Value::Table(registry)) => registry.retain(|key, value| match key {
            "credential-provider" => is_built_in(value),
            _ => key == "index" || key == "token",
        }),
        ("registry", Value::Array(providers)) if name == "global-credential-providers" => {
            providers.retain(is_built_in)
        }
        ("registry" | "registries", _) => return None,
        _ => {}
    }
    Some(entry)
}

/// As in Cargo, a table takes from a farther file the keys that it lacks.
fn fill(table: &mut Table, key: &str, value: Value) {
    match (table.get_mut(key), value) {
        (Some(Value::Table(held)), Value::Table(more)) => {
            for (key, value) in more {
                held.entry(key).or_insert(value);
            }
        }
        (None, value) => drop(table.insert(key.to_owned(), value)),
        _ => {}
    }
}

/// A list, or a string that is split at its spaces.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Array(list) => list.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        other => other.as_str().unwrap_or_default().split_whitespace().map(str::to_owned).collect(),
    }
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

    fn config(files: &[(&str, &str)]) -> (Result<CargoConfig, Error>, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| crate::project::write(&folder.path().join(name), text).unwrap());
        (CargoConfig::read([&*folder.path().join("member"), folder.path()]), folder.path().to_owned())
    }

    #[test]
    fn only_the_whereabouts_of_sources_and_cargos_own_providers_are_passed_on() {
        let text = "build.rustc-wrapper = 'x'
            source.v.directory = 'vendor'
            registries.r = { index = 'i', credential-provider = 'cargo:token-from-stdout x' }
            registries.s = { index = 'j', credential-provider = 'cargo:token' }
            registry = { global-credential-providers = ['x', 'cargo:token'], credential-provider = 'x' }";
        let (config, folder) = config(&[(".cargo/config.toml", text)]);
        let vendor = folder.join("vendor").display().to_string();
        let expected = toml::toml! {
            source.v.directory = vendor
            registries.r.index = "i"
            registries.s = { index = "j", credential-provider = "cargo:token" }
            registry.global-credential-providers = ["cargo:token"]
        };
        assert_eq!(config.unwrap().sources(), expected);
    }

    #[test]
    fn a_file_wins_over_what_it_includes_and_may_not_include_itself() {
        let own = "include = ['a.toml', { path = 'b.toml', optional = true }]\nregistries.r.index = 'own'";
        let included = "registries.r.index = 'a'\nregistries.s.index = 'a'";
        let sources =
            config(&[(".cargo/config.toml", own), (".cargo/a.toml", included)]).0.unwrap().sources();
        assert_eq!(sources, toml::toml! { registries.r.index = "own" registries.s.index = "a" });
        let error = config(&[(".cargo/config.toml", "include = ['config.toml']")]).0.err().unwrap();
        assert!(error.to_string().contains("includes itself"), "{error}");
    }
}
