//! Runs a finding's example with one of several bumps, to see which makes the change.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use dissent_engine::campaign::Lineup;
use dissent_engine::subject::Subject;
use dissent_results::{Answer, Finding};
use dissent_subjects::lockfile::CRATES_IO;
use dissent_subjects::{Flavour, Origin, Package, Pin, Recipe, dependency};
use toml::{Table, Value};

use super::blame::Alone;
use crate::changed::ChangedCrate;

pub struct SingleBumps<'a> {
    lineup: &'a Lineup<'a>,
    crates: &'a [&'a ChangedCrate],
    /// By new side and bumped crate. `None` for one that can't be built.
    built: HashMap<(usize, String), Option<Subject>>,
}

impl<'a> SingleBumps<'a> {
    pub fn new(lineup: &'a Lineup<'a>, crates: &'a [&'a ChangedCrate]) -> Self {
        SingleBumps { lineup, crates, built: HashMap::new() }
    }

    pub fn try_alone(&mut self, subject: usize, finding: &Finding, bumped: &str) -> Alone {
        let (Some(old), Some(new)) = (finding.outcomes.get("old"), finding.outcomes.get("new")) else {
            return Alone::Unknown;
        };
        if old == new || finding.needs.is_some() {
            return Alone::Unknown;
        }
        match self.answer(subject, finding, bumped) {
            Ok(answer) if answer == *new => Alone::NewAnswer,
            Ok(answer) if answer == *old => Alone::OldAnswer,
            Ok(_) => Alone::Unknown,
            Err(error) => {
                tracing::debug!("{bumped} can't be bumped alone: {error:#}");
                Alone::Unknown
            }
        }
    }

    fn answer(&mut self, subject: usize, finding: &Finding, bumped: &str) -> Result<Answer> {
        let key = (subject, bumped.to_owned());
        if !self.built.contains_key(&key) {
            let built = self.build(subject, bumped);
            self.built.insert(key.clone(), built.as_ref().ok().cloned());
            built?;
        }
        let mixed = self.built[&key].clone().context("it failed to build before")?;
        let lineup = Lineup::new(self.lineup.session, self.lineup.judge.primitive, None, vec![mixed]);
        let mut probes = lineup.probes(Flavour::Plain);
        let outcome = probes.answer(0, &finding.call.case(lineup.spec())?);
        probes.check()?;
        Ok(Answer::from(&outcome))
    }

    /// The library can't be patched, so it decides which side the other crates are put into.
    fn build(&self, subject: usize, bumped: &str) -> Result<Subject> {
        let (session, new) = (self.lineup.session, &self.lineup.subjects[subject]);
        let old = &self.lineup.subjects[self.lineup.baseline(subject).context("there is no old side")?];
        let is_library = new.library.package == bumped;
        let side = if is_library { new } else { old };
        let mut recipe = Recipe { lockfile: Some(side.plan.lockfile.clone()), ..side.recipe.clone() };
        let mut stand_ins = Vec::new();
        for changed in self.crates.iter().filter(|changed| !changed.is_same_code) {
            let (own, stand_in) = match (is_library, changed.new.name == bumped) {
                (true, false) => (&changed.new, &changed.old),
                (false, true) => (&changed.old, &changed.new),
                _ => continue,
            };
            replace(&mut recipe, own, stand_in)?;
            stand_ins.push(stand_in);
        }
        let mut mixed =
            Subject::resolve(session, &side.library, &side.name, &self.lineup.spec().name, recipe)?;
        // Cargo is content to leave a patch unused.
        for package in stand_ins {
            let is_used = mixed.plan.linked(&package.name).any(|linked| linked.folder == package.folder);
            ensure!(is_used, "nothing in the subject admits {} {}", package.name, package.version);
        }
        mixed.build(session, &[Flavour::Plain])?;
        Ok(mixed)
    }
}

/// Patches `stand_in` in by its folder, as a vendored project has only one side's copy.
fn replace(recipe: &mut Recipe, own: &Package, stand_in: &Package) -> Result<()> {
    let origin = Origin::Path(stand_in.folder.clone());
    let patches = recipe.patch.entry("crates-io").or_insert(Table::new().into());
    let patches = patches.as_table_mut().context("the patches are malformed")?;
    let count = patches.len();
    patches.retain(|key, entry| entry.get("package").and_then(Value::as_str).unwrap_or(key) != own.name);
    let was_patched = patches.len() < count;
    ensure!(was_patched || own.source.as_deref() == Some(CRATES_IO), "{} isn't from crates.io", own.name);
    patches.insert(own.name.clone(), dependency(&origin, &[]).into());

    recipe.pins.retain(|pin| pin.package != own.name);
    let features = stand_in.features.iter().cloned().collect();
    recipe.pins.push(Pin { package: own.name.clone(), origin, features });

    let mut lockfile: Table = recipe.lockfile.as_deref().unwrap_or_default().parse()?;
    if let Some(Value::Array(entries)) = lockfile.get_mut("package") {
        entries.retain(|entry| entry.get("name").and_then(Value::as_str) != Some(&own.name));
    }
    recipe.lockfile = Some(lockfile.to_string());
    Ok(())
}
