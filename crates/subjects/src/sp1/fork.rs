//! SP1's forks of libraries, which are how a program comes to use its precompiles.

use crate::library::Library;
use crate::name::Origin;
use crate::recipe::Recipe;

pub struct Fork {
    pub library: Library,
    pub recipe: Recipe,
}

/// The fork under the library's own adapters. It stands only for the pinned release, which it was made from.
pub fn fork_of(library: &Library, recipe: &Recipe) -> Option<Fork> {
    let declared = library.traits.sp1_fork.as_ref().filter(|_| recipe.origin == library.pinned)?;
    let origin = Origin::Release(declared.version.clone());
    let mut fork = Library { package: declared.package.clone(), pinned: origin.clone(), ..library.clone() };
    let [ours, theirs] = [&library.package, &fork.package].map(|package| package.replace('-', "_"));
    for adapter in &mut fork.adapters {
        // At the end, so that the adapter's lines keep their numbers.
        adapter.source += &format!("use {theirs} as {ours};\n");
    }
    Some(Fork { library: fork, recipe: Recipe { origin, ..recipe.clone() } })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lockfile;
    use crate::sp1_target::LOCKFILE;

    fn forked() -> Vec<&'static Library> {
        let forked: Vec<_> = Library::built_in().iter().filter(|it| it.traits.sp1_fork.is_some()).collect();
        assert!(!forked.is_empty());
        forked
    }

    #[test]
    fn every_fork_is_pinned() {
        let pinned = lockfile::read(LOCKFILE).unwrap();
        for fork in forked().into_iter().filter_map(|library| library.traits.sp1_fork.as_ref()) {
            let is_pinned = pinned.iter().any(|it| it.name == fork.package && it.version == fork.version);
            assert!(is_pinned, "add {} to sp1-executor/Cargo.toml", fork.package);
        }
    }

    #[test]
    fn a_fork_never_stands_for_other_code_than_it_was_made_from() {
        for library in forked() {
            let fork = |origin| fork_of(library, &Recipe { origin, ..Recipe::default() });
            assert!(fork(library.pinned.clone()).is_some());
            assert!(fork(Origin::Path("edited".into())).is_none());
            assert!(fork(Origin::Release(semver::Version::new(0, 0, 1))).is_none());
        }
    }
}
