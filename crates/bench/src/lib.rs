//! Subjects side by side: their times, as ratios within each round, and their instructions and threads.

mod field;
pub mod gate;
pub mod hints;
pub mod history;
pub mod study;
pub mod table;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dissent_engine::campaign::Lineup;
use dissent_engine::output::Output;
use dissent_engine::timing::{Unmeasured, counts, measure};
use dissent_engine::worker::contest::{Contest, Laps};
use dissent_engine::worker::{Timed, Worker};
use dissent_oracles::{Case, Primitive};
use dissent_results::Report;
use dissent_timing::rounds::{self, LEAST_PROCESSES, LEAST_ROUNDS};

use self::field::{Field, Runner};
use dissent_results::Measurement;

pub const SIZES: [usize; 5] = [128, 1 << 10, 8 << 10, 64 << 10, 1 << 20];
pub const BATCHES: [usize; 4] = [1, 4, 16, 64];
/// The length of each message in a batch.
const USUAL_SIZE: usize = 32;
/// Each process lays the code out anew, which can move a ratio by a per cent or two. So there are many.
const PROCESS_TIME: Duration = Duration::from_millis(80);
/// Two counts of one call that differ by less than this share and the jitter are of code that draws no random numbers.
const STEADY_COUNT: f64 = 0.0002;
/// Where the heap puts a buffer changes the instructions of allocating and copying by up to about this many.
pub const HEAP_JITTER: f64 = 120.0;

/// One operation of one subject.
pub struct Entrant<'a> {
    pub name: String,
    pub lineup: &'a Lineup<'a>,
    pub subject: usize,
    pub operation: u16,
    /// Its time for parsing is taken off, as for keys that are read once and kept.
    pub less_parsing: bool,
}

/// A length of message, for an operation that takes one, and a count of items, for one that takes a list.
#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub size: Option<usize>,
    pub batch: Option<usize>,
}

pub struct Settings {
    pub time: Duration,
    pub seed: u64,
    pub counts_instructions: bool,
    /// Leave out the points at which one call would take very long.
    pub spares_slow_points: bool,
}

/// The times of one side: for each process, for each round.
type Rounds = Vec<Vec<f64>>;

impl Point {
    /// Batches for an operation that takes a list, at each of `sizes` if `both` is set, and otherwise sizes.
    pub fn all(
        primitive: &dyn Primitive,
        operation: u16,
        sizes: &[usize],
        batches: &[usize],
        both: bool,
    ) -> Vec<Self> {
        let dice = || fastrand::Rng::with_seed(0);
        let length = |size| primitive.honest(operation, size, &mut dice()).wire().len();
        let has_size = length(4 * USUAL_SIZE) > length(USUAL_SIZE) + USUAL_SIZE;
        let has_batch = primitive.batch(operation, 1, USUAL_SIZE, &mut dice()).is_some();
        let listed = |values: &[usize], applies: bool| match applies {
            true => values.iter().copied().map(Some).collect(),
            false => vec![None],
        };
        let batches = listed(batches, has_batch);
        let sizes = listed(if has_batch && !both { &[USUAL_SIZE] } else { sizes }, has_size);
        sizes.into_iter().flat_map(|size| batches.iter().map(move |&batch| Point { size, batch })).collect()
    }

    /// `None` if the operation can't take so many items, or the case would be over the limit.
    fn case(self, entrant: &Entrant, seed: u64) -> Option<Case> {
        let (primitive, size) = (entrant.lineup.judge.primitive, self.size.unwrap_or(USUAL_SIZE));
        let dice = || fastrand::Rng::with_seed(seed);
        let takes_list =
            || primitive.batch(entrant.operation, 1, size.min(USUAL_SIZE), &mut dice()).is_some();
        match self.batch.filter(|_| takes_list()) {
            Some(count) if count * size > Case::LIMIT => None,
            Some(count) => primitive.batch(entrant.operation, count, size, &mut dice()),
            None => Some(primitive.honest(entrant.operation, size, &mut dice())),
        }
        .filter(|case| case.wire().len() <= Case::LIMIT)
    }
}

impl<'a> Entrant<'a> {
    pub fn of(lineup: &'a Lineup<'a>, subject: usize, operation: u16) -> Self {
        Entrant {
            name: lineup.subjects[subject].label.clone(),
            lineup,
            subject,
            operation,
            less_parsing: false,
        }
    }

    fn operation_name(&self) -> &'static str {
        &self.lineup.spec().operations[usize::from(self.operation)].name
    }
}

/// Measurements by entrant, and then by point. The first entrant that takes a point is its baseline.
pub fn run(
    entrants: &[Entrant],
    points: &[Point],
    settings: &Settings,
    output: &Output,
    report: &mut Report,
) -> Result<Vec<Measurement>> {
    let field = Field::draw_up(entrants, points, settings, output, report)?;
    ensure!(!field.heats.is_empty(), Unmeasured::NoUsableInput);
    let mut processes: Vec<Vec<Vec<Laps>>> = Vec::new();
    let started = Instant::now();
    while processes.len() < LEAST_PROCESSES || started.elapsed() < settings.time {
        let contest = Contest {
            heats: field.heats.clone(),
            time: PROCESS_TIME.min(settings.time / LEAST_PROCESSES as u32),
            least_rounds: LEAST_ROUNDS.div_ceil(LEAST_PROCESSES),
            seed: settings.seed.wrapping_add(processes.len() as u64),
        };
        let mut worker =
            Worker::start(&field.setup).map_err(|cause| Unmeasured::Broken(cause.to_string()))?;
        let laps: Vec<Vec<Laps>> = measure::on(&mut worker, Timed::Contest(contest), &mut |_| Ok(()))?;
        let is_whole = laps.iter().map(Vec::len).eq(field.heats.iter().map(|heat| heat.sides.len()));
        ensure!(is_whole, Unmeasured::Garbled);
        processes.push(laps);
    }
    let rounds = |heat: usize, side: usize| -> Option<Rounds> {
        let laps = processes.iter().map(|laps| &laps[heat][side]);
        laps.map(|laps| (!laps.was_wrong).then(|| laps.call_ns.clone())).collect()
    };
    let net =
        |runner: &Runner| match (rounds(runner.heat, runner.side)?, entrants[runner.entrant].less_parsing) {
            (whole, true) => Some(less(&whole, &rounds(runner.heat, runner.parsing?)?)),
            (whole, false) => Some(whole),
        };

    let mut measurements = Vec::new();
    for (at, entrant) in entrants.iter().enumerate() {
        let runners: Vec<&Runner> = field.runners.iter().filter(|runner| runner.entrant == at).collect();
        let mut counts = instructions(entrant, &runners, &field, settings, report)?.into_iter();
        for runner in runners {
            let count = counts.next().flatten();
            let Some(own) = net(runner) else {
                let what = format!("{} {}", entrant.name, entrant.operation_name());
                report
                    .gap(what, "it gave a wrong answer as it was timed; look into that with `dissent fuzz`");
                continue;
            };
            let mut rivals = field.runners.iter().filter(|other| other.heat == runner.heat);
            let (baseline, base) =
                rivals.find_map(|other| Some((other.entrant, net(other)?))).unwrap_or((at, own.clone()));
            let (Some(call_ns), Some(ratio)) = (rounds::time(&own), rounds::ratio(&own, &base)) else {
                continue;
            };
            let (point, extras) = field.extras[runner.heat];
            let apart = |side: Option<usize>| rounds::time(&rounds(runner.heat, side?)?);
            let control = extras.control.and_then(|(first, copy)| {
                rounds::ratio(&rounds(runner.heat, copy)?, &rounds(runner.heat, first)?)
            });
            measurements.push(Measurement {
                subject: entrant.name.clone(),
                primitive: entrant.lineup.spec().name.clone(),
                operation: entrant.operation_name().to_owned(),
                size_bytes: point.size,
                batch: point.batch,
                call_ns,
                ns_per_byte: point
                    .size
                    .filter(|&size| size > 0 && point.batch.is_none())
                    .map(|size| call_ns.estimate / size as f64),
                parsing_ns: apart(runner.parsing),
                floor_ns: apart(Some(extras.floor)),
                baseline: entrants[baseline].name.clone(),
                ratio,
                control,
                instructions: count.map(|(count, _)| count),
                count_is_steady: count.is_some_and(|(_, is_steady)| is_steady),
                threads: runner.threads,
                rounds: own.iter().map(Vec::len).sum(),
            });
        }
    }
    Ok(measurements)
}

fn less(left: &Rounds, right: &Rounds) -> Rounds {
    let process = |(left, right): (&Vec<f64>, &Vec<f64>)| {
        left.iter().zip(right).map(|(&a, &b)| (a - b).max(1.0)).collect()
    };
    left.iter().zip(right).map(process).collect()
}

/// For each runner: its count, and whether a second call had the same. Callgrind counts only the calling
/// thread, so a call that uses others gets none.
fn instructions(
    entrant: &Entrant,
    runners: &[&Runner],
    field: &Field,
    settings: &Settings,
    report: &mut Report,
) -> Result<Vec<Option<(u64, bool)>>> {
    let is_counted =
        |runner: &&&Runner| settings.counts_instructions && runner.is_serial && !entrant.less_parsing;
    // The first of three calls builds tables and grows the heap.
    let thrice = |runner: &&Runner| {
        let heat = &field.heats[runner.heat];
        [(); 3].map(|()| heat.inputs[heat.sides[runner.side].inputs].1[0].clone())
    };
    let cases: Vec<Case> = runners.iter().filter(is_counted).flat_map(thrice).collect();
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let counts = measure::measured(counts::each(entrant.lineup, entrant.subject, &cases))?;
    let counts = counts.inspect_err(|why| report.aside("instruction counts", why)).unwrap_or_default();
    let is_steady = |a: u64, b: u64| (a.abs_diff(b) as f64) < HEAP_JITTER + STEADY_COUNT * b as f64;
    let mut counts = counts.chunks(3).map(|three| (three[2], is_steady(three[1], three[2])));
    Ok(runners.iter().map(|runner| is_counted(&runner).then(|| counts.next()).flatten()).collect())
}
