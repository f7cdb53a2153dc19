//! Judges every changed and added crate of two graphs, and records what comes of it.

use std::collections::BTreeSet;

use anyhow::Result;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::ends_audit;
use dissent_results::{Event, Fault, Remark, Report, Review, ReviewKind, Skip, Step, Unit};
use dissent_subjects::{Error, Graph, Package};

use super::charge::{Charge, Offence, Resolvers};
use super::judge::{Judge, Ruling};
use super::watch::Watcher;
use crate::changes::{Changes, Pair, release};
use crate::context::Context;
use crate::known::{Known, known};
use crate::shelf::{Roles, Shelf, Side};

/// What one crate is judged as.
#[derive(Clone, Copy)]
enum Case {
    Changed(Pair),
    Added { at: usize, gainer: Option<Pair> },
}

/// The two sides with all their platforms. If those can't be had, the audit goes on without them, and is incomplete.
pub fn unless_it_fails<T>(widened: Result<Vec<T>>, report: &mut Report) -> Result<Option<Vec<T>>> {
    match widened {
        Ok(sides) => Ok(Some(sides)),
        Err(error) if matches!(error.downcast_ref(), Some(Error::Malicious { .. } | Error::Interrupted)) => {
            Err(error)
        }
        Err(error) => {
            report.ledger.fail(&Unit::new(Step::Powers), Fault::error(error));
            Ok(None)
        }
    }
}

/// Reads, and builds nothing.
pub fn check(context: Context, changes: &Changes, recipes: Resolvers, report: &mut Report) -> Result<()> {
    let Context { session, options, shelf, .. } = context;
    session.reporter.event(Event::ReadingPowers);
    let rulings = judge_all(session, shelf, changes, options.denies_build_change);
    let shipped = shipped(changes.new);
    let mut charges = Vec::new();
    for (at, ruling) in rulings {
        let unit = unit_of(Step::Powers, &changes.new.packages[at]);
        match ruling {
            Ok(ruling) => {
                report.ledger.ran(&unit, ruling.files as u64);
                let for_development = !shipped.contains(&at);
                report.review.extend(ruling.reviews.into_iter().map(|it| Review { for_development, ..it }));
                charges.extend(ruling.charges);
            }
            Err(error) => report.ledger.fail(&unit, Fault::error(error)),
        }
    }
    for gone in changes.removed.iter().map(|&at| &changes.old.packages[at]).filter(|it| !it.is_member) {
        let detail =
            if session.workshop.is_stand_in(gone) { gone.version.to_string() } else { release(gone) };
        report.review.push(Review::new(ReviewKind::Removed, &gone.name, detail));
    }
    record(context, changes, recipes, joined(charges), report)
}

/// Runs the build-time code of both sides. `changes` are those of the crates that this machine compiles.
pub fn watch(context: Context, changes: &Changes, recipes: Resolvers, report: &mut Report) -> Result<()> {
    let Context { session, shelf, options, .. } = context;
    if !options.builds {
        return Ok(());
    }
    let roles = Roles::of(changes);
    let [old, new] = [changes.old, changes.new].map(|graph| Side { graph, shelf, roles: &roles });
    let watcher = Watcher::new(session, changes, recipes, [old, new]);
    let pairs = watcher.worth_watching();
    pairs.iter().for_each(|pair| report.ledger.plan(&unit_of(Step::Watch, new.package(pair.new))));
    for pair in pairs {
        let unit = unit_of(Step::Watch, new.package(pair.new));
        if !session.workshop.sandbox {
            report.ledger.skip(&unit, Skip::Unconfined);
            continue;
        }
        session.reporter.event(Event::Watching { name: &new.package(pair.new).name });
        match watcher.watch(pair) {
            Ok(Ok(ruling)) => {
                report.review.extend(ruling.reviews);
                record(context, changes, recipes, ruling.charges, report)?;
                report.ledger.ran(&unit, 2);
            }
            Ok(Err(why)) => report.ledger.skip(&unit, why),
            Err(error) if ends_audit(&error) => return Err(error),
            Err(error) => report.ledger.fail(&unit, Fault::error(error)),
        }
    }
    Ok(())
}

/// A ruling for each crate, by its position in the new graph.
pub fn judge_all(
    session: &Session,
    shelf: &Shelf,
    changes: &Changes,
    denies_build_change: bool,
) -> Vec<(usize, Result<Ruling>)> {
    let roles = Roles::of(changes);
    let [old, new] = [changes.old, changes.new].map(|graph| Side { graph, shelf, roles: &roles });
    let judge = Judge { changes, old, new, denies_build_change };
    in_parallel(cases(session, &judge), |case| match case {
        Case::Changed(pair) => (pair.new, judge.changed(pair)),
        Case::Added { at, gainer } => (at, judge.added(at, gainer)),
    })
}

/// Several added crates may bring one dependent the same power.
pub fn joined(charges: Vec<Charge>) -> Vec<Charge> {
    let mut joined: Vec<Charge> = Vec::new();
    for charge in charges {
        let is_alike = |other: &&mut Charge| match (&other.offence, &charge.offence) {
            (Offence::Gains(power, stage), Offence::Gains(same, at_same)) => {
                (other.old, other.new, power, stage) == (charge.old, charge.new, same, at_same)
            }
            _ => false,
        };
        match joined.iter_mut().find(is_alike) {
            Some(other) => other.uses.extend(charge.uses),
            None => joined.push(charge),
        }
    }
    joined
}

fn cases(session: &Session, judge: &Judge) -> Vec<Case> {
    let Judge { changes, old, new, .. } = judge;
    let is_real = |at: &usize| !session.workshop.is_stand_in(old.package(*at));
    let rewritten = changes.rewritten.iter().copied().filter(|pair| !new.package(pair.new).is_member);
    let (mut pairs, replacing): (Vec<Pair>, Vec<Pair>) = rewritten.partition(|pair| is_real(&pair.old));
    let mut added = Vec::new();
    for at in changes.added.iter().copied().chain(replacing.iter().map(|pair| pair.new)) {
        match closest_release(changes.old, new.package(at)).filter(is_real) {
            _ if new.package(at).is_member => {}
            Some(old) => pairs.push(Pair { old, new: at }),
            None => added.push(at),
        }
    }
    // The base may have had the very same release, under another dependent.
    pairs.retain(|pair| {
        let now = new.package(pair.new);
        !now.is_downloaded() || old.package(pair.old).folder != now.folder
    });

    // If a crate can't be read, its own case says so.
    let fresh = in_parallel(&pairs, |&pair| judge.new_dependencies(pair).unwrap_or_default());
    // What a system's bindings need is a part of them.
    let is_bindings = |package: &Package| known(package) == Some(Known::Bindings);
    let beneath =
        |&at: &usize| changes.new.reachable(at, |it| if is_bindings(it) { &[] } else { &it.dependencies });
    let under: Vec<BTreeSet<usize>> =
        fresh.iter().map(|fresh| fresh.iter().flat_map(beneath).collect()).collect();
    let gainer_of = |at: usize| {
        let gainers = pairs
            .iter()
            .zip(&under)
            .filter(|(_, under)| under.contains(&at) && !is_bindings(new.package(at)));
        gainers.min_by_key(|(_, under)| under.len()).map(|(pair, _)| *pair)
    };
    let added: Vec<Case> = added.into_iter().map(|at| Case::Added { at, gainer: gainer_of(at) }).collect();
    pairs.into_iter().map(Case::Changed).chain(added).collect()
}

/// The newest that is no newer, or else the oldest.
fn closest_release(old: &Graph, package: &Package) -> Option<usize> {
    let namesakes = || {
        (0..old.packages.len())
            .filter(|&at| old.packages[at].name == package.name && !old.packages[at].is_member)
    };
    let version = |at: &usize| &old.packages[*at].version;
    let earlier = namesakes().filter(|at| *version(at) <= package.version).max_by_key(version);
    earlier.or_else(|| namesakes().min_by_key(version))
}

fn record(
    context: Context,
    changes: &Changes,
    recipes: Resolvers,
    charges: Vec<Charge>,
    report: &mut Report,
) -> Result<()> {
    let shipped = shipped(changes.new);
    for charge in charges {
        let mut finding = charge.finding(changes)?;
        // The graph of each adapter shows it again.
        if report.findings.iter().any(|other| other.id == finding.id && other.versions == finding.versions) {
            continue;
        }
        finding.remarks.extend((!shipped.contains(&charge.new)).then_some(Remark::OnlyForDevelopment));
        context.session.reporter.word(&mut finding);
        context.session.reporter.event(Event::Urgent(&finding));
        context.output.record(context.session, finding, charge.reproduction(changes, recipes), report)?;
    }
    Ok(())
}

/// All that the project's crates need, other than for their tests.
fn shipped(graph: &Graph) -> BTreeSet<usize> {
    let members = (0..graph.packages.len()).filter(|&at| graph.packages[at].is_member);
    let direct =
        members.flat_map(|at| [&graph.packages[at].linked[..], &graph.packages[at].for_build].concat());
    let foreign: BTreeSet<usize> = direct.filter(|&at| !graph.packages[at].is_member).collect();
    foreign.into_iter().flat_map(|at| graph.closure(at)).collect()
}

fn unit_of(step: Step, package: &Package) -> Unit {
    Unit::new(step).package(&package.name).part(release(package))
}
