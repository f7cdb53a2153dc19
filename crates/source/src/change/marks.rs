//! Marks what changed in the library's code and included data: on the new side what was added or
//! edited, and on the old side what was deleted.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use super::align::{Alignment, Words};
use super::declarations::ChangedDeclaration;
use super::imports;
use crate::error::Error;
use crate::package::Package;
use crate::source::{Declared, Source, Tokens};

/// Only contrived input takes this long to align.
const PATIENCE: Duration = Duration::from_secs(10);

/// The changes of one side.
#[derive(Default)]
pub struct Marks {
    pub changes: Vec<Change>,
    /// Included files whose bytes differ, each with the first line that does.
    pub data: BTreeMap<String, usize>,
}

/// The changes of one Rust file.
pub struct Change {
    /// Among the package's files.
    pub file: usize,
    /// For each token.
    pub changed: Vec<bool>,
    pub declarations: Vec<ChangedDeclaration>,
    /// The lines with changed code, and one for each declaration. Never empty.
    pub lines: BTreeSet<usize>,
}

impl Change {
    pub fn touches(&self, tokens: Tokens) -> bool {
        self.changed[tokens].contains(&true)
    }
}

impl Marks {
    pub fn lines(&self) -> usize {
        self.data.len() + self.changes.iter().map(|change| change.lines.len()).sum::<usize>()
    }

    fn add(&mut self, file: usize, source: &Source, changed: Vec<bool>, imports: Vec<usize>) {
        let mut declarations = ChangedDeclaration::among(source, &changed);
        declarations.extend(imports.into_iter().map(|index| ChangedDeclaration::of_import(source, index)));
        let code = source.all().filter(|&at| changed[at] && source.is_code(at));
        let mut lines: BTreeSet<usize> = code.map(|at| source.line_of(at)).collect();
        lines.extend(declarations.iter().map(|declaration| declaration.line));
        if !lines.is_empty() {
            self.changes.push(Change { file, changed, declarations, lines });
        }
    }
}

/// The marks of the old side, and of the new.
pub fn compare(old: &Package, new: &Package) -> Result<[Marks; 2], Error> {
    let deadline = Some(Instant::now() + PATIENCE);
    let old_words: Vec<Words> = old.files.iter().map(|file| Words::of(&file.source)).collect();
    let mut homes = None;
    let (mut old_marks, mut new_marks) = (Marks::default(), Marks::default());
    // For each old file, the new one that took its place, and what that lacks.
    let mut successors: HashMap<usize, (usize, Vec<bool>)> = HashMap::new();

    for (at, file) in new.files.iter().enumerate() {
        let words = Words::of(&file.source);
        let namesake = old.find(&file.name);
        let former = namesake.or_else(|| former(&words, homes.get_or_insert_with(|| homes_of(&old_words))));
        let Some(former) = former else {
            new_marks.add(at, &file.source, vec![true; words.words.len()], Vec::new());
            continue;
        };
        let alignment = Alignment::of(&old_words[former], &words, deadline);
        let redirected = imports::redirected(&old.files[former].source, &file.source);
        new_marks.add(at, &file.source, alignment.changed, redirected);
        if namesake.is_some() || new.find(&old.files[former].name).is_none() {
            successors.insert(former, (at, alignment.deleted));
        }
    }

    let mut moved = None;
    for (at, file) in old.files.iter().enumerate() {
        let (mut deleted, withdrawn) = match successors.remove(&at) {
            Some((successor, deleted)) => {
                (deleted, imports::withdrawn(&file.source, &new.files[successor].source))
            }
            None => (vec![true; file.source.tokens.len()], Vec::new()),
        };
        if deleted.contains(&true) {
            let lost = moved.get_or_insert_with(|| lost_items(old, new));
            for (tokens, _) in items(&file.source).filter(|(_, item)| !lost.contains(item)) {
                deleted[tokens].fill(false);
            }
        }
        old_marks.add(at, &file.source, deleted, withdrawn);
    }

    for name in new.data_sites.keys() {
        new_marks
            .data
            .extend(new.folder.first_difference(&old.folder, name)?.map(|line| (name.clone(), line)));
    }
    Ok([old_marks, new_marks])
}

/// For each clause, the old files that hold it.
type Homes<'a> = HashMap<Vec<&'a str>, Vec<usize>>;

fn homes_of<'a>(old: &[Words<'a>]) -> Homes<'a> {
    let mut homes = Homes::new();
    for (file, words) in old.iter().enumerate() {
        for clause in telling_clauses(words) {
            homes.entry(clause).or_default().push(file);
        }
    }
    homes
}

/// Those long enough to tell one file from another.
fn telling_clauses<'a>(words: &Words<'a>) -> HashSet<Vec<&'a str>> {
    let clauses = words.clauses().into_iter();
    clauses
        .filter(|clause| clause.iter().map(|word| word.len()).sum::<usize>() > 8)
        .map(<[_]>::to_vec)
        .collect()
}

/// The old file that holds the most of a new file's clauses, if that is at least half of them.
fn former<'a>(words: &Words<'a>, homes: &Homes<'a>) -> Option<usize> {
    let clauses = telling_clauses(words);
    let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
    for &file in clauses.iter().filter_map(|clause| homes.get(clause)).flatten() {
        *shared.entry(file).or_default() += 1;
    }
    let (file, count) = shared.into_iter().max_by_key(|&(_, count)| count)?;
    (2 * count >= clauses.len()).then_some(file)
}

/// An item as it reads wherever it stands.
#[derive(PartialEq, Eq, Hash)]
struct Item<'a> {
    path: &'a str,
    words: Vec<&'a str>,
}

fn items(source: &Source) -> impl Iterator<Item = (Tokens, Item<'_>)> {
    let declarations = source.outline.declarations.iter();
    // What a function declares means nothing elsewhere.
    let movable = declarations.filter(|declaration| {
        let parent = &source.outline.declarations[declaration.parent];
        !matches!(declaration.what, Declared::File | Declared::Module | Declared::Import(_))
            && !matches!(parent.what, Declared::Function { .. })
    });
    movable.map(|declaration| {
        let tokens = source.within(&declaration.bytes);
        (tokens.clone(), Item { path: &declaration.path, words: source.spellings(tokens).collect() })
    })
}

/// The items of which the new side has fewer copies than the old. Any other was at most moved.
fn lost_items<'a>(old: &'a Package, new: &'a Package) -> HashSet<Item<'a>> {
    let mut surplus: HashMap<Item, isize> = HashMap::new();
    for (package, sign) in [(old, 1), (new, -1)] {
        for (_, item) in package.files.iter().flat_map(|file| items(&file.source)) {
            *surplus.entry(item).or_default() += sign;
        }
    }
    surplus.into_iter().filter(|&(_, count)| count > 0).map(|(item, _)| item).collect()
}
