//! Works out what a path means, through renamed imports, globs and re-exports.
//!
//! Scopes aren't tracked. A name means all that its file imports under it, or failing that, all that any file does.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::file::File;
use super::path::{self, Import, UNKNOWN};
use super::symbols::symbol;
use super::table::{self, Meaning, SYSTEM};

/// Each round follows one more renaming.
const MOST_ROUNDS: usize = 12;
const DEFINERS: [&str; 7] = ["struct", "enum", "union", "trait", "mod", "fn", "const"];
/// Another crate may export these modules of the standard library as its own.
const REEXPORTED: [&str; 4] = ["process", "net", "fs", "env"];

pub type Meanings = BTreeSet<Meaning>;

pub struct Names<'a> {
    /// For each file.
    scopes: Vec<Scope<'a>>,
    anywhere: Scope<'a>,
    roots: HashMap<&'a str, Meaning>,
    dependencies: &'a BTreeMap<String, String>,
    /// The file and the token of an import that is renamed too often to follow.
    pub unsettled: Option<(usize, usize)>,
}

#[derive(Default)]
struct Scope<'a> {
    /// Only the names that lead to a power.
    imported: HashMap<&'a str, Meanings>,
    /// The places that it imports all of.
    globs: BTreeSet<&'static str>,
    /// What it imports or defines, whatever that is. Empty if a glob may bring in another of the same name.
    own: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    /// `dependencies` gives each one's package, by the name that code calls it.
    pub fn of(files: &'a [File], dependencies: &'a BTreeMap<String, String>) -> Self {
        let known = dependencies.iter().filter_map(|(name, it)| Some((name.as_str(), table::root_of(it)?)));
        let roots = known.chain([("std", Meaning::Place("std"))]).collect();
        let imports: Vec<Vec<Import>> = files.iter().map(path::imports).collect();
        let scopes = files.iter().zip(&imports).map(|(file, imports)| Scope::of(file, imports)).collect();
        let mut names = Names { scopes, anywhere: Scope::default(), roots, dependencies, unsettled: None };
        for _ in 0..MOST_ROUNDS {
            names.unsettled = None;
            for (file, imports) in imports.iter().enumerate() {
                for import in imports {
                    if names.learn(file, import) {
                        names.unsettled = Some((file, import.at));
                    }
                }
            }
            if names.unsettled.is_none() {
                break;
            }
        }
        names
    }

    /// All that a path may lead to. One that goes on past an item with a power leads to that item.
    pub fn resolve(&self, file: usize, steps: &[&str]) -> Meanings {
        let Some((first, rest)) = steps.split_first() else { return Meanings::new() };
        let mut meanings = self.meanings_in(file, first);
        let (is_inward, is_dependency) = (meanings.is_empty(), self.is_dependency(first));
        for (at, step) in rest.iter().enumerate() {
            let is_last = at + 1 == rest.len();
            meanings = meanings.into_iter().flat_map(|meaning| advance(meaning, step, is_last)).collect();
            if is_inward && !["core", "alloc"].contains(first) {
                meanings.extend(self.roots.get(step));
                match is_dependency {
                    true => meanings.extend(table::within("std", step).filter(|_| REEXPORTED.contains(step))),
                    false => meanings.extend(self.anywhere.imported.get(step).into_iter().flatten()),
                }
            }
        }
        meanings
    }

    /// What one word may stand for, anywhere in the crate.
    pub fn meanings_of(&self, name: &str) -> Meanings {
        let mut meanings = self.anywhere.meanings(name);
        meanings.extend(self.roots.get(name));
        meanings
    }

    pub fn is_imported(&self, file: usize, name: &str) -> bool {
        self.scopes[file].imported.contains_key(name)
    }

    pub fn is_dependency(&self, name: &str) -> bool {
        self.dependencies.contains_key(name)
    }

    fn meanings_in(&self, file: usize, name: &str) -> Meanings {
        let scope = &self.scopes[file];
        let mut meanings = scope.meanings(name);
        meanings.extend(self.roots.get(name));
        if meanings.is_empty() && !scope.own.contains(name) { self.anywhere.meanings(name) } else { meanings }
    }

    /// Returns whether it was news.
    fn learn(&mut self, file: usize, import: &Import<'a>) -> bool {
        // A module of the system's crate may have any name, that of a function too.
        let mut steps = import.steps.clone();
        steps.extend((import.name == "*").then_some("self"));
        let mut is_news = false;
        for meaning in self.resolve(file, &steps) {
            self.anywhere.add(import.name, meaning);
            is_news |= self.scopes[file].add(import.name, meaning);
        }
        is_news
    }
}

impl<'a> Scope<'a> {
    fn of(file: &'a File, imports: &[Import<'a>]) -> Self {
        let defined = file.all().filter(|&at| DEFINERS.contains(&file.code(at)));
        let mut own: HashSet<&str> = defined.filter_map(|at| file.word(at + 1)).collect();
        own.extend(imports.iter().map(|import| import.name));
        if own.contains("*") {
            own.clear();
        }
        Scope { own, ..Scope::default() }
    }

    fn add(&mut self, name: &'a str, meaning: Meaning) -> bool {
        match (name, meaning) {
            ("*", Meaning::Place(place)) => self.globs.insert(place),
            ("*" | "_" | UNKNOWN, _) => false,
            _ => self.imported.entry(name).or_default().insert(meaning),
        }
    }

    fn meanings(&self, name: &str) -> Meanings {
        let mut meanings = self.imported.get(name).cloned().unwrap_or_default();
        for &place in &self.globs {
            meanings.extend(match place {
                SYSTEM => symbol(name).map(Meaning::Item),
                _ => table::within(place, name).filter(|found| *found != Meaning::Place(place)),
            });
        }
        meanings
    }
}

/// One step on from a meaning.
pub fn advance(meaning: Meaning, step: &str, is_last: bool) -> Vec<Meaning> {
    match meaning {
        Meaning::Item(entry) if entry.path.contains("::") || symbol(entry.path).is_none() => vec![meaning],
        // It was a module with a function's name, as in `nix::sys::socket`.
        Meaning::Item(_) | Meaning::Place(SYSTEM) => {
            vec![symbol(step).filter(|_| is_last).map_or(Meaning::Place(SYSTEM), Meaning::Item)]
        }
        Meaning::Place(place) => table::within(place, step).into_iter().collect(),
    }
}
