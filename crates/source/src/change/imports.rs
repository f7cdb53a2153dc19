//! Compares the `use` lines of two versions of a file, by what each name stands for.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::source::{Declared, Import, Source};

/// A file's imports, each with its path in the file, and the index of its declaration.
pub fn imports(source: &Source) -> BTreeMap<(&str, &Import), usize> {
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
    let added = imports(new).into_iter().filter(|(key, _)| !before.contains_key(key));
    added
        .filter(|((_, import), _)| is_named(import) && old_names.contains(&*import.name))
        .map(|(_, at)| at)
        .collect()
}

/// The old side's imports that are gone, though the code still has their names.
pub fn withdrawn(old: &Source, new: &Source) -> Vec<usize> {
    let still_imported: BTreeSet<&str> = imports(new).into_keys().map(|(path, _)| path).collect();
    let new_names: HashSet<&str> = new.spellings(new.all()).collect();
    let gone = imports(old).into_iter().filter(|((path, _), _)| !still_imported.contains(path));
    gone.filter(|((_, import), _)| is_named(import) && new_names.contains(&*import.name))
        .map(|(_, at)| at)
        .collect()
}

fn is_named(import: &Import) -> bool {
    import.name != "*" && import.name != "_"
}
