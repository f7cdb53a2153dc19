//! The crates that could call a changed crate, and what of it their sources name.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use dissent_engine::files;
use dissent_source::words_of;
use dissent_subjects::{Graph, Package, files_of, key_of};

use super::paths;

const MOST_PLACES: usize = 3;
const SOURCE_LIMIT_MIB: u64 = 16;
/// Folders that are no part of a crate's library.
const UNSHIPPED: [&str; 3] = ["tests", "benches", "examples"];

/// The crates whose source could call a changed crate.
pub struct Dependents<'a> {
    graph: &'a Graph,
    package: usize,
    /// Their positions in the graph.
    positions: OnceLock<BTreeSet<usize>>,
    words: OnceLock<Option<Words>>,
}

pub struct Words {
    /// Those by which the dependents may name an item of the crate.
    pub by_path: BTreeSet<String>,
    /// All those of every crate above it, since a value can pass through many hands before its method is called.
    pub anywhere: BTreeSet<String>,
}

impl<'a> Dependents<'a> {
    pub fn new(graph: &'a Graph, package: usize) -> Self {
        Dependents { graph, package, positions: OnceLock::new(), words: OnceLock::new() }
    }

    /// Stands for all that an exemption rests on, where a harness has methods of these names.
    pub fn digest(&self, methods: &BTreeSet<String>) -> String {
        let words = self.words().map(|words| (&words.by_path, &words.anywhere & methods));
        key_of(&(self.names(), words))
    }

    pub fn names(&self) -> Vec<String> {
        self.packages().iter().map(|package| package.name.clone()).collect()
    }

    /// The first few lines that name a function, in files that name the crate. A trait's method is seldom
    /// written out, so its type stands for it.
    pub fn places_naming(&self, function: &str) -> Vec<String> {
        let mut segments = words_of(function);
        let word = if function.starts_with('<') { segments.next() } else { segments.last() };
        let own = crate_name(&self.graph.packages[self.package]);
        let mut packages = self.packages();
        packages.sort_by_key(|package| !package.is_member);
        let mut places = Vec::new();
        for package in packages {
            for file in rust_files(package) {
                let text = files::read_text(&file, SOURCE_LIMIT_MIB).unwrap_or_default();
                let names_it = |line: &str| !is_comment(line) && words_of(line).any(|it| Some(it) == word);
                if let Some(at) = text.lines().position(names_it).filter(|_| text.contains(&own)) {
                    let file = file.strip_prefix(&package.folder).unwrap_or(&file).display();
                    places.push(format!("{} {file}:{}", package.name, at + 1));
                }
                if places.len() == MOST_PLACES {
                    return places;
                }
            }
        }
        places
    }

    /// `None` if they could name anything.
    pub fn words(&self) -> Option<&Words> {
        self.words.get_or_init(|| self.read_words()).as_ref()
    }

    fn read_words(&self) -> Option<Words> {
        let (packages, own) = (self.packages(), &self.graph.packages[self.package]);
        let mut texts: Vec<String> = packages.iter().flat_map(|package| sources(package)).collect();
        let makes_up_names = |text: &String| text.contains("paste!") || text.contains("concat_idents");
        if packages.is_empty() || packages.iter().any(|package| self.may_generate_calls(package)) {
            return None;
        }
        // One that never writes a path from the crate's name has another for it.
        let path = format!("{}::", crate_name(own));
        let is_renamed = |it: &&Package| {
            it.dependencies.contains(&self.package) && !sources(it).any(|text| text.contains(&path))
        };
        let macros = paths::macros_if_used(&Vec::from_iter(sources(own)), &words_in(&texts));
        let follows_paths = macros.is_empty() && !packages.iter().any(is_renamed);
        texts.extend(macros);
        if texts.iter().any(makes_up_names) {
            return None;
        }
        let mut anywhere = words_in(&texts);
        let by_path = match paths::words_under(&crate_name(own), &texts).filter(|_| follows_paths) {
            Some(words) => words,
            None if texts.iter().any(|text| text.contains("OUT_DIR")) => return None,
            None => anywhere.clone(),
        };
        for package in self.above() {
            anywhere.extend(words_in(&Vec::from_iter(sources(package))));
        }
        Some(Words { by_path, anywhere })
    }

    /// Every crate that it lies beneath, and the macros that write code into those.
    fn above(&self) -> Vec<&'a Package> {
        let graph = self.graph;
        let is_above = |&at: &usize| at != self.package && graph.closure(at).contains(&self.package);
        let mut above: BTreeSet<usize> = (0..graph.packages.len()).filter(is_above).collect();
        let dependencies = above.iter().flat_map(|&at| &graph.packages[at].dependencies);
        let macros: Vec<usize> =
            dependencies.copied().filter(|&at| graph.packages[at].is_proc_macro).collect();
        above.extend(macros);
        above.into_iter().map(|at| &graph.packages[at]).collect()
    }

    /// Whether a macro or a build script could write code into this dependent that names the crate: from one
    /// of the dependent's own templates, or from the source of another crate.
    fn may_generate_calls(&self, dependent: &Package) -> bool {
        let path = format!("{}::", crate_name(&self.graph.packages[self.package]));
        let mut generators: Vec<usize> = dependent.dependencies.clone();
        generators.retain(|&at| self.graph.packages[at].is_proc_macro);
        if sources(dependent).any(|text| text.contains("OUT_DIR")) {
            let is_template = |file: &PathBuf| {
                file.extension().is_none_or(|it| it != "rs" && it != "md") && !is_unshipped(dependent, file)
            };
            let mut templates =
                own_files(dependent).filter(is_template).filter_map(|file| files::read_text(&file, 4).ok());
            if templates.any(|text| has_path(&text, &path)) {
                return true;
            }
            generators.extend(&dependent.for_build);
        }
        let mut crates = BTreeSet::from_iter(generators.into_iter().flat_map(|at| self.graph.closure(at)));
        // Those that link it use the name for themselves, and are read as dependents.
        crates.retain(|&at| at != self.package && !self.graph.packages[at].linked.contains(&self.package));
        crates.into_iter().flat_map(|at| sources(&self.graph.packages[at])).any(|text| has_path(&text, &path))
    }

    fn packages(&self) -> Vec<&'a Package> {
        let positions = self.positions.get_or_init(|| self.find_positions());
        positions.iter().map(|&at| &self.graph.packages[at]).collect()
    }

    /// Those that depend on it, and on each of them that exports it again.
    fn find_positions(&self) -> BTreeSet<usize> {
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
        found
    }
}

fn crate_name(package: &Package) -> String {
    package.name.replace('-', "_")
}

fn words_in(texts: &[String]) -> BTreeSet<String> {
    let words = texts.iter().flat_map(|text| words_of(text));
    BTreeSet::from_iter(words).into_iter().map(str::to_owned).collect()
}

/// Without the lines that are comments.
fn sources(package: &Package) -> impl Iterator<Item = String> {
    rust_files(package).filter_map(|file| {
        let bytes = fs::read(file).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        Some(text.split_inclusive('\n').filter(|line| !is_comment(line)).collect())
    })
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with("//")
}

fn rust_files(package: &Package) -> impl Iterator<Item = PathBuf> {
    own_files(package).filter(|file| file.extension() == Some("rs".as_ref()))
}

/// Without those of the packages within it, such as a vendored copy of the changed crate itself.
fn own_files(package: &Package) -> impl Iterator<Item = PathBuf> {
    let is_own = |file: &Path| {
        file.ancestors().find(|folder| folder.join("Cargo.toml").is_file()) == Some(&package.folder)
    };
    files_of(&package.folder)
        .filter(move |file| is_own(file) && !(package.source.is_some() && is_unshipped(package, file)))
}

fn is_unshipped(package: &Package, file: &Path) -> bool {
    UNSHIPPED.iter().any(|folder| file.starts_with(package.folder.join(folder)))
}

/// Not as the end of a longer name.
fn has_path(text: &str, start: &str) -> bool {
    text.match_indices(start)
        .any(|(at, _)| !text[..at].ends_with(|it: char| it.is_alphanumeric() || it == '_'))
}
