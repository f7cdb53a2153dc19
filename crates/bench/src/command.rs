//! `dissent bench`.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::subject::Choice;
use dissent_engine::timing::{self, measure::measured};
use dissent_oracles::{Input, PRIMITIVES, Primitive, Spec};
use dissent_results::{
    Benchmark, CycleCount, Event, Fault, Measurement, Product, Report, Skip, Step, Unit, View,
};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Error, Flavour, Library};

use crate::cycles::{self, Counter};
use crate::history::Recorder;
use crate::operation::Operation;
use crate::study::Study;
use crate::workload::{BATCHES, Point, SIZES, Settings, Workload};

/// For each operation, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(2);
/// A busy spell on a shared machine can last for a second or two.
const LEAST_DEFAULT_TIME: Duration = Duration::from_secs(6);
const STUDY_TIME: Duration = Duration::from_secs(10);

pub struct Options<'a> {
    /// Empty for all.
    pub primitives: &'a [String],
    pub subjects: Choice<'a>,
    pub operation: Option<&'a str>,
    /// Empty for the usual ones, as are `batches`.
    pub sizes: &'a [u32],
    pub batches: &'a [u32],
    /// A study chooses all of the above for itself.
    pub study: Option<&'a str>,
    pub counts_instructions: bool,
    /// Count cycles in SP1, in place of taking times. A study takes both.
    pub is_for_sp1: bool,
    pub history: Option<&'a Path>,
    pub time: Option<Duration>,
    pub seed: u64,
    pub denies_cost: bool,
    pub out: &'a Path,
}

/// The report gets what was measured, even if an error follows.
pub fn run(mut session: Session, options: &Options, report: &mut Report) -> Result<()> {
    (report.view, report.seed) = (View::Full, Some(options.seed));
    let whole = Unit { part: options.study.map(str::to_owned), ..Unit::new(Step::Cost) };
    report.ledger.plan(&whole);
    let mut benchmark = Benchmark::default();
    let ended = match options.study {
        Some(name) => {
            session.libraries.extend_from_slice(Library::for_studies());
            study(&session, options, name, &whole, report).map(|measured| benchmark = measured)
        }
        None if options.is_for_sp1 => count_cycles(&session, options, &mut benchmark.cycles, report),
        None => operations(&session, options, &mut benchmark.measurements, report),
    };
    report.comparisons = (benchmark.measurements.len() + benchmark.cycles.len()) as u64;
    match report.comparisons {
        0 => report.ledger.fail(&whole, Fault::NothingMeasured),
        count => report.ledger.ran(&whole, count),
    }
    report.product = Some(Product::Benchmark(benchmark));
    ended
}

fn operations(
    session: &Session,
    options: &Options,
    all: &mut Vec<Measurement>,
    report: &mut Report,
) -> Result<()> {
    let primitives = primitives(session, options)?;
    let wanted = primitives.iter().map(|primitive| operations_of(primitive.spec(), options.operation));
    let wanted: Vec<Vec<u16>> = wanted.collect::<Result<_>>()?;
    let output = Output::open(options.out, report)?;
    let mut recorder = options.history.map(|folder| Recorder::open(session, folder)).transpose()?;
    let mut lineups = Vec::new();
    for primitive in primitives {
        let subjects = options.subjects.build(session, &primitive.spec().name, &[Flavour::Plain], report)?;
        lineups.push(Lineup::new(session, primitive, None, subjects));
    }
    let mut tasks = Vec::new();
    for (lineup, operations) in lineups.iter().zip(wanted) {
        let mut offering = timing::offering(lineup)?;
        for operation in operations {
            let task = Operation { lineup, operation };
            report.ledger.plan(&task.unit());
            tasks.push((task, std::mem::take(&mut offering[usize::from(operation)])));
        }
    }
    let count = tasks.len().max(1) as u32;
    let settings = Settings {
        time: options.time.unwrap_or(LEAST_DEFAULT_TIME.max(DEFAULT_TIME * count)) / count,
        seed: options.seed,
        counts_instructions: options.counts_instructions,
        denies_cost: options.denies_cost,
        spares_slow_points: options.sizes.is_empty() && options.batches.is_empty(),
    };
    let (sizes, batches) = (given_or(options.sizes, &SIZES), given_or(options.batches, &BATCHES));

    let started = Instant::now();
    for (task, subjects) in tasks.iter().take_while(|_| !interrupted()) {
        let (unit, spec) = (task.unit(), task.lineup.spec());
        if subjects.is_empty() {
            close_unoffered(&unit, options, report);
            continue;
        }
        let what = format!("{} {}", spec.name, spec.operations[usize::from(task.operation)].name);
        session.reporter.event(Event::Timing { what: &what });
        let points = Point::all(
            task.lineup.judge.primitive,
            task.operation,
            &sizes,
            &batches,
            !options.sizes.is_empty(),
        );
        match measured(task.measure(subjects, &points, &settings, &output, report))? {
            Ok(measurements) if measurements.is_empty() => report.ledger.fail(&unit, Fault::NothingMeasured),
            Ok(measurements) => {
                recorder.iter_mut().try_for_each(|recorder| recorder.add(task.lineup, &measurements))?;
                report.ledger.ran(&unit, measurements.len() as u64);
                all.extend(measurements);
            }
            Err(why) => report.ledger.fail(&unit, why.fault()),
        }
        report.seconds = started.elapsed().as_secs_f64();
    }
    recorder.map_or(Ok(()), |recorder| recorder.close(&lineups, options.denies_cost, &output, report))
}

fn count_cycles(
    session: &Session,
    options: &Options,
    all: &mut Vec<CycleCount>,
    report: &mut Report,
) -> Result<()> {
    let primitives = primitives(session, options)?;
    let wanted = primitives.iter().map(|primitive| operations_of(primitive.spec(), options.operation));
    let wanted: Vec<Vec<u16>> = wanted.collect::<Result<_>>()?;
    let output = Output::open(options.out, report)?;
    let counter = Counter::new(session, &output)?;
    let sizes = given_or(options.sizes, &cycles::SIZES);
    let batches = given_or(options.batches, &cycles::BATCHES);

    let started = Instant::now();
    for (primitive, operations) in primitives.into_iter().zip(wanted) {
        let subjects = options.subjects.build(session, &primitive.spec().name, &[Flavour::Plain], report)?;
        let lineup = Lineup::new(session, primitive, None, subjects);
        let offering = timing::offering(&lineup)?;
        let mut guests = Vec::new();
        for subject in &lineup.subjects {
            guests.push(counter.build(subject, primitive.spec(), report)?);
        }
        for operation in operations {
            let subjects = &offering[usize::from(operation)];
            if subjects.is_empty() {
                close_unoffered(&Operation { lineup: &lineup, operation }.unit(), options, report);
            }
            let points = Point::all(primitive, operation, &sizes, &batches, !options.sizes.is_empty());
            for &subject in subjects {
                let Some(guests) = &guests[subject] else { continue };
                let workload = Workload::of(&lineup, subject, operation);
                for &point in &points {
                    all.extend(counter.count(&workload, guests, point, report)?);
                }
            }
            report.seconds = started.elapsed().as_secs_f64();
        }
    }
    Ok(())
}

fn close_unoffered(unit: &Unit, options: &Options, report: &mut Report) {
    match options.operation {
        Some(_) => report.ledger.fail(unit, timing::Unmeasured::NotOffered.fault()),
        None => report.ledger.skip(unit, Skip::NotOffered),
    }
}

fn primitives(session: &Session, options: &Options) -> Result<Vec<&'static dyn Primitive>> {
    let choice = &options.subjects;
    let mut primitives = choice.primitives(&session.libraries, options.primitives)?;
    if primitives.is_empty() {
        primitives.extend(
            PRIMITIVES.iter().filter(|it| !choice.names(&session.libraries, &it.spec().name).is_empty()),
        );
    }
    let names: Vec<&str> = primitives.iter().map(|primitive| primitive.spec().name.as_str()).collect();
    choice.check(session, &names)?;
    Ok(primitives)
}

fn operations_of(spec: &Spec, named: Option<&str>) -> Result<Vec<u16>> {
    match named {
        Some(name) => Ok(vec![Input::operation(spec, name)?]),
        None => Ok((0..spec.operations.len() as u16).collect()),
    }
}

fn given_or(given: &[u32], usual: &[usize]) -> Vec<usize> {
    let mut values: Vec<usize> = given.iter().map(|&value| value as usize).collect();
    values.sort_unstable();
    values.dedup();
    if values.is_empty() { usual.to_vec() } else { values }
}

fn study(
    session: &Session,
    options: &Options,
    name: &str,
    unit: &Unit,
    report: &mut Report,
) -> Result<Benchmark> {
    let study = Study::named(name)?;
    ensure!(
        !options.is_for_sp1 || study.counts_cycles(),
        "the study `{name}` has no figure in cycles; leave out --target"
    );
    let output = Output::open(options.out, report)?;
    let counter = match study.counts_cycles().then(|| Counter::new(session, &output)).transpose() {
        // Unless it was asked for, SP1 is an optional tool, and the study's other figures stand without it.
        Err(error) if !options.is_for_sp1 && matches!(error.downcast_ref(), Some(Error::NoSourcesForSp1)) => {
            None
        }
        counter => counter?,
    };
    let settings = Settings {
        time: options.time.unwrap_or(STUDY_TIME),
        seed: options.seed,
        counts_instructions: study.counts_instructions() && options.counts_instructions,
        denies_cost: options.denies_cost,
        spares_slow_points: false,
    };
    let started = Instant::now();
    let benchmark = measured(study.run(name, session, &settings, counter.as_ref(), &output, report))?;
    report.seconds = started.elapsed().as_secs_f64();
    Ok(benchmark.inspect_err(|why| report.ledger.fail(unit, why.fault())).unwrap_or_default())
}
