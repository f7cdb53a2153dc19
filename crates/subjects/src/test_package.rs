//! A Cargo package around one Rust test, with a subject's exact releases. Its lockfile lets Cargo take yanked ones.

use std::collections::BTreeSet;
use std::path::Path;

use toml::{Table, Value};

use crate::project::{RUNTIME_PACKAGE, dependency, write};
use crate::{Error, Origin, Plan};

impl Plan {
    /// The manifest's entries for the crates that a test with these words names.
    pub fn dependencies_of_test(&self, words: &BTreeSet<&str>) -> Table {
        let is_named =
            |name: &str| name == self.package().name || words.contains(name.replace('-', "_").as_str());
        let mut dependencies = self.own_dependencies();
        dependencies.retain(|name, _| is_named(name));
        // A generated harness can name the crates beneath, without the manifest's leave.
        for linked in
            self.linked_crates().iter().filter(|it| self.has_interface && words.contains(it.name.as_str()))
        {
            let package = &self.graph.packages[self.tasks[linked.task].package];
            let origin = match package.source.clone() {
                Some(source) => Origin::Locked { version: package.version.clone(), source },
                None => Origin::Path(package.folder.clone()),
            };
            let mut entry = dependency(&origin, &[]);
            entry.insert("default-features".to_owned(), false.into());
            dependencies.entry(&package.name).or_insert(entry.into());
        }
        dependencies
    }

    /// `test` is the file's absolute path.
    pub fn write_test_package(
        &self,
        folder: &Path,
        test: &Path,
        words: &BTreeSet<&str>,
    ) -> Result<(), Error> {
        let mut dependencies = self.own_dependencies();
        dependencies.remove(RUNTIME_PACKAGE);
        dependencies.extend(self.dependencies_of_test(words));
        let (mut manifest, path) = (self.own_manifest(), test.to_string_lossy().into_owned());
        manifest.remove("lib");
        manifest.insert("dependencies".to_owned(), dependencies.into());
        manifest.extend(toml::toml! { [[test]] name = "finding" path = path });
        write(&folder.join("Cargo.toml"), &manifest.to_string())?;
        write(&folder.join("Cargo.lock"), &self.lockfile)?;
        let mut pins = self.project.0.iter().filter(|(path, _)| path.starts_with("pins/"));
        pins.try_for_each(|(path, text)| write(&folder.join(path), text))
    }

    fn own_manifest(&self) -> Table {
        self.project.manifests().next().and_then(|text| text.parse().ok()).unwrap_or_default()
    }

    fn own_dependencies(&self) -> Table {
        self.own_manifest().get("dependencies").and_then(Value::as_table).cloned().unwrap_or_default()
    }
}
