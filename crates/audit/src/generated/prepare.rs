//! From a job to both of its sides, built with one generated harness.

use std::collections::BTreeSet;

use anyhow::anyhow;
use dissent_engine::campaign::Lineup;
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{Subject, ends_audit};
use dissent_engine::worker::{LoadFailure, Worker};
use dissent_harness::{Census, Documented, Documents, Request};
use dissent_oracles::calls::{Calls, Interface};
use dissent_results::{Event, Functions, Skip, abridge};
use dissent_subjects::{BuildFault, Complaint, Error, Flavour};

use super::aim::is_same_function;
use super::implementors;
use crate::plan::{Job, Recipes};
use crate::sides::{BuildFailure, Lost, Sides};

pub enum Preparation {
    Ready {
        sides: Sides,
        census: Census,
    },
    /// There is nothing to compare, through no fault of the new side.
    Skipped {
        why: Skip,
        census: Option<Census>,
    },
    /// The sides are there if they were resolved.
    Failed {
        failure: BuildFailure,
        sides: Option<Sides>,
    },
}

/// Where a harness is to look.
#[derive(Default)]
pub struct Focus<'a> {
    /// Those of the crate.
    pub changed_files: BTreeSet<&'a str>,
    /// The paths that an advisory names.
    pub functions: &'a [String],
    /// If none of those can be called, a later job with more features is to take over.
    pub needs_function: bool,
}

enum Setback {
    OneSide(BuildFailure),
    BothSides(anyhow::Error),
}

/// The first of the job's recipes that builds is taken.
pub fn prepare(session: &Session, job: &Job, focus: &Focus, traces_old: bool) -> Preparation {
    let mut last = None;
    for recipes in &job.recipes {
        let attempt = attempt(session, job, recipes, focus, traces_old);
        match &attempt {
            Preparation::Failed { failure, .. } if ends_audit(&failure.error) => return attempt,
            Preparation::Failed { .. } | Preparation::Skipped { census: None, .. } => last = Some(attempt),
            _ => return attempt,
        }
    }
    last.expect("a job has a recipe")
}

/// `called` are the names of those that a search has called.
pub fn functions(census: &Census, called: &BTreeSet<String>) -> Functions {
    let uncalled_functions: Vec<String> = census.shared.difference(called).cloned().collect();
    Functions {
        functions: census.shared.len(),
        called: census.shared.len() - uncalled_functions.len(),
        uncalled_functions,
        added_functions: census.added.iter().cloned().collect(),
        removed_functions: census.removed.iter().cloned().collect(),
    }
}

fn attempt(session: &Session, job: &Job, recipes: &Recipes, focus: &Focus, traces_old: bool) -> Preparation {
    let sides = match Sides::by_recipes(session, job, recipes) {
        Ok(sides) => sides,
        Err(failure) => return Preparation::Failed { failure, sides: None },
    };
    session.reporter.event(Event::Generating { name: &sides.new_side().label });
    let wider = with_implementors(session, job, recipes, &sides);
    match wider.map(|wider| on_sides(session, job, wider, focus, traces_old)) {
        Some(ready @ Preparation::Ready { .. }) => ready,
        _ => on_sides(session, job, sides, focus, traces_old),
    }
}

/// `None` if the crate needs no other to be called, or names none.
fn with_implementors(session: &Session, job: &Job, recipes: &Recipes, sides: &Sides) -> Option<Sides> {
    let candidates = implementors::candidates(sides.old_side()?.plan.package());
    if candidates.is_empty() || !job.library.is_generated() {
        return None;
    }
    let trait_crates = read_api(session, sides.pair()).ok()?.crates_of_unmet_traits();
    if trait_crates.is_empty() {
        return None;
    }
    implementors::sides_with(session, job, recipes, candidates, &trait_crates)
}

fn on_sides(session: &Session, job: &Job, mut sides: Sides, focus: &Focus, traces_old: bool) -> Preparation {
    let bare = sides.pair().map(Subject::clone);
    let mut build = |[old, new]: [Subject; 2]| {
        sides = Sides(vec![(Some(old), new)]);
        sides.build(session, traces_old)
    };
    match generate(session, &bare, focus, &mut build) {
        Ok((interface, census)) if interface.functions.is_empty() => {
            Preparation::Skipped { why: Skip::NothingCallable, census: Some(census) }
        }
        Ok((_, census)) => match load_old_side(session, &sides) {
            Err(error) if job.library.is_generated() && error.is::<LoadFailure>() => Preparation::Skipped {
                why: Skip::Unbuildable { message: abridge(&format!("{error:#}")) },
                census: None,
            },
            _ => Preparation::Ready { sides, census },
        },
        Err(Setback::OneSide(failure)) => Preparation::Failed { failure, sides: Some(sides) },
        Err(Setback::BothSides(error)) if job.library.is_generated() => Preparation::Skipped {
            why: Skip::Unbuildable { message: abridge(&format!("{error:#}")) },
            census: None,
        },
        Err(Setback::BothSides(error)) => {
            Preparation::Failed { failure: BuildFailure { error, lost: Lost::OldSide }, sides: None }
        }
    }
}

/// A crate may call functions that only the program around it has, as an extension of an interpreter does.
fn load_old_side(session: &Session, sides: &Sides) -> anyhow::Result<()> {
    let lineup = Lineup::new(session, Calls::bare(), None, Vec::from_iter(sides.old_side().cloned()));
    Worker::start(&lineup.setup(&[0], Flavour::Plain, None)).map(drop)
}

/// It is checked, and not yet built.
pub fn harness_of_adapter(session: &Session, subject: &Subject) -> anyhow::Result<Interface> {
    session.reporter.event(Event::Generating { name: &subject.label });
    match generate(session, &[subject.clone(), subject.clone()], &Focus::default(), &mut |_| Ok(())) {
        Ok((interface, _)) => Ok(interface),
        Err(Setback::BothSides(error) | Setback::OneSide(BuildFailure { error, .. })) => Err(error),
    }
}

/// `bare` are the two sides with no functions. `build` is given them with each harness that passes the quick check.
fn generate(
    session: &Session,
    bare: &[Subject; 2],
    focus: &Focus,
    build: &mut dyn FnMut([Subject; 2]) -> Result<(), BuildFailure>,
) -> Result<(Interface, Census), Setback> {
    let workshop = &session.workshop;
    let is_adapter = !bare[1].library.is_generated();
    let (basis, documents) = (basis_for(&bare[1]), read_api(session, bare.each_ref())?);
    let versions =
        bare.iter().filter(|_| !is_adapter).map(|side| side.plan.package().version.to_string()).collect();

    let resolve =
        |interface: &Interface| on_both(bare.each_ref(), |side| side.with_interface(session, interface));
    let mut check = |interface: &Interface| -> Result<Vec<Complaint>, Setback> {
        let [old, new] =
            on_both(resolve(interface)?.each_ref(), |side| Ok(workshop.complaints(&side.plan, basis)?))?;
        Ok([old, new].concat())
    };
    let mut build = |interface: &Interface| -> Result<Vec<Complaint>, Setback> {
        match build(resolve(interface)?) {
            Ok(()) => Ok(Vec::new()),
            Err(failure) => complaints_in(&failure.error).ok_or(Setback::OneSide(failure)),
        }
    };
    let is_target = |name: &str| focus.functions.iter().any(|path| is_same_function(path, name));
    dissent_harness::generate(
        &documents,
        &Request {
            changed_files: &focus.changed_files,
            versions,
            is_adapter,
            is_target: &is_target,
            needs_target: focus.needs_function,
        },
        &mut [&mut check, &mut build],
    )
}

fn read_api(session: &Session, bare: [&Subject; 2]) -> Result<Documents, Setback> {
    let (workshop, library, basis) = (&session.workshop, &bare[0].library, basis_for(bare[0]));
    if !library.is_generated() {
        on_both(bare, |side| Ok(workshop.build(&side.plan, &[basis], || {})?))?;
    }
    let document = if library.is_generated() { Documented::of } else { Documented::of_adapter };
    let [old, new] = on_both(bare, |side| document(workshop, &side.plan, basis).map_err(unwrapped))?;
    let beside = library.adapters[0].dependencies.keys().map(|name| name.replace('-', "_")).collect();
    Ok(Documents::read(workshop, &bare[0].plan, basis, [&old, &new], beside)?)
}

/// How dependencies are built. A user's mistakes are to show before the long builds, and those of a generated
/// harness are needed in any case.
fn basis_for(subject: &Subject) -> Flavour {
    if subject.library.is_generated() { Flavour::Plain } else { Flavour::Check }
}

/// `sides` are the old one and the new.
fn on_both<T: Send>(
    sides: [&Subject; 2],
    work: impl Fn(&Subject) -> anyhow::Result<T> + Sync,
) -> Result<[T; 2], Setback> {
    let mut results =
        in_parallel(sides, |side| work(side).map_err(|error| error.context(side.label.clone())));
    let (new, old) = (results.remove(1), results.remove(0));
    let lost = |lost, error: anyhow::Error, side: &str| {
        Setback::OneSide(BuildFailure { error: error.context(format!("the {side} side")), lost })
    };
    match (old, new) {
        (Ok(old), Ok(new)) => Ok([old, new]),
        (Err(old), Err(new)) if [&old, &new].into_iter().all(is_build_error) => Err(Setback::BothSides(old)),
        (Err(old), new) if new.as_ref().err().is_none_or(|new| !ends_audit(new)) => {
            Err(lost(Lost::OldSide, old, "old"))
        }
        (_, new) => Err(lost(Lost::NewSide, new.err().unwrap_or_else(|| anyhow!("it failed")), "new")),
    }
}

fn is_build_error(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Build { .. }))
}

/// Some errors come only as code is generated.
fn complaints_in(error: &anyhow::Error) -> Option<Vec<Complaint>> {
    let Some(Error::Build { fault, .. }) = error.downcast_ref() else { return None };
    let BuildFault::Adapter(complaints) = &**fault else { return None };
    Some(complaints.clone()).filter(|complaints| !complaints.is_empty())
}

/// So that a fault of the machine or of a build is known for what it is.
fn unwrapped(error: dissent_harness::Error) -> anyhow::Error {
    match error {
        dissent_harness::Error::Subject(error) => error.into(),
        other => other.into(),
    }
}

impl From<dissent_harness::Error> for Setback {
    fn from(error: dissent_harness::Error) -> Self {
        Setback::OneSide(BuildFailure { error: unwrapped(error), lost: Lost::Harness })
    }
}
