//! The features with which a subject is built for a bare processor: those that it has here, but for any that
//! need the standard library.

use std::collections::BTreeSet;
use std::fs;

use toml::{Table, Value};

use crate::{Adapter, Graph, Package, Pin, Recipe};

/// By convention, features of these names need an operating system.
const NEEDING_A_SYSTEM: [&str; 5] = ["std", "use_std", "use-std", "rayon", "parallel"];
/// What a crate offers in place of `std`.
const ALLOC: &str = "alloc";

/// `graph` is the subject's on this machine, and `own` the library in it.
pub(crate) fn adapt(recipe: &mut Recipe, adapters: &mut [(Adapter, String)], graph: &Graph, own: &Package) {
    (recipe.features, recipe.exact_features) = (features_without_std(own, &own.features), true);
    let named = |name: &str| graph.packages.iter().find(|package| package.name == name);
    for pin in &mut recipe.pins {
        let is_it = |package: &&Package| {
            package.name == pin.package && pin.origin.version().is_none_or(|it| *it == package.version)
        };
        if let Some(package) = graph.packages.iter().find(is_it) {
            pin.features = features_without_std(package, &pin.features.iter().cloned().collect());
        }
    }
    for (name, entry) in adapters.iter_mut().flat_map(|(adapter, _)| &mut adapter.dependencies) {
        let mut table = match &*entry {
            Value::Table(table) => table.clone(),
            version => Table::from_iter([("version".to_owned(), version.clone())]),
        };
        if let Some(package) = named(table.get("package").and_then(Value::as_str).unwrap_or(name)) {
            table.insert("default-features".to_owned(), false.into());
            table.insert("features".to_owned(), features_without_std(package, &package.features).into());
            *entry = table.into();
        }
    }
}

/// A guest with no system supplies random bytes itself. From 0.3, getrandom is told so by a flag.
pub(crate) fn pin_for_random_bytes(graph: &Graph) -> Option<Pin> {
    let is_old = |it: &&Package| it.name == "getrandom" && (it.version.major, it.version.minor) == (0, 2);
    let old = graph.packages.iter().find(is_old)?;
    Some(Pin { package: old.name.clone(), origin: old.origin(), features: vec!["custom".to_owned()] })
}

/// Those of `features` that a bare processor can have.
pub fn features_without_std(package: &Package, features: &BTreeSet<String>) -> Vec<String> {
    let manifest = fs::read_to_string(package.folder.join("Cargo.toml")).unwrap_or_default();
    let manifest: Table = manifest.parse().unwrap_or_default();
    let declared = manifest.get("features").and_then(Value::as_table).cloned().unwrap_or_default();
    let mut kept: BTreeSet<&str> = features.iter().map(String::as_str).collect();
    if package.offered_features.contains(ALLOC) && features.iter().any(|it| needs_system(it, &declared)) {
        kept.insert(ALLOC);
    }
    kept.into_iter().filter(|feature| !needs_system(feature, &declared)).map(str::to_owned).collect()
}

/// Whether the feature, or one that it turns on here or in a dependency, does.
fn needs_system(feature: &str, declared: &Table) -> bool {
    let (mut pending, mut seen) = (vec![feature], BTreeSet::new());
    while let Some(entry) = pending.pop() {
        if entry.rsplit(['/', ':']).next().is_some_and(|name| NEEDING_A_SYSTEM.contains(&name)) {
            return true;
        }
        let implied = declared.get(entry).and_then(Value::as_array).into_iter().flatten();
        pending.extend(implied.filter_map(Value::as_str).filter(|&next| seen.insert(next)));
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_feature_needs_a_system_if_anything_that_it_turns_on_does() {
        let declared: Table =
            "default = ['fast', 'io']\nio = ['std']\nstd = ['alloc']\nalloc = []\nfast = ['fast']\n\
                               serde = ['serde?/std']\nthreads = ['dep:rayon']\nstdlib-free = []"
                .parse()
                .unwrap();
        let needing: Vec<&str> =
            declared.keys().map(String::as_str).filter(|it| needs_system(it, &declared)).collect();
        assert_eq!(BTreeSet::from_iter(needing), ["default", "io", "serde", "std", "threads"].into());
    }
}
