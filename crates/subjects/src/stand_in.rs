//! Empty crates that stand in for malicious releases, so that Cargo can describe a project without fetching those.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use toml::Table;

use crate::cache::{key_of, write_atomically};
use crate::error::Error;
use crate::graph::Package;
use crate::lockfile::{Entry, Seed};
use crate::workshop::Workshop;

const KIND: &str = "stand-ins";

impl Workshop {
    /// Rewrites the lockfile in `root`, which must be a copy, and returns Cargo's settings with the patches that it needs.
    pub fn replace_malicious(&self, root: &Path, locked: &[Entry], settings: &Table) -> Result<Table, Error> {
        let (malicious, clean): (Vec<&Entry>, Vec<&Entry>) =
            locked.iter().partition(|it| self.ban_on(it).is_some());
        let mut seed = Seed::default();
        seed.offer(clean.into_iter().cloned());
        // Which features their dependents ask for is learnt from Cargo's complaints.
        let mut features = BTreeSet::new();
        loop {
            let mut settings = settings.clone();
            for (at, entry) in malicious.iter().enumerate() {
                let (name, path) =
                    (entry.name.as_str(), self.stand_in(entry, &features)?.display().to_string());
                let patches = table_in(table_in(&mut settings, "patch"), "crates-io");
                patches.insert(format!("stand-in{at}"), toml::toml! { package = name path = path }.into());
            }
            write_atomically(&root.join("Cargo.lock"), seed.text().as_bytes())?;
            match self.toolchain.fetch(
                "update",
                &root.join("Cargo.toml"),
                &settings.to_string(),
                &["--workspace"],
            ) {
                Ok(_) => return Ok(settings),
                Err(Error::Resolve(error))
                    if missing_feature(&error).is_some_and(|it| features.insert(it)) => {}
                Err(error) => return Err(error),
            }
        }
    }

    pub fn is_stand_in(&self, package: &Package) -> bool {
        package.folder.starts_with(self.cache.root().join(KIND))
    }

    fn stand_in(&self, entry: &Entry, features: &BTreeSet<String>) -> Result<PathBuf, Error> {
        let (name, version) = (entry.name.as_str(), entry.version.to_string());
        let mut manifest = toml::toml! { [package] name = name version = version [workspace] };
        let offered = features.iter().map(|feature| (feature.clone(), Vec::<String>::new().into()));
        table_in(&mut manifest, "features").extend(offered);
        let folder = self.cache.path(KIND, &key_of(&manifest));
        write_atomically(&folder.join("src/lib.rs"), b"")?;
        write_atomically(&folder.join("Cargo.toml"), manifest.to_string().as_bytes())?;
        Ok(folder)
    }
}

fn table_in<'a>(table: &'a mut Table, key: &str) -> &'a mut Table {
    if !table.get(key).is_some_and(toml::Value::is_table) {
        table.insert(key.to_owned(), Table::new().into());
    }
    table[key].as_table_mut().expect("it has just been made one")
}

/// From "depends on `a` with feature `b` but `a` does not have that feature".
fn missing_feature(error: &str) -> Option<String> {
    Some(error.split_once(" with feature")?.1.split('`').nth(1)?.to_owned())
}
