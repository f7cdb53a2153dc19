//! `audit --base REV`: the plan for all that changed between a revision's lockfile and the working tree's.

use anyhow::Result;
use dissent_engine::project::Project;
use dissent_engine::session::Session;
use dissent_engine::subject::{ends_audit, name_of};
use dissent_results::{CrateChange, Event, Report, Standing};
use dissent_subjects::DEFAULT_MODE;
use dissent_subjects::lockfile::{Entry, compatible};

use crate::changed::{self, ChangedCrate};
use crate::changes::{Changes, Pair};
use crate::context::{Context, Harnesses};
use crate::generated::Dependents;
use crate::placement;
use crate::plan::{Job, Plan, PlannedCrate, Recipes, Role, SourceState};
use crate::revision::Base;
use crate::underneath::{self, Guest};
use crate::{build_change, runner, sides};

pub fn audit(context: Context, base: &Base, report: &mut Report) -> Result<()> {
    let session = context.session;
    let (libraries, required) = (&session.libraries, &session.config.require);
    session.reporter.event(Event::ReadingGraphs);
    let [old, new] = base.projects(session)?;
    let changes = Changes::between((&old.graph, &members(&old)), (&new.graph, &members(&new)), |_, now| {
        base.is_edited(now, &new)
    });
    let is_member = |pair: &Pair| changes.packages(*pair).1.is_member;
    let foreign: Vec<Pair> = changes.changed.iter().copied().filter(|pair| !is_member(pair)).collect();
    build_change::check(context, &changes, &foreign, report)?;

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

    let mut plan = Plan {
        crates: crates.iter().map(|it| PlannedCrate::of(it, required.contains(&it.new.name))).collect(),
        jobs: Vec::new(),
        require_reach: context.options.require_reach,
        subjects_are_named: false,
        limit: context.options.limit,
    };
    let differing: Vec<Pair> =
        pairs.iter().zip(&crates).filter(|(_, it)| !it.is_same_code).map(|(pair, _)| *pair).collect();
    let harnesses = context.options.harnesses;
    let adapted = if harnesses == Harnesses::Generated { &[] } else { libraries.as_slice() };
    for placement in placement::place(&changes, &differing, adapted, required) {
        let (before, now) = changes.packages(placement.host);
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
        add_outside_hosts(session, &crates, harnesses, &mut plan)?;
    }
    let mut dependents = Vec::new();
    if harnesses != Harnesses::Adapters {
        let names: Vec<String> =
            differing.iter().map(|&pair| changes.packages(pair).1.name.clone()).collect();
        for at in callable(&changes, &pairs, &crates, required) {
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
    plan.crates.extend(uncompiled(&old, &new, required));
    runner::run(context, &plan, &crates, &dependents, report)
}

/// The positions of the crates that get a generated harness, each after those beneath it, so that a change is
/// first seen in the crate that made it. The project's own crates have their own tests, unless it requires them.
fn callable(changes: &Changes, pairs: &[Pair], crates: &[ChangedCrate], required: &[String]) -> Vec<usize> {
    let is_callable = |it: &ChangedCrate| {
        let is_library = !it.new.is_proc_macro && it.diff.is_ok();
        !it.is_same_code && is_library && (!it.new.is_member || required.contains(&it.new.name))
    };
    let mut positions: Vec<usize> = (0..crates.len()).filter(|&at| is_callable(&crates[at])).collect();
    positions.sort_by_cached_key(|&at| changes.new.linked_closure(pairs[at].new).len());
    positions
}

fn members(project: &Project) -> Vec<usize> {
    (0..project.graph.packages.len()).filter(|&at| project.graph.packages[at].is_member).collect()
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
        if changed.is_same_code || !is_wanted || plan.jobs.iter().any(|job| job.watched.contains(&at)) {
            continue;
        }
        let guests = [&changed.old, &changed.new]
            .map(|package| Guest { package, features: package.features.iter().cloned().collect() });
        match underneath::jobs(session, guests, false, &[at]) {
            Ok(jobs) => plan.jobs.extend(jobs),
            Err(error) if ends_audit(&error) => return Err(error),
            Err(error) if harnesses == Harnesses::Both => {
                tracing::debug!(changed.new.name, "no host: {error:#}")
            }
            Err(error) => plan.crates[at].obstacle = Some(format!("{error:#}")),
        }
    }
    Ok(())
}

/// Crates whose version changed in the lockfile alone.
fn uncompiled(old: &Project, new: &Project, required: &[String]) -> Vec<PlannedCrate> {
    let mut crates = Vec::new();
    for now in new.locked.iter().filter(|entry| !old.locked.contains(entry)) {
        if new.graph.packages.iter().any(|package| package.name == now.name && package.version == now.version)
        {
            continue;
        }
        let gone: Vec<&Entry> = old
            .locked
            .iter()
            .filter(|before| before.name == now.name && !new.locked.contains(before))
            .collect();
        let before = gone.iter().find(|before| compatible(&before.version, &now.version));
        let Some(before) = before.or_else(|| gone.iter().rfind(|before| before.version < now.version)) else {
            continue;
        };
        let change = CrateChange {
            name: now.name.clone(),
            old: before.version.to_string(),
            new: now.version.to_string(),
            features: Vec::new(),
            standing: Standing::Failed,
            through: Vec::new(),
            lines: None,
            harnesses: Vec::new(),
            functions: None,
        };
        let is_demanded = required.contains(&now.name);
        crates.push(PlannedCrate {
            change,
            source: SourceState::NotCompiled,
            is_demanded,
            obstacle: None,
            is_macro: false,
        });
    }
    crates
}
