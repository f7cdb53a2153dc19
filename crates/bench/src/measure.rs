//! Takes the times of workloads, as ratios within each round, and counts their instructions.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dissent_engine::output::Output;
use dissent_engine::timing::back_end;
use dissent_engine::timing::{Unmeasured, counts, measure};
use dissent_engine::worker::contest::{Contest, Laps};
use dissent_engine::worker::{Timed, Worker};
use dissent_oracles::Case;
use dissent_results::{Fault, Measurement, Report, Step, Unit};
use dissent_timing::rounds::{self, LEAST_PROCESSES, LEAST_ROUNDS};

use crate::schedule::{Schedule, Slot};
use crate::workload::{HEAP_JITTER, Point, Settings, Workload};

/// Each process lays the code out anew, which can move a ratio by a per cent or two. So there are many.
const PROCESS_TIME: Duration = Duration::from_millis(80);
/// Two counts of one call that differ by less than this share and the jitter are of code that draws no random numbers.
const STEADY_COUNT: f64 = 0.0002;

/// The times of one side: for each process, for each round.
type Rounds = Vec<Vec<f64>>;

/// Measurements by workload, and then by point. The first workload that takes a point is its baseline.
pub fn run(
    workloads: &[Workload],
    points: &[Point],
    settings: &Settings,
    output: &Output,
    report: &mut Report,
) -> Result<Vec<Measurement>> {
    let schedule = Schedule::new(workloads, points, settings, output, report)?;
    ensure!(!schedule.heats.is_empty(), Unmeasured::NoUsableInput);
    let mut processes: Vec<Vec<Vec<Laps>>> = Vec::new();
    let started = Instant::now();
    while processes.len() < LEAST_PROCESSES || started.elapsed() < settings.time {
        let contest = Contest {
            heats: schedule.heats.clone(),
            time: PROCESS_TIME.min(settings.time / LEAST_PROCESSES as u32),
            least_rounds: LEAST_ROUNDS.div_ceil(LEAST_PROCESSES),
            seed: settings.seed.wrapping_add(processes.len() as u64),
        };
        let mut worker =
            Worker::start(&schedule.setup).map_err(|cause| Unmeasured::Broken(cause.to_string()))?;
        let laps: Vec<Vec<Laps>> = measure::on(&mut worker, Timed::Contest(contest), &mut |_| Ok(()))?;
        let is_whole = laps.iter().map(Vec::len).eq(schedule.heats.iter().map(|heat| heat.sides.len()));
        ensure!(is_whole, Unmeasured::Garbled);
        processes.push(laps);
    }
    let rounds = |heat: usize, side: usize| -> Option<Rounds> {
        let laps = processes.iter().map(|laps| &laps[heat][side]);
        laps.map(|laps| (!laps.was_wrong).then(|| laps.call_ns.clone())).collect()
    };
    let net = |slot: &Slot| match (rounds(slot.heat, slot.side)?, workloads[slot.workload].less_parsing) {
        (whole, true) => Some(less(&whole, &rounds(slot.heat, slot.parsing?)?)),
        (whole, false) => Some(whole),
    };

    let mut measurements = Vec::new();
    for (at, workload) in workloads.iter().enumerate() {
        let slots: Vec<&Slot> = schedule.slots.iter().filter(|slot| slot.workload == at).collect();
        let mut counts = instructions(workload, &slots, &schedule, settings, report)?.into_iter();
        for slot in slots {
            let count = counts.next().flatten();
            let Some(own) = net(slot) else {
                report.ledger.fail(&workload.unit(), Fault::WrongAsTimed);
                continue;
            };
            let mut others = schedule.slots.iter().filter(|other| other.heat == slot.heat);
            let (baseline, base) =
                others.find_map(|other| Some((other.workload, net(other)?))).unwrap_or((at, own.clone()));
            let (Some(call_ns), Some(ratio)) = (rounds::time(&own), rounds::ratio(&own, &base)) else {
                continue;
            };
            let (point, extras) = schedule.extras[slot.heat];
            let apart = |side: Option<usize>| rounds::time(&rounds(slot.heat, side?)?);
            let control = extras.control.and_then(|(first, copy)| {
                rounds::ratio(&rounds(slot.heat, copy)?, &rounds(slot.heat, first)?)
            });
            measurements.push(Measurement {
                subject: workload.name.clone(),
                primitive: workload.lineup.spec().name.clone(),
                operation: workload.operation_name().to_owned(),
                size_bytes: point.size,
                batch: point.batch,
                call_ns,
                ns_per_byte: point
                    .size
                    .filter(|&size| size > 0 && point.batch.is_none())
                    .map(|size| call_ns.estimate / size as f64),
                parsing_ns: apart(slot.parsing),
                floor_ns: apart(Some(extras.floor)),
                baseline: workloads[baseline].name.clone(),
                ratio,
                control,
                instructions: count.map(|(count, _)| count),
                count_is_steady: count.is_some_and(|(_, is_steady)| is_steady),
                threads: slot.threads,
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

/// For each slot: its count, and whether a second call had the same. Callgrind counts only the calling
/// thread, so a call that uses others gets none.
fn instructions(
    workload: &Workload,
    slots: &[&Slot],
    schedule: &Schedule,
    settings: &Settings,
    report: &mut Report,
) -> Result<Vec<Option<(u64, bool)>>> {
    let is_counted = |slot: &&&Slot| settings.counts_instructions && slot.is_serial && !workload.less_parsing;
    // The first of three calls builds tables and grows the heap.
    let thrice = |slot: &&Slot| {
        let heat = &schedule.heats[slot.heat];
        [(); 3].map(|()| heat.inputs[heat.sides[slot.side].inputs].1[0].clone())
    };
    let cases: Vec<Case> = slots.iter().filter(is_counted).flat_map(thrice).collect();
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let unit = Unit { step: Step::Count, ..workload.unit() };
    report.ledger.plan(&unit);
    let counts = match measure::measured(counts::each(workload.lineup, workload.subject, &cases))? {
        Ok(counts) => counts,
        Err(why) => {
            report.ledger.close(&unit, why.end());
            return Ok(Vec::new());
        }
    };
    report.ledger.ran(&unit, counts.len() as u64);
    let once: Vec<Case> = cases.iter().step_by(3).cloned().collect();
    back_end::note_counts(workload.lineup, workload.subject, &once, report)?;
    let is_steady = |a: u64, b: u64| (a.abs_diff(b) as f64) < HEAP_JITTER + STEADY_COUNT * b as f64;
    let mut counts = counts.chunks(3).map(|three| (three[2], is_steady(three[1], three[2])));
    Ok(slots.iter().map(|slot| is_counted(&slot).then(|| counts.next()).flatten()).collect())
}
