//! An old release may not build with today's releases of its dependencies. These are the ones of its own time.

use dissent_engine::files;
use dissent_engine::session::Session;
use dissent_subjects::{Origin, Package, Pin, Plan, Recipe};
use semver::Version;

const LOCKFILE_LIMIT_MIB: u64 = 16;

/// The lockfile that the crate was published with, if it has one.
pub fn published_lockfile(package: &Package) -> Option<String> {
    files::read_text(&package.folder.join("Cargo.lock"), LOCKFILE_LIMIT_MIB)
        .ok()
        .filter(|_| package.source.is_some())
}

/// `plan` is what `recipe` resolves to today. With no lockfile to go by, the crates that are released in step with
/// it are held back to its own version.
pub fn recipe_of_its_time(session: &Session, plan: &Plan, recipe: &Recipe) -> Recipe {
    let own = plan.package();
    if let lockfile @ Some(_) = published_lockfile(own) {
        return Recipe { lockfile, ..recipe.clone() };
    }
    let is_in_step =
        |version: &Version| (version.major, version.minor) == (own.version.major, own.version.minor);
    let mut pins = recipe.pins.clone();
    for dependency in own.dependencies.iter().map(|&at| &plan.graph.packages[at]) {
        if dependency.is_from_crates_io()
            && is_in_step(&dependency.version)
            && dependency.version > own.version
        {
            let releases = session.workshop.releases(&dependency.name).unwrap_or_default();
            let held = releases
                .into_iter()
                .map(|it| it.version)
                .filter(|it| is_in_step(it) && *it <= own.version)
                .max();
            pins.extend(held.map(|version| Pin {
                package: dependency.name.clone(),
                origin: Origin::Release(version),
                features: Vec::new(),
            }));
        }
    }
    Recipe { pins, ..recipe.clone() }
}
