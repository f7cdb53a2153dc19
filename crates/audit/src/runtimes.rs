//! `audit RUNTIME OLD NEW`, for two executables behind a pipe.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use dissent_engine::campaign::{Budget, Campaign, Lineup};
use dissent_engine::subject::{self, Subject, family_of, modes_for};
use dissent_results::Event;
use dissent_results::{CrateChange, Report};
use dissent_subjects::process::interrupted;
use dissent_subjects::{DEFAULT_MODE, Error, Library, Origin, Recipe, SubjectName};

use super::Auditor;

/// For each family, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(5);

impl Auditor<'_> {
    pub fn runtimes(
        &self,
        library: &Library,
        name: &SubjectName,
        origins: [&Origin; 2],
        seed: u64,
        report: &mut Report,
    ) -> Result<()> {
        let (mut lineups, mut lack) = (Vec::new(), None);
        for primitive in library.primitives() {
            let mut pairs = Vec::new();
            for mode in modes_for(library, primitive)
                .filter(|mode| [DEFAULT_MODE, mode].contains(&name.mode.as_str()))
            {
                self.session.reporter.event(Event::StartingPeer { name: &library.name, primitive });
                let name = SubjectName { mode: mode.to_owned(), ..name.clone() };
                let side = |which: &str, origin: &Origin| {
                    let recipe = Recipe { origin: origin.clone(), ..Recipe::default() };
                    Subject::resolve(self.session, library, &name, primitive, recipe)
                        .with_context(|| format!("the {which} side, {origin}"))
                };
                let is_missing = |side: &Result<Subject>| {
                    side.as_ref()
                        .is_err_and(|error| matches!(error.downcast_ref(), Some(Error::NoRuntime(_))))
                };
                let (old, new) = (side("old", origins[0]), side("new", origins[1]));
                // What the old side could do, the new one is expected to.
                let (is_lost, is_absent) = (old.is_ok() && is_missing(&new), is_missing(&old));
                match old.and_then(|old| Ok((Some(old), new?))) {
                    Ok(pair) => pairs.push(pair),
                    Err(error) if is_lost || is_absent => {
                        report.untested(primitive, format!("{error:#}"), is_lost);
                        lack.get_or_insert(error);
                    }
                    Err(error) => return Err(error),
                }
            }
            let primitive = subject::primitive(primitive)?;
            lineups.extend(
                (!pairs.is_empty()).then(|| {
                    Lineup::of_audit(self.session, primitive, None, pairs, Some(library.name.clone()))
                }),
            );
        }
        if let Some(error) = lack.filter(|_| lineups.is_empty()) {
            return Err(error);
        }
        ensure!(
            !lineups.is_empty(),
            "{} has no mode `{}`; see `dissent list base64`",
            library.name,
            name.mode
        );

        let [old, new] = [0, 1].map(|side| {
            lineups[0].subjects[side]
                .plan
                .program
                .as_ref()
                .map(|program| program.version.clone())
                .unwrap_or_default()
        });
        let mut families: Vec<_> = lineups.iter().map(|lineup| family_of(&lineup.spec().name)).collect();
        let all = families.clone();
        families.sort_unstable();
        families.dedup();
        let each = Budget::of(self.search, DEFAULT_TIME, families.len(), seed);
        for (lineup, family) in lineups.iter().zip(&all).take_while(|_| !interrupted()) {
            let members = all.iter().filter(|other| *other == family).count() as u32;
            let budget = Budget { time: each.time.map(|time| time / members), ..each.clone() };
            Campaign::run(lineup, budget, Vec::new(), self.output, report)?;
        }
        let (name, tested) = (library.name.clone(), report.comparisons > 0);
        report.crates =
            Some(vec![CrateChange { name, old, new, features: Vec::new(), tested, through: Vec::new() }]);
        report.untested(
            "reach",
            "a runtime's source isn't read, so there is no telling which changed lines ran",
            self.require_reach,
        );
        report.aside("leaks, taint and costs", "time can't be measured through a pipe");
        Ok(())
    }
}
