//! A crate with no adapter of its own, reached through a library that is built on it.

use anyhow::{Context, Result};
use dissent_engine::session::Session;
use dissent_engine::subject::{Subject, ends_audit, name_of};
use dissent_subjects::{DEFAULT_MODE, Library, Origin, Package, Pin, Recipe, dependency, lockfile};
use semver::Version;

use crate::plan::{Job, Recipes, Role};

/// Host releases that are resolved, newest first, before giving up.
const MOST_TRIED: usize = 12;

/// Whether some library says that this crate does its real work.
pub(crate) fn is_declared(libraries: &[Library], package: &str) -> bool {
    libraries.iter().any(|library| library.underneath.iter().any(|name| name == package))
}

/// The jobs for an old guest and a new one. `watched` are their positions in the plan.
pub(crate) fn jobs(
    session: &Session,
    guests: [Guest; 2],
    is_called: bool,
    watched: &[usize],
) -> Result<Vec<Job>> {
    let package = &guests[1].package.name;
    let (mut jobs, mut failure) = (Vec::new(), None);
    for (library, primitive) in hosts(&session.libraries, package, is_called) {
        match recipes(session, (library, primitive), &guests) {
            Ok(recipes) => jobs.push(Job {
                library: library.clone(),
                primitive: primitive.to_owned(),
                name: name_of(library, DEFAULT_MODE),
                recipes: vec![Recipes { old: recipes[0].clone(), new: recipes[1].clone() }],
                watched: watched.to_vec(),
                audited: package.clone(),
                role: Role::Adapter,
            }),
            Err(error) if ends_audit(&error) => return Err(error),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    // One host is enough, where another has no release that is built on these versions.
    match failure {
        Some(error) if jobs.is_empty() => Err(error),
        _ => Ok(jobs),
    }
}

/// The libraries to reach a crate through, with their typical primitives: of those that declare it, the
/// first in each family; or else the first that has it in its graph. A crate that `is_called` by an adapter
/// of its own isn't worth the builds of a heavy host.
fn hosts<'a>(libraries: &'a [Library], package: &str, is_called: bool) -> Vec<(&'a Library, &'a str)> {
    let contains = |library: &&Library| {
        let locked =
            library.pinned_lockfile().and_then(|text| lockfile::entries(text).ok()).unwrap_or_default();
        !library.heavy && library.package != package && locked.iter().any(|entry| entry.name == package)
    };
    let mut hosts: Vec<&Library> =
        libraries.iter().filter(|library| library.underneath.iter().any(|name| name == package)).collect();
    hosts.retain(|library| !(is_called && library.heavy));
    hosts.dedup_by_key(|library| &library.family);
    if hosts.is_empty() && !is_called {
        hosts.extend(libraries.iter().find(contains));
    }
    let typical = |library: &'a Library| {
        library
            .primitives()
            .into_iter()
            .filter(|name| library.is_typical(name))
            .map(move |name| (library, name))
    };
    hosts.into_iter().flat_map(typical).collect()
}

/// A crate that must lie under the host.
pub struct Guest<'a> {
    pub package: &'a Package,
    pub features: Vec<String>,
}

/// A recipe for each guest: on the newest host release that admits them all, or else on the newest for each.
pub fn recipes(session: &Session, host: (&Library, &str), guests: &[Guest]) -> Result<Vec<Recipe>> {
    if let Some(recipes) = newest(session, host, guests)? {
        return Ok(recipes);
    }
    let alone = |guest: &Guest| {
        let found = if guests.len() > 1 { newest(session, host, std::slice::from_ref(guest))? } else { None };
        found.and_then(|mut recipes| recipes.pop()).with_context(|| {
            let Package { name, version, .. } = guest.package;
            format!("no release of {} that an adapter covers is built on {name} {version}. Choose another version, or write an adapter with `dissent init --adapter {name}`", host.0.name)
        })
    };
    guests.iter().map(alone).collect()
}

fn newest(
    session: &Session,
    (library, primitive): (&Library, &str),
    guests: &[Guest],
) -> Result<Option<Vec<Recipe>>> {
    let releases = session.workshop.releases(&library.package)?;
    let candidates = releases.iter().rev().filter(|release| {
        let admits = |guest: &Guest| {
            release
                .requirement(&guest.package.name)
                .is_none_or(|wanted| wanted.matches(&guest.package.version))
        };
        !release.yanked
            && library.adapter(primitive, DEFAULT_MODE, &release.version).is_ok()
            && guests.iter().all(admits)
    });
    'releases: for release in candidates.take(MOST_TRIED) {
        let (mut recipes, mut lockfile) = (Vec::new(), None);
        for guest in guests {
            let recipe = Recipe { lockfile, ..recipe(session, &release.version, guest) };
            let subject = match Subject::resolve(
                session,
                library,
                &name_of(library, DEFAULT_MODE),
                primitive,
                recipe.clone(),
            ) {
                Ok(subject) if lies_under(&subject, guest.package) => subject,
                Err(error) if ends_audit(&error) => {
                    return Err(error);
                }
                _ => continue 'releases,
            };
            lockfile = Some(subject.plan.lockfile);
            recipes.push(recipe);
        }
        return Ok(Some(recipes));
    }
    Ok(None)
}

/// Cargo is content to put a second version beside the one asked for, and let the host use that.
fn lies_under(subject: &Subject, package: &Package) -> bool {
    subject.plan.linked(&package.name).any(|linked| {
        linked.version == package.version
            && linked.source == package.source
            && (linked.source.is_some() || linked.folder == package.folder)
    })
}

fn recipe(session: &Session, host: &Version, guest: &Guest) -> Recipe {
    let (name, origin) = (guest.package.name.clone(), guest.package.origin());
    let mut patch = toml::Table::new();
    if guest.package.source.as_deref() != Some(lockfile::CRATES_IO) {
        patch.insert(
            "crates-io".to_owned(),
            toml::Table::from_iter([(name.clone(), dependency(&origin, &[]).into())]).into(),
        );
    }
    Recipe {
        origin: Origin::Release(host.clone()),
        pins: vec![Pin { package: name, origin, features: guest.features.clone() }],
        patch,
        source_settings: session.mirrors.clone(),
        ..Recipe::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heavy_host_is_built_only_for_a_crate_that_nothing_else_calls() {
        let libraries = Library::built_in();
        let first =
            |package, is_called| hosts(libraries, package, is_called).first().map(|host| host.0.name.clone());
        assert_eq!(first("bellman", false).as_deref(), Some("groth16"));
        assert_eq!(first("bellman", true), None);
        assert_eq!(first("blst", true), None);
        assert_eq!(first("subtle", true).as_deref(), Some("ed25519-dalek"));
    }
}
