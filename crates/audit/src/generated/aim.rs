//! What the diff and the old release tell a search.

use anyhow::Result;
use dissent_engine::campaign::{Aim, Hunk, Lineup};
use dissent_engine::subject::Subject;
use dissent_harness::Seeds;
use dissent_source::Side;
use dissent_subjects::Flavour;

use crate::changed::ChangedCrate;

/// `watched` are the changed crates whose code may run.
pub fn aim(lineup: &Lineup, watched: &[&ChangedCrate]) -> Aim {
    let diffs = watched.iter().filter_map(|changed| changed.diff.as_ref().ok());
    let mut aim = Aim { words: diffs.flat_map(|diff| diff.new_literals()).collect(), ..Aim::default() };
    if lineup.interface().is_none() {
        return aim;
    }
    let Seeds { strings, numbers } = Seeds::of_package(&lineup.subjects[0].plan.package().folder);
    (aim.seeds, aim.numbers) = (strings, numbers);
    for (at, subject) in lineup.subjects.iter().enumerate() {
        let side = if lineup.judge.roles[at].is_old_side { Side::Old } else { Side::New };
        // The crates beneath have searches of their own.
        let aimed_at = watched
            .iter()
            .filter(|it| !subject.library.is_generated() || it.new.name == subject.library.package);
        let hunks = aimed_at.flat_map(|changed| {
            near_changes(subject, side, changed)
                .inspect_err(|error| tracing::debug!("no aim: {error:#}"))
                .unwrap_or_default()
        });
        aim.near_changes.push(hunks.collect());
    }
    tracing::debug!(seeds = aim.seeds.len(), near_changes = ?Vec::from_iter(aim.near_changes.iter().map(Vec::len)), "aimed");
    aim
}

fn near_changes(subject: &Subject, side: Side, changed: &ChangedCrate) -> Result<Vec<Hunk>> {
    let package = if side == Side::Old { &changed.old } else { &changed.new };
    let linked = subject.plan.linked(&package.name).find(|linked| linked.version == package.version);
    let (Some(linked), Ok(diff)) = (linked, &changed.diff) else { return Ok(Vec::new()) };
    let artifact = subject.artifact(Flavour::Guided);
    Ok(diff.counters_near_changes(
        side,
        &std::fs::read(artifact.library())?,
        &artifact.compiled_in(linked)?,
    )?)
}
