//! What is listed for a person to read.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_results::{BuildCode, Power, Review, ReviewKind};
use dissent_source::{Target, is_beside_the_library};
use dissent_subjects::Package;

use super::charge::{lines, targets};
use super::gains;
use crate::changes::{Changes, Pair, release};
use crate::folders::{differing_files, is_binary};
use crate::shelf::{Held, Side};

const MOST_ITEMS: usize = 4;

/// One for each power that has uses which the old side lacked, and which aren't `failing`.
pub fn new_uses(changes: &Changes, at: usize, old: &[Held], new: &[Held], failing: &[Held]) -> Vec<Review> {
    let mut fresh = gains::unmatched(old, new);
    fresh.retain(|Held { usage, .. }| {
        let is_mention = usage.is_doubtful && usage.target == Target::Given;
        usage.target != Target::Ordinary
            && !is_mention
            && failing.iter().all(|it| it.usage.power != usage.power)
    });
    let (known, used) = (targets(old), BTreeSet::from_iter(old.iter().map(|held| &held.usage.what)));
    let mut reviews = Vec::new();
    for power in Power::ALL {
        let count = |uses: &[Held]| uses.iter().filter(|held| held.usage.power == power).count();
        let uses: Vec<Held> = fresh.iter().filter(|held| held.usage.power == power).cloned().collect();
        let mut items: Vec<String> = targets(&uses).into_iter().filter(|it| !known.contains(it)).collect();
        // A line that was only edited, or moved, is no new use.
        let has_new_item = uses.iter().any(|held| !used.contains(&held.usage.what));
        if uses.is_empty() || (items.is_empty() && !has_new_item && count(new) <= count(old)) {
            continue;
        }
        if items.is_empty() {
            items.extend(uses.iter().map(|held| held.usage.what.clone()).collect::<BTreeSet<_>>());
        }
        items.truncate(MOST_ITEMS);
        let review = Review::new(ReviewKind::NewUse, &changes.new.packages[at].name, items.join(", "));
        reviews.push(Review { power: Some(power), lines: lines(&uses, changes, at), ..review });
    }
    reviews
}

/// The files that reading says nothing about.
pub fn other_files(old: Side, new: Side, pair: Pair) -> Result<Vec<Review>> {
    let (before, now) = (old.package(pair.old), new.package(pair.new));
    let mut reviews = Vec::new();
    for file in differing_files(&before.folder, &now.folder, is_binary) {
        let name = file.display().to_string();
        // A build script may take its payload from among the tests.
        if !is_beside_the_library(&name) || now.build_script.is_some() {
            reviews.push(Review::new(ReviewKind::NewBinaryFile, &now.name, name));
        }
    }
    let earlier = &old.reading(pair.old)?.foreign_sources;
    for (name, digest) in &new.reading(pair.new)?.foreign_sources {
        if earlier.get(name) != Some(digest) {
            reviews.push(Review::new(ReviewKind::ChangedForeignCode, &now.name, name.clone()));
        }
    }
    Ok(reviews)
}

pub fn added(side: Side, at: usize, library: &[Held], build_code: &[Held]) -> Review {
    let package = side.package(at);
    let uses = library.iter().cloned().chain(gains::extraordinary(build_code));
    let dependents = side.graph.packages.iter().filter(|it| it.dependencies.contains(&at));
    Review {
        build_code: build_code_of(package),
        powers: uses.map(|held| held.usage.power).collect::<BTreeSet<_>>().into_iter().collect(),
        brought_by: dependents.map(|it| it.name.clone()).collect::<BTreeSet<_>>().into_iter().collect(),
        ..Review::new(ReviewKind::Added, &package.name, release(package))
    }
}

pub fn build_code_of(package: &Package) -> Option<BuildCode> {
    let script = package.build_script.as_ref().map(|_| BuildCode::BuildScript);
    package.is_proc_macro.then_some(BuildCode::ProceduralMacro).or(script)
}
