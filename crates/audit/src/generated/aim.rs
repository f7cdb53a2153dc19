//! What the diff and the old release tell a search.

use std::collections::HashSet;

use anyhow::Result;
use dissent_engine::campaign::{Aim, Hunk, Lineup};
use dissent_engine::subject::Subject;
use dissent_harness::Seeds;
use dissent_oracles::calls::Function;
use dissent_source::{Side, words_of};
use dissent_subjects::Flavour;

use crate::changed::ChangedCrate;
use crate::context::AdvisoryText;

/// `watched` are the changed crates whose code may run.
pub fn aim(lineup: &Lineup, watched: &[&ChangedCrate], advisory: Option<&AdvisoryText>) -> Aim {
    let diffs = watched.iter().filter_map(|changed| changed.diff.as_ref().ok());
    let mut aim = Aim { words: diffs.flat_map(|diff| diff.new_literals()).collect(), ..Aim::default() };
    if lineup.interface().is_none() {
        return aim;
    }
    let Seeds { strings, numbers } = Seeds::of_package(&lineup.subjects[0].plan.package().folder);
    (aim.seeds, aim.numbers) = (strings, numbers);
    advisory.iter().for_each(|advisory| add_advisory(&mut aim, lineup, advisory));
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

/// A fix often comes with a test of the very input, and an advisory often quotes it.
fn add_advisory(aim: &mut Aim, lineup: &Lineup, advisory: &AdvisoryText) {
    let fixed = Seeds::of_package(&lineup.subjects[lineup.subjects.len() - 1].plan.package().folder);
    let (quoted, known) =
        (Seeds::of_markdown(&advisory.description), HashSet::<&Vec<u8>>::from_iter(&aim.seeds));
    aim.examples = fixed.strings.into_iter().filter(|it| !known.contains(it)).chain(quoted.strings).collect();
    aim.words.extend(aim.examples.iter().cloned());
    aim.numbers.extend(fixed.numbers.into_iter().chain(quoted.numbers));
    let functions = lineup.interface().into_iter().flat_map(|it| it.functions.iter().enumerate());
    let is_named =
        |function: &Function| advisory.functions.iter().any(|path| is_same_function(path, &function.name));
    aim.functions = functions.filter(|(_, function)| is_named(function)).map(|(at, _)| at).collect();
}

/// An advisory may give any path to a function, a private one too, and some name a whole type.
pub fn is_same_function(path: &str, name: &str) -> bool {
    let words: Vec<&str> = words_of(name).collect();
    let is_type = |word: &&str| word.starts_with(char::is_uppercase);
    let mut segments = path.rsplit("::");
    match (segments.next(), segments.next()) {
        (Some(last), _) if is_type(&last) => words.contains(&last),
        (Some(last), owner) => {
            words.last() == Some(&last) && owner.filter(is_type).is_none_or(|it| words.contains(&it))
        }
        (None, _) => false,
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_advisorys_path_names_a_function_by_its_last_parts() {
        for (path, name, is_same) in [
            ("a::private::parse", "a::parse", true),
            ("a::Map::from_iter", "<Map<_> as FromIterator<_>>::from_iter", true),
            ("a::m::Parser", "a::Parser::next", true),
            ("a::Map::get", "a::Set::get", false),
            ("a::parse", "a::parse::Error::new", false),
        ] {
            assert_eq!(is_same_function(path, name), is_same, "{path} {name}");
        }
    }
}
