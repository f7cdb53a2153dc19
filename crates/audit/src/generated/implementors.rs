//! A crate that is generic over another's trait, as a block mode is over a cipher, can't be called alone. Its docs
//! name a crate that has such a type, and that one is linked in too.

use std::collections::BTreeSet;
use std::fs;

use dissent_engine::session::Session;
use dissent_engine::subject::Subject;
use dissent_subjects::Package;
use toml::{Table, Value};

use crate::plan::{Job, Recipes};
use crate::sides::Sides;

/// Each costs a resolution of both sides.
const MOST_TRIED: usize = 3;

/// The development dependencies from the registry that a release's docs use, with their versions.
pub fn candidates(package: &Package) -> Table {
    let read = |file: &str| fs::read_to_string(package.folder.join(file)).unwrap_or_default();
    let manifest: Table = read("Cargo.toml").parse().unwrap_or_default();
    let docs = read("src/lib.rs") + &read("README.md");
    let mut found = Table::new();
    for (name, entry) in manifest.get("dev-dependencies").and_then(Value::as_table).into_iter().flatten() {
        let is_elsewhere = ["path", "git", "registry", "package"].iter().any(|key| entry.get(key).is_some());
        let is_dependency = package_entry(&manifest, name).is_some_and(|it| it.get("optional").is_none());
        if let Some(version) = entry.get("version").unwrap_or(entry).as_str()
            && !is_elsewhere
            && !is_dependency
            && docs.contains(&format!("{}::", name.replace('-', "_")))
        {
            found.insert(name.clone(), version.into());
        }
    }
    found
}

/// The job's sides with the first of the candidates that rests on one of `trait_crates`.
pub fn sides_with(
    session: &Session,
    job: &Job,
    recipes: &Recipes,
    candidates: Table,
    trait_crates: &BTreeSet<String>,
) -> Option<Sides> {
    for (name, version) in candidates.into_iter().take(MOST_TRIED) {
        let mut job = job.clone();
        job.library.adapters[0].dependencies.insert(name.clone(), version);
        let Ok(sides) = Sides::by_recipes(session, &job, recipes) else { continue };
        let [old, new] = sides.pair();
        let (Some(before), Some(now)) = (linked(old, &name), linked(new, &name)) else { continue };
        let has_trait =
            |&at: &usize| trait_crates.contains(&old.plan.graph.packages[at].name.replace('-', "_"));
        // Its own changes would be taken for those of the audited crate.
        if before.folder == now.folder && before.linked.iter().any(has_trait) {
            tracing::debug!(name, "linked for its implementors");
            return Some(sides);
        }
    }
    None
}

fn package_entry<'a>(manifest: &'a Table, name: &str) -> Option<&'a Value> {
    manifest.get("dependencies")?.get(name)
}

fn linked<'a>(subject: &'a Subject, name: &str) -> Option<&'a Package> {
    subject.plan.graph.packages.iter().find(|package| package.name == name)
}
