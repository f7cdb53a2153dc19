//! The same subjects, built for another processor.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use dissent_oracles::calls::Interface;
use dissent_results::{Event, Fault, Report, Skip, Step, Unit, abridge};
use dissent_subjects::{
    BuildFault, Compilation, Complaint, Error, Flavour, HarnessItem, HarnessSource, Processor, Recipe,
};

use super::choice::Choice;
use super::release::{Subject, label_on};
use crate::session::{Session, in_parallel};

/// The compiler reports one kind of error at a time.
const MOST_ROUNDS: usize = 10;

/// So that a tool which is missing is named before any long build.
pub fn equip_all(session: &Session, processors: &[Processor]) -> Result<()> {
    processors.iter().try_for_each(|&processor| equip(session, &Compilation::default(), processor))
}

/// Finds the processor's tools, and builds its standard library if that is needed.
fn equip(session: &Session, compilation: &Compilation, processor: Processor) -> Result<()> {
    let library = format!("the standard library for {processor}");
    let announce = || session.reporter.event(Event::Building { subject: &library });
    session.workshop.toolchain_on(compilation, processor, announce)?;
    Ok(())
}

/// A guest for each of `hosts`, which are the sides of one subject.
pub fn build(
    session: &Session,
    hosts: &[&Subject],
    primitive: &str,
    processor: Processor,
) -> Vec<Result<Subject>> {
    let guests = build_with(session, hosts, primitive, processor, |host| host.recipe.clone());
    if !guests.iter().all(|guest| guest.as_ref().is_err_and(is_unbuildable)) {
        return guests;
    }
    // A default feature may need a system though its name doesn't say so.
    let lean = build_with(session, hosts, primitive, processor, with_fewest_features);
    if lean.iter().any(Result::is_ok) { lean } else { guests }
}

/// Those that the user named. The adapter's own are added to them.
fn with_fewest_features(host: &Subject) -> Recipe {
    let mut features = host.name.features.clone();
    if host.library.is_generated() && host.plan.package().offered_features.contains("alloc") {
        features.push("alloc".to_owned());
    }
    Recipe { features, exact_features: true, ..host.recipe.clone() }
}

/// A generated harness loses the calls that don't compile there on either side, such as those that take a path.
fn build_with(
    session: &Session,
    hosts: &[&Subject],
    primitive: &str,
    processor: Processor,
    recipe_of: fn(&Subject) -> Recipe,
) -> Vec<Result<Subject>> {
    let mut library = hosts[0].library.clone();
    for round in 1.. {
        let guests = in_parallel(hosts, |host| {
            equip(session, &host.recipe.compilation, processor)?;
            let recipe = Recipe {
                processor: Some(processor),
                lockfile: Some(host.plan.lockfile.clone()),
                ..recipe_of(host)
            };
            let mut guest = Subject::resolve(session, &library, &host.name, primitive, recipe)
                .with_context(|| label_on(&host.label, processor))?;
            guest.label = label_on(&host.label, processor);
            guest.build(session, &[Flavour::Plain]).map(|()| guest)
        });
        let complaints: Vec<&Complaint> =
            guests.iter().filter_map(|guest| guest.as_ref().err()).flat_map(complaints_in).collect();
        let interface =
            library.interface.as_deref().filter(|_| library.is_generated() && round < MOST_ROUNDS);
        match interface.and_then(|interface| without_refused(interface, &complaints)) {
            Some(fewer) => library = library.with_interface(fewer),
            None => return guests,
        }
    }
    unreachable!("the last round returns")
}

/// For each of the subjects that were chosen, its guest. One that the user didn't name needn't build for the
/// processor, but some must. A peer has none.
pub fn of_choice(
    session: &Session,
    choice: &Choice,
    hosts: &[Subject],
    primitive: &str,
    processor: Processor,
    report: &mut Report,
) -> Result<Vec<Option<Subject>>> {
    let mut guests = Vec::new();
    for host in hosts {
        let unit = Unit::new(Step::Build).subject(label_on(&host.label, processor));
        let built =
            (!host.library.is_peer()).then(|| build(session, &[host], primitive, processor).remove(0));
        guests.push(match built.transpose() {
            Err(error) if choice.named.is_empty() && is_unbuildable(&error) => {
                report.ledger.skip(&unit, Skip::NotForTarget { message: abridge(&format!("{error:#}")) });
                None
            }
            built => built?,
        });
    }
    if guests.iter().all(Option::is_none) {
        report
            .ledger
            .fail(&Unit::new(Step::Emulate).primitive(primitive).part(processor), Fault::NothingOnTarget);
    }
    Ok(guests)
}

/// The fault lies in the code, which may never have been meant for that processor.
pub fn is_unbuildable(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::Build { .. } | Error::Resolve(_)))
}

fn complaints_in(error: &anyhow::Error) -> &[Complaint] {
    match error.downcast_ref() {
        Some(Error::Build { fault, .. }) => match &**fault {
            BuildFault::Adapter(complaints) => complaints,
            _ => &[],
        },
        _ => &[],
    }
}

/// `None` if no complaint is about an item of the harness, or no function would be left.
fn without_refused(interface: &Interface, complaints: &[&Complaint]) -> Option<Interface> {
    let source = HarnessSource::of(interface);
    let item_of = |complaint: &&Complaint| complaint.lines.iter().find_map(|&line| source.item_at(line));
    let refused: BTreeSet<HarnessItem> = complaints.iter().filter_map(item_of).collect();
    let names_refused_helper = |code: &str| {
        let mut helpers = interface.helpers.iter().enumerate();
        helpers.any(|(at, helper)| refused.contains(&HarnessItem::Helper(at)) && code.contains(&helper.name))
    };
    let is_refused_kind = |&kind: &usize| {
        refused.contains(&HarnessItem::Kind(kind)) || names_refused_helper(&interface.kinds[kind].name)
    };

    let mut fewer = interface.clone();
    for (kind, own) in fewer.kinds.iter_mut().enumerate() {
        let mut positions = 0..;
        own.observers.retain(|statement| {
            let observer = positions.next().unwrap_or_default();
            !refused.contains(&HarnessItem::Observer { kind, observer })
                && !statement.kinds.iter().any(is_refused_kind)
        });
    }
    let fewer = fewer.only(|function| {
        interface.position(function.id).is_some_and(|at| !refused.contains(&HarnessItem::Function(at)))
            && !function.kinds.iter().any(is_refused_kind)
            && !names_refused_helper(&function.code)
    });
    (!refused.is_empty() && !fewer.functions.is_empty()).then_some(fewer)
}
