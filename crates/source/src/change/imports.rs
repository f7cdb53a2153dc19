//! Compares the `use` lines of two versions of a file, by what each name stands for.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::source::{Declared, Import, Source};

/// A file's imports, each with its path in the file, and the index of its declaration.
type Imports<'a> = BTreeMap<(&'a str, &'a Import), usize>;

pub fn imports(source: &Source) -> Imports<'_> {
    let declarations = source.outline.declarations.iter().enumerate();
    declarations
        .filter_map(|(at, declaration)| match &declaration.what {
            Declared::Import(import) => Some(((declaration.path.as_str(), import), at)),
            _ => None,
        })
        .collect()
}

/// The new side's imports that give an old name another meaning. An import of a name that is
/// itself new comes with changed code, which stands for it.
pub fn redirected(old: &Source, new: &Source) -> Vec<usize> {
    let before = imports(old);
    let mut old_names: HashSet<&str> = old.spellings(old.all()).collect();
    old_names.extend(before.keys().map(|(_, import)| import.name.as_str()));
    let mut after = imports(new);
    after.retain(|key, _| {
        !before.contains_key(key)
            && is_named(key.1)
            && old_names.contains(&*key.1.name)
            && !is_in_a_glob(key, &before)
    });
    after.into_values().collect()
}

/// The old side's imports that are gone, though the code still has their names.
pub fn withdrawn(old: &Source, new: &Source) -> Vec<usize> {
    let after = imports(new);
    let still_imported: BTreeSet<&str> = after.keys().map(|(path, _)| *path).collect();
    let new_names: HashSet<&str> = new.spellings(new.all()).collect();
    let mut before = imports(old);
    before.retain(|key, _| {
        !still_imported.contains(key.0)
            && is_named(key.1)
            && new_names.contains(&*key.1.name)
            && !is_in_a_glob(key, &after)
    });
    before.into_values().collect()
}

/// Whether the other side has the same item through a glob, and nothing else by that name.
fn is_in_a_glob(&(path, import): &(&str, &Import), others: &Imports) -> bool {
    let Some((last, module)) = import.target.split_last() else { return false };
    let has_glob = others.keys().any(|(_, other)| {
        other.name == "*" && other.target.starts_with(module) && other.target.len() == import.target.len()
    });
    has_glob && *last == import.name && others.keys().all(|(other, _)| *other != path)
}

fn is_named(import: &Import) -> bool {
    import.name != "*" && import.name != "_"
}
