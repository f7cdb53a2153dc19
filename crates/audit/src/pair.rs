//! `audit CRATE OLD NEW`.

use anyhow::{Context, Result};
use dissent_engine::subject::{ends_audit, is_environmental, name_of};
use dissent_results::Event;
use dissent_results::{CrateChange, Report};
use dissent_subjects::process::interrupted;
use dissent_subjects::{DEFAULT_MODE, Library, Origin, Package, Plan, Recipe, SubjectName};

use super::Auditor;
use super::build_change::is_same_source;
use super::changes::{self, Changes};
use super::job::{Draft, Job, primitives_of};
use super::reach::Reach;
use super::underneath::{self, Guest};

impl Auditor<'_> {
    pub fn pair(
        &self,
        name: &SubjectName,
        old: &Origin,
        new: &Origin,
        seed: u64,
        report: &mut Report,
    ) -> Result<()> {
        let session = self.session;
        let is_named = |library: &&Library| library.name == name.library;
        let package =
            session.libraries.iter().find(is_named).map_or(&name.library, |library| &library.package);
        // A user's adapter for the crate is run beside ours, unless it alone was named.
        let libraries: Vec<&Library> = session
            .libraries
            .iter()
            .filter(|library| is_named(library) || library.package == name.library)
            .collect();
        let recipe = |origin: &Origin| Recipe {
            origin: origin.clone(),
            features: name.features.clone(),
            source_settings: session.mirrors.clone(),
            ..Recipe::default()
        };

        session.reporter.event(Event::ReadingCrate { name: package });
        let start = libraries.first().and_then(|library| library.pinned_lockfile()).map(str::to_owned);
        let before = session
            .workshop
            .inspect(package, &Recipe { lockfile: start, ..recipe(old) })
            .with_context(|| format!("the old side, {package}@{old}"))?;
        let now = session
            .workshop
            .inspect(package, &Recipe { lockfile: Some(before.lockfile.clone()), ..recipe(new) });
        let now = now.with_context(|| format!("the new side, {package}@{new}"))?;
        let mut change = CrateChange {
            old: old.to_string(),
            new: new.to_string(),
            ..changes::describe(before.package(), now.package())
        };
        change.features.clear();
        report.crates.get_or_insert_default().push(change.clone());
        let changes = compare(&before, &now);
        self.check_builds(&changes, &changes.changed, report)?;

        let mut jobs = Vec::new();
        for library in &libraries {
            for primitive in primitives_of(library, [before.package(), now.package()], report) {
                let name = SubjectName { library: library.name.clone(), ..name.clone() };
                jobs.push(
                    Draft { library, primitive, name, old: recipe(old), new: recipe(new) }
                        .resolve(session, package)?,
                );
            }
        }
        // The features that an adapter turns on can bring in more than the bare crate does.
        for (old, new) in jobs.iter().map(Job::main_sides).filter_map(|(old, new)| Some((old?, new))) {
            let changes = compare(&old.plan, &new.plan);
            self.check_builds(&changes, &changes.changed, report)?;
        }
        // A crate with an adapter of its own also runs under the light libraries that say they rest on it.
        let direct_jobs = jobs.len();
        if libraries.is_empty()
            || session.libraries.iter().any(|library| library.underneath.contains(package))
        {
            match self.jobs_through_hosts(
                [before.package(), now.package()]
                    .map(|package| Guest { package, features: name.features.clone() }),
                direct_jobs > 0,
            ) {
                Ok(more) => jobs.extend(more),
                Err(error) if libraries.is_empty() || is_environmental(&error) => return Err(error),
                Err(error) => report.aside(format!("{package} under other libraries"), format!("{error:#}")),
            }
        }
        // A fork's own sub-crates are as much a part of the change as it is.
        let is_fork = now.package().source.as_deref().is_none_or(|source| source.starts_with("git+"));
        let is_part = |(_, part): &(&Package, &Package)| {
            is_fork && part.name != *package && part.source == now.package().source
        };
        let parts = changes.changed.iter().map(|&pair| changes.packages(pair)).filter(is_part);
        let watched: Vec<(Package, Package)> = [(before.package(), now.package())]
            .into_iter()
            .chain(parts)
            .map(|(old, new)| (old.clone(), new.clone()))
            .collect();

        let mut shortfall =
            Some(format!("no adapter calls it; write one with `dissent init --adapter {package}`"));
        let (budgets, mut reach) = (self.budgets(jobs.iter().map(Some), seed), Reach::default());
        for (at, (mut job, budget)) in
            jobs.into_iter().zip(budgets).enumerate().take_while(|_| !interrupted())
        {
            job.build(session)?;
            job.watched.clone_from(&watched);
            let verdict = self.run(job, budget, &mut reach, report)?.swap_remove(0);
            change.tested |= verdict.shortfall.is_none();
            let is_news = at >= direct_jobs
                && verdict.shortfall.is_none()
                && !change.through.contains(&verdict.through);
            change.through.extend(is_news.then_some(verdict.through));
            shortfall = verdict.shortfall;
        }
        if let Some(why) = shortfall.filter(|_| !change.tested && !interrupted()) {
            report.gap(package, why);
        }
        report.crates = Some(vec![change]);
        reach.report(self.require_reach, report);
        Ok(())
    }

    /// The jobs for an old guest and a new one.
    pub(super) fn jobs_through_hosts(&self, guests: [Guest; 2], is_called: bool) -> Result<Vec<Job>> {
        let package = &guests[1].package.name;
        let job = |(library, primitive): (&Library, &str)| {
            let recipes = underneath::recipes(self.session, (library, primitive), &guests)?;
            let [old, new] = <[Recipe; 2]>::try_from(recipes).ok().context("each guest has a recipe")?;
            Draft { library, primitive, name: name_of(library, DEFAULT_MODE), old, new }
                .resolve(self.session, package)
        };
        // One host is enough, where another has no release that is built on these versions.
        let (jobs, failures): (Vec<_>, Vec<_>) =
            underneath::hosts(&self.session.libraries, package, is_called)
                .into_iter()
                .map(job)
                .partition(Result::is_ok);
        let is_grave = |error: &anyhow::Error| jobs.is_empty() || ends_audit(error);
        match failures.into_iter().filter_map(Result::err).find(is_grave) {
            Some(error) => Err(error),
            None => jobs.into_iter().collect(),
        }
    }
}

fn compare<'a>(before: &'a Plan, now: &'a Plan) -> Changes<'a> {
    let is_edited = |a: &Package, b: &Package| !is_same_source(&a.folder, &b.folder);
    Changes::between((&before.graph, &[before.own]), (&now.graph, &[now.own]), is_edited)
}
