//! How two dependency graphs differ.

use std::collections::BTreeSet;

use dissent_results::{CrateChange, Standing};
use dissent_subjects::lockfile::compatible;
use dissent_subjects::{Graph, Package, Plan};

use crate::folders::is_same_source;

/// A package's positions in the old graph and in the new.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub old: usize,
    pub new: usize,
}

#[derive(Clone)]
pub struct Changes<'a> {
    pub old: &'a Graph,
    pub new: &'a Graph,
    /// Every package that has a counterpart, changed or not. One may have several.
    pub pairs: BTreeSet<Pair>,
    pub changed: Vec<Pair>,
    /// Those of them whose files may differ, and not only their features.
    pub rewritten: Vec<Pair>,
    /// Those of them that are compiled in another way.
    pub rebuilt: Vec<Pair>,
    pub added: Vec<usize>,
    pub removed: Vec<usize>,
}

impl<'a> Changes<'a> {
    /// Compares all that the `roots` of each graph need. `is_edited` says whether two packages that
    /// Cargo didn't download have different files.
    pub fn between(
        (old, old_roots): (&'a Graph, &[usize]),
        (new, new_roots): (&'a Graph, &[usize]),
        is_edited: impl Fn(&Package, &Package) -> bool,
    ) -> Self {
        let scope = |graph: &Graph, roots: &[usize]| {
            roots.iter().flat_map(|&root| graph.closure(root)).collect::<BTreeSet<_>>()
        };
        let (old_scope, new_scope) = (scope(old, old_roots), scope(new, new_roots));
        let mut changes = Changes {
            old,
            new,
            pairs: BTreeSet::new(),
            changed: Vec::new(),
            rewritten: Vec::new(),
            rebuilt: Vec::new(),
            added: Vec::new(),
            removed: Vec::new(),
        };
        // Where several versions of a crate are locked, each is paired with what its dependent had before.
        changes.pair_from(changes.match_up(old_roots, new_roots));
        // The rest have a new dependent. They are paired with a release like them, or with one that has gone.
        for &at in &new_scope {
            if changes.pairs.iter().any(|pair| pair.new == at) {
                continue;
            }
            let package = &new.packages[at];
            let has_gone =
                |before: &Package| !new_scope.iter().any(|&now| is_same_release(before, &new.packages[now]));
            let is_kin = |before: &Package| compatible(&before.version, &package.version) || has_gone(before);
            let kin: Vec<usize> = old_scope
                .iter()
                .copied()
                .filter(|&before| old.packages[before].name == package.name && is_kin(&old.packages[before]))
                .collect();
            changes.pair_from(changes.match_up(&kin, &[at]));
        }
        let mut pairs = Vec::from_iter(changes.pairs.iter().copied());
        pairs.sort_by_key(|pair| &new.packages[pair.new].name);
        for pair in pairs {
            let (before, now) = changes.packages(pair);
            let is_rewritten =
                !is_same_release(before, now) || (!now.is_downloaded() && is_edited(before, now));
            changes.rewritten.extend(is_rewritten.then_some(pair));
            changes.changed.extend((is_rewritten || before.features != now.features).then_some(pair));
        }
        changes.added =
            new_scope.into_iter().filter(|&at| !changes.pairs.iter().any(|pair| pair.new == at)).collect();
        changes.removed =
            old_scope.into_iter().filter(|&at| !changes.pairs.iter().any(|pair| pair.old == at)).collect();
        changes
    }

    /// How the graphs under two releases differ.
    pub fn between_plans(before: &'a Plan, now: &'a Plan) -> Self {
        let is_edited = |a: &Package, b: &Package| !is_same_source(&a.folder, &b.folder);
        Changes::between((&before.graph, &[before.own]), (&now.graph, &[now.own]), is_edited)
    }

    pub fn packages(&self, pair: Pair) -> (&'a Package, &'a Package) {
        (&self.old.packages[pair.old], &self.new.packages[pair.new])
    }

    /// The changed crates that are linked in with both sides of `host`, itself included.
    pub fn changed_within(&self, host: Pair) -> Vec<Pair> {
        let (before, now) = (self.old.linked_closure(host.old), self.new.linked_closure(host.new));
        self.changed
            .iter()
            .copied()
            .filter(|pair| before.contains(&pair.old) && now.contains(&pair.new))
            .collect()
    }

    fn pair_from(&mut self, mut pending: Vec<Pair>) {
        while let Some(pair) = pending.pop() {
            if self.pairs.insert(pair) {
                let (before, now) = self.packages(pair);
                pending.extend(self.match_up(&before.dependencies, &now.dependencies));
            }
        }
    }

    /// Matches by name: the same release first, then a compatible one, then the newest that is left.
    fn match_up(&self, before: &[usize], now: &[usize]) -> Vec<Pair> {
        let (mut before, mut now, mut pairs) = (before.to_vec(), now.to_vec(), Vec::new());
        before.sort_by_key(|&at| std::cmp::Reverse(&self.old.packages[at].version));
        let tests: [fn(&Package, &Package) -> bool; 3] =
            [is_same_release, |a, b| compatible(&a.version, &b.version), |_, _| true];
        for test in tests {
            now.retain(|&at| {
                let package = &self.new.packages[at];
                let fits = |&old: &usize| {
                    self.old.packages[old].name == package.name && test(&self.old.packages[old], package)
                };
                let found = before.iter().position(fits).map(|found| before.remove(found));
                pairs.extend(found.map(|found| Pair { old: found, new: at }));
                found.is_none()
            });
        }
        pairs
    }
}

pub fn is_same_release(a: &Package, b: &Package) -> bool {
    (&a.name, &a.version, &a.source) == (&b.name, &b.version, &b.source)
}

/// The change, before anything has run.
pub fn describe(before: &Package, now: &Package) -> CrateChange {
    let gained = now.features.difference(&before.features).map(|feature| format!("+{feature}"));
    let lost = before.features.difference(&now.features).map(|feature| format!("-{feature}"));
    CrateChange {
        name: now.name.clone(),
        old: release(before),
        new: release(now),
        features: gained.chain(lost).collect(),
        standing: Standing::Failed,
        lines: None,
        through: Vec::new(),
        harnesses: Vec::new(),
        remembered: false,
        background: Default::default(),
        functions: None,
    }
}

pub fn label(package: &Package) -> String {
    format!("{}@{}", package.name, package.version)
}

/// A version, and where it is from if that isn't a registry.
pub fn release(package: &Package) -> String {
    match package.source.as_deref() {
        None => format!("{} (path)", package.version),
        Some(source) if source.starts_with("git+") => {
            format!(
                "{} (git {:.9})",
                package.version,
                source.rsplit_once('#').map_or("", |(_, commit)| commit)
            )
        }
        Some(_) => package.version.to_string(),
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn graph(packages: &[(&str, &str, &[usize])]) -> Graph {
        let package = |&(name, version, dependencies): &(&str, &str, &[usize])| Package {
            name: name.to_owned(),
            version: version.parse().unwrap(),
            source: None,
            folder: name.into(),
            is_member: false,
            features: BTreeSet::new(),
            offered_features: BTreeSet::new(),
            build_script: None,
            is_proc_macro: false,
            dependencies: dependencies.to_vec(),
            linked: dependencies.to_vec(),
            for_build: Vec::new(),
        };
        Graph { packages: packages.iter().map(package).collect(), root: "/".into() }
    }

    fn changed(old: &Graph, new: &Graph) -> Vec<String> {
        let changes = Changes::between((old, &[0]), (new, &[0]), |_, _| false);
        let line = |&pair| {
            let (before, now) = changes.packages(pair);
            format!("{} {} {}", now.name, before.version, now.version)
        };
        changes.changed.iter().map(line).collect()
    }

    #[test]
    fn a_move_to_a_version_that_was_already_locked_is_a_change() {
        let old = graph(&[
            ("app", "1.0.0", &[1, 2]),
            ("web", "1.0.0", &[3]),
            ("b64", "0.13.1", &[]),
            ("b64", "0.22.1", &[]),
        ]);
        let new = graph(&[("app", "1.0.0", &[1, 2]), ("web", "1.0.0", &[2]), ("b64", "0.22.1", &[])]);
        assert_eq!(changed(&old, &new), ["b64 0.13.1 0.22.1"]);
    }

    #[test]
    fn a_bump_under_a_replaced_dependent_is_a_change() {
        let old = graph(&[("app", "1.0.0", &[1]), ("one", "1.0.0", &[2]), ("b64", "0.21.0", &[])]);
        let new = graph(&[("app", "1.0.0", &[1]), ("two", "1.0.0", &[2]), ("b64", "0.22.1", &[])]);
        assert_eq!(changed(&old, &new), ["b64 0.21.0 0.22.1"]);
    }

    #[test]
    fn a_second_version_for_a_new_dependent_is_an_addition() {
        let old = graph(&[("app", "1.0.0", &[1]), ("b64", "0.22.1", &[])]);
        let new = graph(&[
            ("app", "1.0.0", &[1, 2]),
            ("b64", "0.22.1", &[]),
            ("web", "1.0.0", &[3]),
            ("b64", "0.13.1", &[]),
        ]);
        assert!(changed(&old, &new).is_empty());
        assert_eq!(Changes::between((&old, &[0]), (&new, &[0]), |_, _| false).added, [2, 3]);
    }
}
