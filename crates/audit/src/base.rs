//! `audit --base REV`: all that changed between a revision's lockfile and the working tree's.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use dissent_engine::project::Project;
use dissent_engine::subject::{ends_audit, name_of};
use dissent_results::Event;
use dissent_results::{CrateChange, Report};
use dissent_subjects::lockfile::compatible;
use dissent_subjects::process::interrupted;
use dissent_subjects::{DEFAULT_MODE, Library, Package};

use super::Auditor;
use super::changes::{self, Changes, Pair};
use super::job::{Draft, Job, primitives_of};
use super::reach::Reach;
use super::revision::Base;
use super::underneath::Guest;

/// A changed crate, and why it is untested so far.
struct Standing {
    change: CrateChange,
    why: Option<String>,
}

impl Auditor<'_> {
    pub fn base(&self, base: &Base, seed: u64, report: &mut Report) -> Result<()> {
        let session = self.session;
        session.reporter.event(Event::ReadingGraphs);
        let [old, new] = base.projects(session)?;
        let members = |project: &Project| {
            (0..project.graph.packages.len())
                .filter(|&at| project.graph.packages[at].is_member)
                .collect::<Vec<_>>()
        };
        let changes =
            Changes::between((&old.graph, &members(&old)), (&new.graph, &members(&new)), |_, now| {
                base.is_edited(now, &new)
            });

        // The project's own crates count only where an adapter calls them.
        let is_counted = |&&(_, now): &&Pair| {
            !new.graph.packages[now].is_member || self.libraries_of(&new.graph.packages[now]).next().is_some()
        };
        let standing = |&pair: &Pair| {
            let (before, now) = changes.packages(pair);
            (pair, Standing { change: changes::describe(before, now), why: None })
        };
        let mut standings: BTreeMap<Pair, Standing> =
            changes.changed.iter().filter(is_counted).map(standing).collect();
        report.crates = Some(standings.values().map(|standing| standing.change.clone()).collect());
        let suspects: Vec<Pair> =
            changes.changed.iter().copied().filter(|pair| !new.graph.packages[pair.1].is_member).collect();
        self.check_builds(&changes, &suspects, report)?;

        let planned = self.plan(&changes, [&old, &new], &standings, report);
        let budgets = self.budgets(planned.iter().map(|(_, job)| job.as_ref().ok()), seed);
        let mut reach = Reach::default();
        for ((watched, job), budget) in planned.into_iter().zip(budgets).take_while(|_| !interrupted()) {
            let mut job = match job.and_then(|mut job| job.build(session).map(|()| job)) {
                Ok(job) => job,
                Err(error) if ends_audit(&error) => {
                    return Err(error);
                }
                Err(error) => {
                    standings
                        .iter_mut()
                        .filter(|(pair, _)| watched.contains(pair))
                        .for_each(|(_, standing)| standing.why = Some(format!("{error:#}")));
                    continue;
                }
            };
            job.watched = watched
                .iter()
                .map(|&pair| changes.packages(pair))
                .map(|(old, new)| (old.clone(), new.clone()))
                .collect();
            for (pair, verdict) in watched.iter().zip(self.run(job, budget, &mut reach, report)?) {
                let Some(Standing { change, why }) = standings.get_mut(pair) else { continue };
                change.tested |= verdict.shortfall.is_none();
                let is_news = verdict.shortfall.is_none() && !change.through.contains(&verdict.through);
                change.through.extend(is_news.then_some(verdict.through));
                *why = verdict.shortfall;
            }
        }
        self.account(standings.into_values().chain(uncompiled(&old, &new)).collect(), report);
        reach.report(self.require_reach, report);
        Ok(())
    }

    /// Each job, with the changed crates that it may test.
    fn plan(
        &self,
        changes: &Changes,
        projects: [&Project; 2],
        standings: &BTreeMap<Pair, Standing>,
        report: &mut Report,
    ) -> Vec<(Vec<Pair>, Result<Job>)> {
        let (mut planned, mut bystanders) = (Vec::new(), Vec::new());
        for &host in &changes.pairs {
            let (before, now) = changes.packages(host);
            for library in self.libraries_of(now) {
                let watched = changes.changed_within(host);
                let weight = |&&pair: &&Pair| (pair == host, self.is_wanted(&changes.packages(pair).1.name));
                let Some(audited) = watched.iter().max_by_key(weight) else { continue };
                let name = &changes.packages(*audited).1.name;
                if library.is_built_in && weight(&audited) == (false, false) {
                    bystanders.push((library, host, watched.clone(), name));
                    continue;
                }
                for primitive in primitives_of(library, [before, now], report) {
                    planned.push((watched.clone(), self.job(library, primitive, projects, host, name)));
                }
            }
        }
        // A crate such as libc lies under most libraries, and one primitive of one of them is enough for it.
        bystanders
            .sort_by_key(|(library, _, watched, _)| (library.traits.shares_build, Reverse(watched.len())));
        for (library, host, watched, name) in bystanders {
            let is_planned = |pair| planned.iter().any(|(others, _): &(Vec<Pair>, _)| others.contains(pair));
            if !library.heavy && !watched.iter().all(is_planned) {
                let primitive = library.primitives_in(&[&changes.packages(host).1.version])[0];
                planned.push((watched, self.job(library, primitive, projects, host, name)));
            }
        }
        // A crate that lies under none of the project's own libraries is audited under ours.
        for &pair in standings.keys() {
            let (before, now) = changes.packages(pair);
            if self.is_wanted(&now.name) && !planned.iter().any(|(watched, _)| watched.contains(&pair)) {
                let guests = [before, now]
                    .map(|package| Guest { package, features: package.features.iter().cloned().collect() });
                match self.jobs_through_hosts(guests, false) {
                    Ok(jobs) => planned.extend(jobs.into_iter().map(|job| (vec![pair], Ok(job)))),
                    Err(error) => planned.push((vec![pair], Err(error))),
                }
            }
        }
        planned
    }

    fn job(
        &self,
        library: &Library,
        primitive: &str,
        [old, new]: [&Project; 2],
        host: Pair,
        audited: &str,
    ) -> Result<Job> {
        let session = self.session;
        let resolve = |old, new| {
            Draft { library, primitive, name: name_of(library, DEFAULT_MODE), old, new }
                .resolve(session, audited)
        };
        resolve(old.recipe(host.0), new.recipe(host.1)).or_else(|error| {
            match (old.recipe_beyond_vendor(session, host.0), new.recipe_beyond_vendor(session, host.1)) {
                (None, None) => Err(error),
                (before, now) => resolve(
                    before.unwrap_or_else(|| old.recipe(host.0)),
                    now.unwrap_or_else(|| new.recipe(host.1)),
                ),
            }
        })
    }

    fn account(&self, mut standings: Vec<Standing>, report: &mut Report) {
        standings.sort_by(|a, b| a.change.name.cmp(&b.change.name));
        for Standing { change, why } in standings.iter().filter(|standing| !standing.change.tested) {
            let is_required = self.session.config.require.contains(&change.name);
            let fails = is_required || (self.is_wanted(&change.name) && why.as_deref() != Some(UNCOMPILED));
            let why = match why {
                Some(why) => why.clone(),
                None if interrupted() => "the run was interrupted".to_owned(),
                None if is_required => format!(
                    "dissent.toml requires it, and no adapter calls it; write one with `dissent init --adapter {}`",
                    change.name
                ),
                None => "no adapter calls it".to_owned(),
            };
            report.untested(change.to_string(), why, fails);
        }
        report.crates = Some(standings.into_iter().map(|standing| standing.change).collect());
    }

    fn libraries_of(&self, package: &Package) -> impl Iterator<Item = &Library> {
        self.session.libraries.iter().filter(|library| library.package == package.name)
    }

    /// We can test this crate, or the user says that we must.
    fn is_wanted(&self, name: &str) -> bool {
        let covers = |library: &Library| {
            library.package == name || library.underneath.iter().any(|under| under == name)
        };
        self.session.libraries.iter().any(covers)
            || self.session.config.require.iter().any(|required| required == name)
    }
}

const UNCOMPILED: &str = "locked, but not compiled for this target with the default features";

/// Crates whose version changed in the lockfile alone.
fn uncompiled(old: &Project, new: &Project) -> Vec<Standing> {
    let is_compiled = |name: &str, version: &semver::Version| {
        new.graph.packages.iter().any(|package| package.name == name && package.version == *version)
    };
    let fresh = new
        .locked
        .iter()
        .filter(|entry| !old.locked.contains(entry) && !is_compiled(&entry.name, &entry.version));
    let standing = |now: &dissent_subjects::lockfile::Entry| {
        let gone =
            || old.locked.iter().filter(|before| before.name == now.name && !new.locked.contains(before));
        let before = gone().find(|before| compatible(&before.version, &now.version));
        let before = before.or_else(|| gone().rfind(|before| before.version < now.version))?;
        let (name, old, new) = (now.name.clone(), before.version.to_string(), now.version.to_string());
        let change = CrateChange { name, old, new, features: Vec::new(), tested: false, through: Vec::new() };
        Some(Standing { change, why: Some(UNCOMPILED.to_owned()) })
    };
    fresh.filter_map(standing).collect()
}
