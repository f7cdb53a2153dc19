//! The crates that could call a changed crate, and what of it their sources name.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use dissent_engine::files;
use dissent_subjects::{Graph, Package, files_of, key_of};

use super::paths;

/// The crates whose source could call a changed crate.
pub struct Dependents<'a> {
    graph: &'a Graph,
    package: usize,
}

impl<'a> Dependents<'a> {
    pub fn new(graph: &'a Graph, package: usize) -> Self {
        Dependents { graph, package }
    }

    /// Stands for all that an exemption rests on.
    pub fn digest(&self) -> String {
        key_of(&(self.names(), self.words().map(BTreeSet::from_iter)))
    }

    pub fn names(&self) -> Vec<String> {
        self.packages().iter().map(|package| package.name.clone()).collect()
    }

    /// The words by which they may name something of the crate's. `None` if that could be anything.
    pub fn words(&self) -> Option<HashSet<String>> {
        let (packages, own) = (self.packages(), &self.graph.packages[self.package]);
        let texts: Vec<String> = packages.iter().flat_map(|package| sources(package)).collect();
        let has = |sign: &str| texts.iter().any(|text| text.contains(sign));
        if packages.is_empty() || ["paste!", "concat_idents"].into_iter().any(has) {
            return None;
        }
        if packages.iter().any(|package| self.may_generate_calls(package)) {
            return None;
        }
        // One that never writes a path from the crate's name has another for it, and the crate's own macros can call anything.
        let path = format!("{}::", crate_name(own));
        let is_renamed = |it: &&Package| {
            it.dependencies.contains(&self.package) && !sources(it).any(|text| text.contains(&path))
        };
        if !packages.iter().any(is_renamed)
            && !sources(own).any(|text| text.contains("macro_export"))
            && let Some(words) = paths::words_under(&crate_name(own), &texts)
        {
            return Some(words);
        }
        let words = texts.iter().flat_map(|text| text.split(|it: char| !it.is_alphanumeric() && it != '_'));
        (!has("OUT_DIR")).then(|| words.map(str::to_owned).collect())
    }

    /// Whether a macro or a build script could write code into this dependent that names the crate: from one
    /// of the dependent's own templates, or from the source of another crate.
    fn may_generate_calls(&self, dependent: &Package) -> bool {
        let path = format!("{}::", crate_name(&self.graph.packages[self.package]));
        let mut generators: Vec<usize> = dependent.dependencies.clone();
        generators.retain(|&at| self.graph.packages[at].is_proc_macro);
        if sources(dependent).any(|text| text.contains("OUT_DIR")) {
            let is_template = |file: &PathBuf| file.extension().is_none_or(|it| it != "rs" && it != "md");
            let mut templates =
                own_files(dependent).filter(is_template).filter_map(|file| files::read_text(&file, 4).ok());
            if templates.any(|text| text.contains(&path)) {
                return true;
            }
            generators.extend(&dependent.for_build);
        }
        let mut crates = BTreeSet::from_iter(generators.into_iter().flat_map(|at| self.graph.closure(at)));
        // Those that link it use the name for themselves, and are read as dependents.
        crates.retain(|&at| at != self.package && !self.graph.packages[at].linked.contains(&self.package));
        crates.into_iter().flat_map(|at| sources(&self.graph.packages[at])).any(|text| text.contains(&path))
    }

    /// Those that depend on it, and on each of them that exports it again.
    fn packages(&self) -> Vec<&'a Package> {
        let (graph, mut found, mut exported) = (self.graph, BTreeSet::new(), vec![self.package]);
        while let Some(used) = exported.pop() {
            let name = crate_name(&graph.packages[used]);
            for (at, dependent) in
                graph.packages.iter().enumerate().filter(|(_, it)| it.dependencies.contains(&used))
            {
                // It may know the crate by another name, and then there is no telling.
                let passes_on = |text: &String| {
                    ["pub use ", "pub use ::", "pub extern crate "]
                        .iter()
                        .any(|it| text.contains(&format!("{it}{name}")))
                };
                let sources: Vec<String> = sources(dependent).collect();
                if found.insert(at)
                    && (sources.iter().any(passes_on) || !sources.iter().any(|text| text.contains(&name)))
                {
                    exported.push(at);
                }
            }
        }
        found.into_iter().map(|at| &graph.packages[at]).collect()
    }
}

fn crate_name(package: &Package) -> String {
    package.name.replace('-', "_")
}

fn sources(package: &Package) -> impl Iterator<Item = String> {
    let files = own_files(package).filter(|file| file.extension() == Some("rs".as_ref()));
    files.filter_map(|file| Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned()))
}

/// Without those of the packages within it, such as a vendored copy of the changed crate itself.
fn own_files(package: &Package) -> impl Iterator<Item = PathBuf> {
    let is_own = |file: &PathBuf| {
        file.ancestors().find(|folder| folder.join("Cargo.toml").is_file()) == Some(&package.folder)
    };
    files_of(&package.folder).filter(is_own)
}
