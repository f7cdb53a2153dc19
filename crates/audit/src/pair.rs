//! `audit CRATE OLD NEW`: the plan for two releases of one crate.

use anyhow::{Context as _, Result};
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::ends_audit;
use dissent_results::{Event, Report, Skip, Step, Unit};
use dissent_subjects::{DEFAULT_MODE, Library, Origin, Plan as Resolved, Recipe, SubjectName, lockfile};

use crate::changed::ChangedCrate;
use crate::changes::{Changes, Pair};
use crate::context::{Context, Harnesses};
use crate::plan::{Job, Plan, PlannedCrate, Recipes, Role, SourceState};
use crate::powers::{self, Resolvers, recipe_under};
use crate::underneath::{self, Guest};
use crate::{advisories, changed, generated, runner, sides};

pub fn audit(
    context: Context,
    name: &SubjectName,
    old: &Origin,
    new: &Origin,
    report: &mut Report,
) -> Result<()> {
    let session = context.session;
    let named = session.libraries.iter().find(|library| library.name == name.library);
    let package = named.map_or(&name.library, |library| &library.package);
    // A user's adapter for the crate is run beside ours, unless it alone was named.
    let libraries: Vec<&Library> = session
        .libraries
        .iter()
        .filter(|library| library.name == name.library || library.package == name.library)
        .collect();
    let recipes = Recipes { old: recipe(session, name, old), new: recipe(session, name, new) };

    session.reporter.event(Event::ReadingCrate { name: package });
    let lockfile = libraries.first().and_then(|library| library.pinned_lockfile()).map(str::to_owned);
    let before = session.workshop.inspect(package, &Recipe { lockfile, ..recipes.old.clone() });
    let before = before.with_context(|| format!("the old side, {package}@{old}"))?;
    let now = session
        .workshop
        .inspect(package, &Recipe { lockfile: Some(before.lockfile.clone()), ..recipes.new.clone() });
    let now = now.with_context(|| format!("the new side, {package}@{new}"))?;
    let changes = Changes::between_plans(&before, &now);
    if !context.options.only_plans {
        check_powers(context, [&before, &now], &changes, report)?;
    }

    let own = Pair { old: before.own, new: now.own };
    let pairs = [vec![own], parts_of_a_fork(&changes, own)].concat();
    let crates = changed::read(&changes, if context.options.builds { &pairs } else { &[] });
    let planned = pairs.iter().enumerate().map(|(at, &pair)| match crates.get(at) {
        Some(changed) => PlannedCrate::of(changed, at == 0),
        None => {
            let (before, now) = changes.packages(pair);
            PlannedCrate::unread(before, now, SourceState::LeftOut(Skip::NoBuild), at == 0)
        }
    });
    let mut plan = Plan::of(planned.collect(), context.options, true);
    let shown = &mut plan.crates[0].change;
    shown.old = old.to_string();
    shown.new = new.to_string();
    shown.features.clear();
    if !context.options.builds {
        return runner::run(context, &plan, &crates, &[], report);
    }

    let watched: Vec<usize> = (0..crates.len()).collect();
    let packages = [before.package(), now.package()];
    let harnesses = context.options.harnesses;
    for library in libraries.iter().filter(|_| harnesses != Harnesses::Generated) {
        if harnesses == Harnesses::Both
            && name.mode == DEFAULT_MODE
            && sides::skip_if_uncovered(library, packages, report)
        {
            continue;
        }
        sides::list_unshared_primitives(library, packages, report);
        for primitive in library.primitives_in(&packages.map(|package| &package.version)) {
            plan.jobs.push(Job {
                library: (*library).clone(),
                primitive: primitive.to_owned(),
                name: SubjectName { library: library.name.clone(), ..name.clone() },
                recipes: vec![recipes.clone()],
                watched: watched.clone(),
                audited: package.clone(),
                role: Role::Adapter,
            });
        }
    }
    // A crate with an adapter of its own also runs under the light libraries that say they rest on it.
    let has_no_other = libraries.is_empty() && harnesses == Harnesses::Adapters;
    if has_no_other
        || (harnesses != Harnesses::Generated && underneath::is_declared(&session.libraries, package))
    {
        let guests = packages.map(|package| Guest { package, features: name.features.clone() });
        match underneath::jobs(session, guests, !plan.jobs.is_empty(), &watched) {
            Ok(jobs) => plan.jobs.extend(jobs),
            Err(error) if has_no_other || ends_audit(&error) => return Err(error),
            Err(error) => {
                let unit = Unit::new(Step::Build).package(package);
                report.ledger.skip(&unit, Skip::AdapterUnfit { message: format!("{error:#}") });
            }
        }
    }
    // A mode or an adapter that was named is all that was asked for.
    if harnesses == Harnesses::Generated
        || (harnesses == Harnesses::Both && name.library == *package && name.mode == DEFAULT_MODE)
    {
        let mut earlier = Recipes {
            old: generated::recipe_of_its_time(session, &before, &recipes.old),
            new: generated::recipe_of_its_time(session, &now, &recipes.new),
        };
        // One lockfile for both keeps unrelated drift out of the comparison, and the later one suits both.
        earlier.old.lockfile = earlier.new.lockfile.take().or(earlier.old.lockfile);
        let is_aimed = context.options.advisory.as_ref().is_some_and(|it| !it.functions.is_empty());
        plan.jobs.extend(generated_jobs(&crates, &recipes, earlier, is_aimed));
    }
    runner::run(context, &plan, &crates, &[], report)
}

fn check_powers(
    context: Context,
    plans: [&Resolved; 2],
    changes: &Changes,
    report: &mut Report,
) -> Result<()> {
    let session = context.session;
    let [old, new] = plans.map(|plan| lockfile::entries(&plan.lockfile));
    advisories::list(session, &old?, &new?, report)?;

    let wide = in_parallel(plans, |plan| session.workshop.widen(plan, &session.mirrors));
    let wide = powers::unless_it_fails(wide.into_iter().map(|plan| Ok(plan?)).collect(), report)?;
    let wide = wide.as_ref().map_or(plans, |wide| [&wide[0], &wide[1]]);
    let [old, new] = wide.map(|plan| move |at| recipe_under(session, plan, at));
    powers::check(
        context,
        &Changes::between_plans(wide[0], wide[1]),
        Resolvers { old: &old, new: &new },
        report,
    )?;

    let [old, new] = plans.map(|plan| move |at| recipe_under(session, plan, at));
    powers::watch(context, changes, Resolvers { old: &old, new: &new }, report)
}

/// For the first of the crates. If it is the same code, only a fork's other crates can make it worth a build.
/// The `earlier` recipes are tried if the others don't build. If the audit `is_aimed` at some functions, the first
/// job is only for those, and the second stands in for it where the default features have none of them.
fn generated_jobs(crates: &[ChangedCrate], recipes: &Recipes, earlier: Recipes, is_aimed: bool) -> Vec<Job> {
    let own = &crates[0];
    if own.new.is_proc_macro || crates.iter().all(|changed| changed.is_same_code) {
        return Vec::new();
    }
    let names: Vec<String> = crates.iter().map(|changed| changed.new.name.clone()).collect();
    let job =
        |role, recipes| Job::generated(&own.new.name, role, recipes, (0..crates.len()).collect(), &names);
    let mut usual = vec![recipes.clone()];
    usual.extend(Some(earlier).filter(|it| (&it.old, &it.new) != (&recipes.old, &recipes.new)));
    let feature_sets = generated::wider_features([&own.old, &own.new], &own.changed_files());
    let mut wider = Vec::new();
    for recipes in &usual {
        for features in &feature_sets {
            let mut recipes = recipes.clone();
            recipes.old.features.extend(features.iter().cloned());
            recipes.new.features.extend(features.iter().cloned());
            wider.push(recipes);
        }
    }
    if is_aimed {
        wider.extend(usual.iter().cloned());
    }
    let mut jobs = vec![job(Role::Generated(0), usual)];
    jobs.extend((!wider.is_empty()).then(|| job(Role::Wider(0), wider)));
    jobs
}

fn recipe(session: &Session, name: &SubjectName, origin: &Origin) -> Recipe {
    Recipe {
        origin: origin.clone(),
        features: name.features.clone(),
        source_settings: session.mirrors.clone(),
        ..Recipe::default()
    }
}

/// A fork's own sub-crates are as much a part of the change as it is, whichever side the fork is on.
fn parts_of_a_fork(changes: &Changes, own: Pair) -> Vec<Pair> {
    let (old, new) = changes.packages(own);
    let is_fork = |source: &Option<String>| source.as_deref().is_none_or(|source| source.starts_with("git+"));
    let is_part = |pair: &Pair| {
        let (before, now) = changes.packages(*pair);
        (is_fork(&new.source) && now.source == new.source)
            || (is_fork(&old.source) && before.source == old.source)
    };
    changes.changed.iter().copied().filter(|pair| *pair != own && is_part(pair)).collect()
}
