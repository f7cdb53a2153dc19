//! The steps of `dissent worst`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::Input;
use dissent_results::{End, Event, Fault, Report, Skip, Step, Unit, View, WorstCase};
use dissent_subjects::Flavour;

use super::target::operation_unit;
use super::unmeasured::measured;
use super::worst;
use super::{back_end, cost};
use crate::campaign::{Budget, Lineup};
use crate::options::SearchOptions;
use crate::output::Output;
use crate::session::Session;
use crate::subject::Choice;

/// For each subject, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(10);

pub struct Options<'a> {
    pub primitive: &'a str,
    pub operation: &'a str,
    pub choice: Choice<'a>,
    pub size_bytes: usize,
    pub deadline: Option<Duration>,
    pub search: SearchOptions,
    pub out: &'a Path,
}

pub fn run(session: &Session, options: &Options, report: &mut Report) -> Result<()> {
    let primitive = crate::primitives::primitive(options.primitive)?;
    let (name, operation) = (&primitive.spec().name, Input::operation(primitive.spec(), options.operation)?);
    options.choice.check(session, &[name])?;
    let output = Output::open(options.out, report)?;
    let subjects =
        options.choice.build(session, name, &[Flavour::Guided, Flavour::Plain, Flavour::Reach], report)?;
    let budget = Budget::of(&options.search, DEFAULT_TIME, subjects.len(), options.search.seed);
    (report.view, report.seed, report.worst) = (View::Full, Some(budget.seed), Some(Vec::new()));

    let lineups: Vec<Lineup> =
        subjects.into_iter().map(|subject| Lineup::new(session, primitive, None, vec![subject])).collect();
    for lineup in &lineups {
        report.ledger.plan(&operation_unit(lineup, Step::Cost, 0, operation));
    }
    let started = Instant::now();
    for lineup in &lineups {
        let end = search(lineup, operation, options, budget.clone(), &output, report)?;
        report.ledger.close(&operation_unit(lineup, Step::Cost, 0, operation), end);
    }
    if report.worst.as_ref().is_none_or(Vec::is_empty) {
        report
            .ledger
            .fail(&Unit::new(Step::Cost).primitive(name).part(options.operation), Fault::NothingMeasured);
    }
    report.seconds = started.elapsed().as_secs_f64();
    Ok(())
}

/// Searches one subject, and says how its unit ends.
fn search(
    lineup: &Lineup,
    operation: u16,
    options: &Options,
    budget: Budget,
    output: &Output,
    report: &mut Report,
) -> Result<End> {
    let mut probes = lineup.probes(Flavour::Plain);
    if !probes.offers(0, operation, 0) {
        probes.check()?;
        let is_named = !options.choice.named.is_empty();
        return Ok(if is_named {
            End::Failed(Fault::OperationNotOffered)
        } else {
            End::Skipped(Skip::NotOffered)
        });
    }
    let (subject, size_bytes) = (&lineup.subjects[0].label, options.size_bytes);
    lineup.session.reporter.event(Event::SearchingForWorst { subject });
    let counting = operation_unit(lineup, Step::Count, 0, operation);
    report.ledger.plan(&counting);
    let found =
        match measured(worst::explore(lineup, operation, size_bytes, budget, options.deadline, output))? {
            Ok(found) => found,
            Err(why) => {
                report.ledger.fail(&counting, why.fault());
                return Ok(End::Failed(why.fault()));
            }
        };
    if found.uncounted.is_none() {
        back_end::note_counts(lineup, 0, &[cost::honest(lineup, operation, size_bytes, 0)], report)?;
    }
    let counted = End::Ran { covered: found.sets.len() as u64 };
    report.ledger.close(&counting, found.uncounted.map_or(counted, |why| why.end()));
    report.comparisons += found.runs;
    report.worst.get_or_insert_default().push(WorstCase {
        subject: subject.clone(),
        size_bytes,
        sets: found.sets,
    });
    output.record(lineup.session, found.finding, lineup.reproduction(0), report)?;
    Ok(End::Ran { covered: found.runs })
}
