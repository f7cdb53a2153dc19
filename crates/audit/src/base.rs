//! `audit --base REV`: the plan for all that changed between a revision's lockfile and the working tree's.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use dissent_engine::project::Project;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{ends_audit, name_of};
use dissent_results::{Event, Finding, Report, Skip, Step, Unit};
use dissent_subjects::{DEFAULT_MODE, Package, files_of};

use crate::changed::{self, ChangedCrate};
use crate::changes::{Changes, Pair, is_same_release};
use crate::context::{Context, Harnesses};
use crate::generated::Dependents;
use crate::placement;
use crate::plan::{Job, Plan, PlannedCrate, Recipes, Role, SourceState};
use crate::powers::{self, Resolvers};
use crate::revision::Base;
use crate::underneath::{self, Guest};
use crate::{advisories, background, rebuilt, runner, scope, sides};

pub fn audit(context: Context, base: &Base, report: &mut Report) -> Result<()> {
    let session = context.session;
    let (libraries, required) = (&session.libraries, &session.config.require);
    session.reporter.event(Event::ReadingGraphs);
    let [old, new] = base.projects(session, report)?;
    advisories::list(session, &base.locked()?, &new.locked, report)?;
    context.options.narrowing.check(&new.locked)?;
    let mut changes = base.changes(&old, &new);
    let reads_powers = !context.options.only_plans && scope::is_first(context.options.shard);
    let unbuilt =
        if reads_powers { check_powers(context, base, [&old, &new], &changes, report)? } else { Vec::new() };
    if !context.options.builds {
        return runner::run(context, &Plan::of(unbuilt, context.options, false), &[], &[], report);
    }
    rebuilt::mark(session, [&old, &new], &mut changes, report)?;
    let is_member = |pair: &Pair| changes.packages(*pair).1.is_member;
    let rests_on_malice = |pair: Pair| {
        old.graph
            .closure(pair.old)
            .into_iter()
            .any(|at| session.workshop.is_stand_in(&old.graph.packages[at]))
    };

    // The project's own crates count only where their code differs, and is required or under a library.
    let widest = placement::place(&changes, &changes.changed, libraries, required);
    let mut pairs = changes.changed.clone();
    pairs.retain(|pair| {
        !is_member(pair)
            || placement::is_watched(*pair, &widest)
            || required.contains(&changes.packages(*pair).1.name)
    });
    let read = pairs.iter().zip(changed::read(&changes, &pairs));
    let counted = read.filter(|(pair, changed)| !(is_member(pair) && changed.is_same_code));
    let (pairs, crates): (Vec<Pair>, Vec<ChangedCrate>) = counted.unzip();

    let planned = crates.iter().map(|it| PlannedCrate::of(it, required.contains(&it.new.name)));
    let mut plan = Plan::of(planned.collect(), context.options, false);
    for (planned, changed) in plan.crates.iter_mut().zip(&crates) {
        planned.change.background.dependents = background::dependents(&new.graph, &changed.new);
    }
    for (planned, _) in plan.crates.iter_mut().zip(&pairs).filter(|(_, pair)| rests_on_malice(**pair)) {
        planned.source = SourceState::LeftOut(Skip::OldSideIsMalicious);
    }
    let differing: Vec<Pair> =
        pairs.iter().zip(&crates).filter(|(_, it)| !it.is_same_code).map(|(pair, _)| *pair).collect();
    let harnesses = context.options.harnesses;
    let adapted = if harnesses == Harnesses::Generated { &[] } else { libraries.as_slice() };
    for placement in placement::place(&changes, &differing, adapted, required) {
        let (before, now) = changes.packages(placement.host);
        if rests_on_malice(placement.host) {
            report
                .ledger
                .skip(&Unit::new(Step::Compare).subject(&placement.library.name), Skip::OldSideIsMalicious);
            continue;
        }
        if harnesses == Harnesses::Both && sides::skip_if_uncovered(placement.library, [before, now], report)
        {
            continue;
        }
        sides::list_unshared_primitives(placement.library, [before, now], report);
        plan.jobs.push(Job {
            library: placement.library.clone(),
            primitive: placement.primitive.to_owned(),
            name: name_of(placement.library, DEFAULT_MODE),
            recipes: recipes(session, [&old, &new], placement.host),
            watched: (0..pairs.len()).filter(|&at| placement.watched.contains(&pairs[at])).collect(),
            audited: changes.packages(placement.audited).1.name.clone(),
            role: if placement.is_incidental { Role::Incidental } else { Role::Adapter },
        });
    }
    if harnesses != Harnesses::Generated {
        add_outside_hosts(session, [&old, &new], &crates, harnesses, &mut plan)?;
    }
    let mut dependents = Vec::new();
    if harnesses != Harnesses::Adapters {
        let names: Vec<String> =
            differing.iter().map(|&pair| changes.packages(pair).1.name.clone()).collect();
        for at in callable(&changes, &pairs, &crates, required)
            .into_iter()
            .filter(|&at| !rests_on_malice(pairs[at]))
        {
            let within = changes.changed_within(pairs[at]);
            let watched = (0..pairs.len())
                .filter(|&other| within.contains(&pairs[other]) && !crates[other].is_same_code);
            let recipes = recipes(session, [&old, &new], pairs[at]);
            plan.jobs.push(Job::generated(
                &crates[at].new.name,
                Role::Generated(at),
                recipes,
                watched.collect(),
                &names,
            ));
        }
        let may_be_exempt = |at: usize| !plan.crates[at].is_demanded;
        dependents.extend(
            (0..pairs.len())
                .map(|at| may_be_exempt(at).then_some(Dependents::new(&new.graph, pairs[at].new))),
        );
    }
    put_quick_jobs_first(&mut plan.jobs);
    plan.crates.extend(unbuilt);
    scope::apply(&mut plan, context.options);
    runner::run(context, &plan, &crates, &dependents, report)?;
    for (pair, changed) in pairs.iter().zip(&crates) {
        add_places(&Dependents::new(&new.graph, pair.new), &changed.new.name, &mut report.findings);
    }
    Ok(())
}

/// Tells each finding in a crate where its function is named.
fn add_places(dependents: &Dependents, package: &str, findings: &mut [Finding]) {
    let mut places: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for finding in
        findings.iter_mut().filter(|it| it.audited.as_deref() == Some(package) && it.named_at.is_empty())
    {
        if let Some(function) = &finding.function {
            let found = places.entry(function.clone()).or_insert_with(|| dependents.places_naming(function));
            finding.named_at.clone_from(found);
        }
    }
}

/// The positions of the crates that get a generated harness, each after those beneath it, so that a change is
/// first seen in the crate that made it. The project's own crates have their own tests, unless it requires them.
fn callable(changes: &Changes, pairs: &[Pair], crates: &[ChangedCrate], required: &[String]) -> Vec<usize> {
    let is_callable = |it: &ChangedCrate| {
        let is_library = !it.new.is_proc_macro && it.diff.is_ok();
        !it.is_same_code && is_library && (!it.new.is_member || required.contains(&it.new.name))
    };
    let mut positions: Vec<usize> = (0..crates.len()).filter(|&at| is_callable(&crates[at])).collect();
    let sizes: Vec<OnceCell<u64>> = vec![OnceCell::new(); changes.new.packages.len()];
    let size_of = |at: usize| *sizes[at].get_or_init(|| source_size(&changes.new.packages[at]));
    // So the quickest builds also come first, and the search never waits long.
    positions.sort_by_cached_key(|&at| {
        changes.new.linked_closure(pairs[at].new).into_iter().map(size_of).sum::<u64>()
    });
    positions
}

/// Never zero.
fn source_size(package: &Package) -> u64 {
    1 + files_of(&package.folder.join("src"))
        .filter_map(|file| Some(file.metadata().ok()?.len()))
        .sum::<u64>()
}

/// Adapters take minutes to build. Meanwhile some crates are searched that none of them could reach.
fn put_quick_jobs_first(jobs: &mut Vec<Job>) {
    const WHILE_ADAPTERS_BUILD: usize = 10;
    let adapters = jobs.iter().filter(|job| job.role.generated_for().is_none());
    let under_adapters: BTreeSet<usize> = adapters.flat_map(|job| &job.watched).copied().collect();
    let is_apart = |job: &mut Job| {
        job.role.generated_for().is_some() && job.watched.iter().all(|at| !under_adapters.contains(at))
    };
    let first: Vec<Job> = jobs.extract_if(.., is_apart).take(WHILE_ADAPTERS_BUILD).collect();
    jobs.splice(..0, first);
}

/// The project's own, and then those for a vendor folder that lacks something which the adapter needs.
fn recipes(session: &Session, [old, new]: [&Project; 2], host: Pair) -> Vec<Recipes> {
    let own = Recipes { old: old.recipe(host.old), new: new.recipe(host.new) };
    match (old.recipe_beyond_vendor(session, host.old), new.recipe_beyond_vendor(session, host.new)) {
        (None, None) => vec![own],
        (old, new) => {
            let wider = Recipes {
                old: old.unwrap_or_else(|| own.old.clone()),
                new: new.unwrap_or_else(|| own.new.clone()),
            };
            vec![own, wider]
        }
    }
}

/// A crate that lies under none of the project's own libraries is audited under ours.
fn add_outside_hosts(
    session: &Session,
    [old, new]: [&Project; 2],
    crates: &[ChangedCrate],
    harnesses: Harnesses,
    plan: &mut Plan,
) -> Result<()> {
    for (at, changed) in crates.iter().enumerate() {
        let is_wanted = match harnesses {
            Harnesses::Adapters => {
                placement::is_wanted(&changed.new.name, &session.libraries, &session.config.require)
            }
            _ => underneath::is_declared(&session.libraries, &changed.new.name),
        };
        if plan.crates[at].source != SourceState::Changed
            || !is_wanted
            || plan.jobs.iter().any(|job| job.watched.contains(&at))
        {
            continue;
        }
        let guests = [&changed.old, &changed.new]
            .map(|package| Guest { package, features: package.features.iter().cloned().collect() });
        match underneath::jobs(session, guests, false, &[at]) {
            Ok(mut jobs) => {
                for recipes in jobs.iter_mut().flat_map(|job| &mut job.recipes) {
                    recipes.old.compilation.clone_from(&old.build.compilation);
                    recipes.new.compilation.clone_from(&new.build.compilation);
                    recipes.old.size_levels.clone_from(&old.build.size_levels);
                    recipes.new.size_levels.clone_from(&new.build.size_levels);
                }
                plan.jobs.extend(jobs);
            }
            Err(error) if ends_audit(&error) => return Err(error),
            Err(error) if harnesses == Harnesses::Both => {
                tracing::debug!(changed.new.name, "no host: {error:#}")
            }
            Err(error) => plan.crates[at].obstacle = Some(format!("{error:#}")),
        }
    }
    Ok(())
}

/// Returns the changed crates that won't be built.
fn check_powers(
    context: Context,
    base: &Base,
    projects: [&Project; 2],
    compiled: &Changes,
    report: &mut Report,
) -> Result<Vec<PlannedCrate>> {
    let session = context.session;
    let wide = powers::unless_it_fails(
        in_parallel(projects, |it| it.widened(session)).into_iter().collect(),
        report,
    )?;
    let wide = wide.as_ref().map_or(projects, |wide| [&wide[0], &wide[1]]);
    let (whole, [old, new]) = (base.changes(wide[0], wide[1]), wide.map(|project| |at| project.recipe(at)));
    powers::check(context, &whole, Resolvers { old: &old, new: &new }, report)?;
    let [old, new] = projects.map(|project| |at| project.recipe(at));
    let mut watched = compiled.clone();
    watched.rewritten.retain(|&pair| context.options.narrowing.admits(&compiled.packages(pair).1.name));
    powers::watch(context, &watched, Resolvers { old: &old, new: &new }, report)?;

    let mut unbuilt = Vec::new();
    for (before, now) in whole.rewritten.iter().map(|&pair| whole.packages(pair)) {
        let source = if !context.options.builds && !now.is_member {
            SourceState::LeftOut(Skip::NoBuild)
        } else if compiled.new.packages.iter().all(|package| !is_same_release(package, now)) {
            SourceState::NotCompiled
        } else {
            continue;
        };
        unbuilt.push(PlannedCrate::unread(before, now, source, session.config.require.contains(&now.name)));
    }
    Ok(unbuilt)
}
