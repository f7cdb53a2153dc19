//! A changed crate, with its two sources read.

use std::collections::BTreeSet;
use std::fs;

use dissent_engine::session::in_parallel;
use dissent_source::{Diff, Error, Side};
use dissent_subjects::{Package, files_of};

use crate::changes::{Changes, Pair};

pub struct ChangedCrate {
    pub old: Package,
    pub new: Package,
    pub diff: Result<Diff, Error>,
    /// Nothing that the compiler reads has changed: sources, features, flags, or what its macros expand to.
    pub is_same_code: bool,
}

impl ChangedCrate {
    pub fn side(&self, side: Side) -> &Package {
        if side == Side::Old { &self.old } else { &self.new }
    }

    pub fn changed_files(&self) -> BTreeSet<&str> {
        self.diff.as_ref().map(Diff::changed_files).unwrap_or_default()
    }
}

/// One for each pair, in their order.
pub fn read(changes: &Changes, pairs: &[Pair]) -> Vec<ChangedCrate> {
    let mut crates = in_parallel(pairs, |&pair| {
        let (old, new) = changes.packages(pair);
        let diff = Diff::between(&old.folder, &new.folder);
        let is_same_code = old.features == new.features
            && !changes.rebuilt.contains(&pair)
            && diff.as_ref().is_ok_and(Diff::is_same_code);
        ChangedCrate { old: old.clone(), new: new.clone(), diff, is_same_code }
    });
    let is_same = |pair: &Pair| pairs.iter().zip(&crates).any(|(other, it)| other == pair && it.is_same_code);
    let differing: Vec<usize> =
        changes.changed.iter().filter(|pair| !is_same(pair)).map(|pair| pair.new).collect();
    for (pair, changed) in pairs.iter().zip(&mut crates) {
        changed.is_same_code =
            changed.is_same_code && !may_generate_other_code(changes, pair.new, &differing);
    }
    crates
}

/// Whether a macro that the package can call, or a crate that its build script uses, is among `differing`.
fn may_generate_other_code(changes: &Changes, at: usize, differing: &[usize]) -> bool {
    let package = &changes.new.packages[at];
    package.dependencies.iter().any(|&dependency| {
        let used = &changes.new.packages[dependency];
        let serves_the_script = package.build_script.is_some() && !package.linked.contains(&dependency);
        if used.is_proc_macro || serves_the_script {
            changes.new.closure(dependency).iter().any(|other| differing.contains(other))
        } else {
            package.linked.contains(&dependency) && differing.contains(&dependency) && exports_macros(used)
        }
    })
}

fn exports_macros(package: &Package) -> bool {
    let mut sources = files_of(&package.folder).filter(|file| file.extension() == Some("rs".as_ref()));
    sources.any(|file| fs::read_to_string(file).is_ok_and(|text| text.contains("macro_export")))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use dissent_subjects::Graph;

    use super::*;
    use crate::changes::tests::graph;

    /// `outer`, which depends on `inner`, with these sources.
    fn side(root: &Path, version: &str, sources: [&str; 2]) -> Graph {
        let mut graph = graph(&[("outer", version, &[1]), ("inner", version, &[])]);
        for (package, source) in graph.packages.iter_mut().zip(sources) {
            package.folder = root.join(version).join(&package.name);
            fs::create_dir_all(package.folder.join("src")).unwrap();
            let manifest = format!("[package]\nname = '{}'\nversion = '{version}'\n", package.name);
            fs::write(package.folder.join("Cargo.toml"), manifest).unwrap();
            fs::write(package.folder.join("src/lib.rs"), source).unwrap();
        }
        graph
    }

    fn outer_is_same_code(inner: [&str; 2], edit: impl Fn(&mut Graph)) -> bool {
        let root = tempfile::tempdir().unwrap();
        let old = side(root.path(), "1.0.0", ["pub fn f() {}", inner[0]]);
        let mut new = side(root.path(), "1.0.1", ["/// Docs.\npub fn f() {}", inner[1]]);
        edit(&mut new);
        let changes = Changes::between((&old, &[0]), (&new, &[0]), |_, _| false);
        let crates = read(&changes, &changes.changed);
        crates.iter().find(|changed| changed.new.name == "outer").unwrap().is_same_code
    }

    #[test]
    fn the_same_sources_are_other_code_under_other_features_or_changed_macros() {
        let functions = ["pub fn g() -> u8 { 1 }", "pub fn g() -> u8 { 2 }"];
        let macros = [
            "#[macro_export] macro_rules! m { () => { 1 } }",
            "#[macro_export] macro_rules! m { () => { 2 } }",
        ];
        assert!(outer_is_same_code(functions, |_| {}));
        assert!(outer_is_same_code([macros[0]; 2], |_| {}));
        assert!(!outer_is_same_code(macros, |_| {}));
        assert!(!outer_is_same_code(functions, |graph| graph.packages[1].is_proc_macro = true));
        assert!(!outer_is_same_code(functions, |graph| graph.packages[0].features = ["lax".into()].into()));
    }
}
