//! Marks the tokens of the new side that changed. Comparing tokens makes layout irrelevant, and
//! tells a changed condition from an unchanged one on the same line.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use crate::package::Package;
use crate::source::{Kind, Source, Tokens};

/// Only contrived input takes this long. After it, more is marked as changed, never less.
const PATIENCE: Duration = Duration::from_secs(10);

/// One file of the new side.
pub struct Change<'a> {
    pub name: &'a str,
    pub source: &'a Source,
    /// For each token.
    pub changed: Vec<bool>,
}

impl Change<'_> {
    pub fn touches(&self, tokens: Tokens) -> bool {
        self.changed[tokens].contains(&true)
    }
}

/// The files that have a changed token.
pub fn changes<'a>(old: &Package, new: &'a Package) -> Vec<Change<'a>> {
    let deadline = Some(Instant::now() + PATIENCE);
    let old: BTreeMap<&str, Side> =
        old.files.iter().map(|(name, source)| (name.as_str(), Side::of(source))).collect();
    let mut homes: HashMap<u64, Vec<&str>> = HashMap::new();
    for (name, side) in &old {
        for clause in side.clause_hashes().collect::<HashSet<_>>() {
            homes.entry(clause).or_default().push(name);
        }
    }

    let mut changes = Vec::new();
    for (name, source) in &new.files {
        let side = Side::of(source);
        let changed = match old.get(name.as_str()).or_else(|| old.get(former_name(&side, &homes)?)) {
            Some(before) => compare(before, &side, deadline),
            None => vec![true; source.tokens.len()],
        };
        if changed.contains(&true) {
            changes.push(Change { name, source, changed });
        }
    }
    changes
}

/// A file's tokens as they are compared.
struct Side<'a> {
    words: Vec<Word<'a>>,
    /// The first token of each clause, and then the number of tokens.
    starts: Vec<usize>,
}

type Word<'a> = std::borrow::Cow<'a, str>;

impl<'a> Side<'a> {
    fn of(source: &'a Source) -> Self {
        let mut side = Side { words: Vec::new(), starts: vec![0] };
        for (at, token) in source.tokens.iter().enumerate() {
            side.words.push(match token.kind {
                Kind::Line => source.spelling(at).split_whitespace().collect(),
                _ => source.spelling(at).into(),
            });
            if token.ends_clause || at + 1 == source.tokens.len() {
                side.starts.push(at + 1);
            }
        }
        side
    }

    fn clauses(&self) -> Vec<&[Word<'a>]> {
        self.starts.windows(2).map(|ends| &self.words[ends[0]..ends[1]]).collect()
    }

    /// Of clauses long enough to tell one file from another.
    fn clause_hashes(&self) -> impl Iterator<Item = u64> {
        let telling = |clause: &&[Word]| clause.iter().map(|word| word.len()).sum::<usize>() > 8;
        self.clauses().into_iter().filter(telling).map(|clause| {
            let mut hasher = DefaultHasher::new();
            clause.hash(&mut hasher);
            hasher.finish()
        })
    }

    fn tokens(&self, clauses: Tokens) -> Tokens {
        self.starts[clauses.start]..self.starts[clauses.end]
    }

    fn starts_clause(&self, token: usize) -> bool {
        self.starts.binary_search(&token).is_ok()
    }
}

/// The old file that holds the most of a new file's clauses, if that is at least half of them.
fn former_name<'a>(side: &Side, homes: &HashMap<u64, Vec<&'a str>>) -> Option<&'a str> {
    let clauses: HashSet<u64> = side.clause_hashes().collect();
    let mut shared: BTreeMap<&str, usize> = BTreeMap::new();
    for name in clauses.iter().filter_map(|clause| homes.get(clause)).flatten() {
        *shared.entry(name).or_default() += 1;
    }
    let (name, count) = shared.into_iter().max_by_key(|&(_, count)| count)?;
    (2 * count >= clauses.len()).then_some(name)
}

/// Aligns whole clauses first, since single tokens match almost anywhere.
fn compare(old: &Side, new: &Side, deadline: Option<Instant>) -> Vec<bool> {
    let mut changed = vec![true; new.words.len()];
    for step in capture_diff_slices_deadline(Algorithm::Patience, &old.clauses(), &new.clauses(), deadline) {
        match step {
            DiffOp::Equal { .. } => changed[new.tokens(step.new_range())].fill(false),
            DiffOp::Replace { .. } => {
                let (before, after) = (old.tokens(step.old_range()), new.tokens(step.new_range()));
                let words = (&old.words[before.clone()], &new.words[after.clone()]);
                let mut after_insertion = false;
                for run in capture_diff_slices_deadline(Algorithm::Myers, words.0, words.1, deadline) {
                    if let DiffOp::Equal { old_index, new_index, len } = run {
                        let (from, to) = (before.start + old_index, after.start + new_index);
                        changed[to..to + len].fill(false);
                        // A deletion within a clause has no token of its own to mark.
                        if !(after_insertion || old.starts_clause(from) && new.starts_clause(to)) {
                            changed[if new.starts_clause(to) { to } else { to - 1 }] = true;
                        }
                    }
                    after_insertion = matches!(run, DiffOp::Insert { .. } | DiffOp::Replace { .. });
                }
            }
            DiffOp::Insert { .. } | DiffOp::Delete { .. } => {}
        }
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changed_words(old: &str, new: &str) -> String {
        let (old, new) = (Source::rust(old.as_bytes(), None), Source::rust(new.as_bytes(), None));
        let changed = compare(&Side::of(&old), &Side::of(&new), None);
        (0..changed.len()).filter(|&at| changed[at]).map(|at| new.spelling(at)).collect()
    }

    #[test]
    fn only_the_new_operand_of_a_condition_is_marked() {
        assert_eq!(changed_words("fn f() { if a { g() } }", "fn f() { if a || b { g() } }"), "||b");
    }

    #[test]
    fn a_deleted_operand_marks_the_condition_that_lost_it() {
        assert_eq!(changed_words("fn f() { if a && b { g() } }", "fn f() { if a { g() } }"), "a");
    }
}
