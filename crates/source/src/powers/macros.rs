//! Finds the powers that a macro could put together from the words that it is given.
//!
//! Macros aren't expanded. A call has a power if its words, with those of the paths that the macro builds, spell one.

use std::collections::{BTreeSet, HashMap};

use super::file::{File, Kind};
use super::names::{Meanings, Names, advance};
use super::path::{self, UNKNOWN};
use super::table::{Entry, Meaning, SYSTEM};
use crate::source::Tokens;

/// A call with more tokens is taken for ordinary code, unless its macro builds paths.
const FEW_TOKENS: usize = 24;
const MOST_TOKENS: usize = 4096;
/// No path in the table is longer.
const MOST_STEPS: usize = 4;

/// By name, the macros that build paths, with the fixed words of those paths.
pub struct Macros<'a>(HashMap<&'a str, BTreeSet<&'a str>>);

struct Definition<'a> {
    name: &'a str,
    file: &'a File,
    rules: Tokens,
}

impl<'a> Macros<'a> {
    pub fn of(files: &'a [File]) -> Self {
        let mut definitions = Vec::new();
        for file in files {
            let starts = file.all().filter(|&at| file.reads(at, &["macro_rules", "!"]));
            let define = |at| Some(Definition { name: file.word(at + 2)?, file, rules: file.inside(at + 3) });
            definitions.extend(starts.filter_map(define));
        }
        let mut builders: HashMap<&str, BTreeSet<&str>> = HashMap::new();
        for Definition { name, file, rules } in &definitions {
            for at in rules.clone().take(MOST_TOKENS) {
                let Some(path) = path::starting_at(file, at) else { continue };
                let is_joined = path.steps.len() > 1
                    || ["use", "crate", "::"].contains(&file.before(at, 1))
                    || file.reads(path.end, &[")", "::"]);
                if is_joined && path.steps.contains(&UNKNOWN) {
                    builders.entry(name).or_default().extend(path.steps);
                }
            }
        }
        // One macro may hand its words on to another.
        for _ in 0..MOST_STEPS {
            for Definition { name, file, rules } in &definitions {
                for at in rules.clone().take(MOST_TOKENS).filter(|&at| file.code(at + 1) == "!") {
                    let Some(mut words) = builders.get(file.code(at)).cloned() else { continue };
                    words.extend(file.inside(at + 2).take(FEW_TOKENS).filter_map(|at| file.word(at)));
                    builders.entry(name).or_default().extend(words);
                }
            }
        }
        Macros(builders)
    }

    /// The items that the call whose name is at `at` could spell, and doesn't simply name.
    pub fn spelt_by(&self, names: &Names, file: &File, at: usize) -> Vec<Entry> {
        let (arguments, fixed) = (file.inside(at + 2), self.0.get(file.code(at)));
        if arguments.len() > if fixed.is_some() { MOST_TOKENS } else { FEW_TOKENS } {
            return Vec::new();
        }
        let mut words: BTreeSet<String> = fixed.into_iter().flatten().map(|&word| word.to_owned()).collect();
        for at in arguments {
            let is_method = file.before(at, 1) == ".";
            // A whole path that is called is found as it stands.
            let is_called = fixed.is_none() && file.code(at + 1) == "(" && file.before(at, 1) == "::";
            words.extend(file.word(at).filter(|_| !is_method && !is_called).map(str::to_owned));
            if file.reads(at, &["[", "<"]) {
                let parts = file.inside(at).filter(|&at| file.kind(at) != Some(Kind::Mark));
                words.insert(parts.map(|at| file.spelling(at)).collect());
            }
        }
        let is_place = |meaning: &Meaning| matches!(meaning, Meaning::Place(_));
        let mut reached: Meanings =
            words.iter().flat_map(|word| names.meanings_of(word)).filter(is_place).collect();
        // The system's functions have everyday names.
        reached.retain(|meaning| fixed.is_some() || *meaning != Meaning::Place(SYSTEM));
        for _ in 0..MOST_STEPS {
            for meaning in reached.clone() {
                reached.extend(words.iter().flat_map(|word| advance(meaning, word, true)));
            }
        }
        let item = |meaning| if let Meaning::Item(entry) = meaning { Some(entry) } else { None };
        reached.into_iter().filter_map(item).collect()
    }
}
