//! Who takes part at each point. A fast wrong answer is no result, so each must first answer rightly.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_engine::campaign::Probes;
use dissent_engine::output::Output;
use dissent_engine::timing::cost::{self, PARSING};
use dissent_engine::worker::Worker;
use dissent_engine::worker::contest::{Check, Heat, Side, digest};
use dissent_engine::worker::protocol::Setup;
use dissent_oracles::{Caller, Case, Outcome, PLAIN, Status};
use dissent_results::{Fault, Report, Skip, Unit};
use dissent_subjects::{Flavour, Scratch};
use dissent_timing::parallelism::ThreadUse;

use crate::workload::{Point, Settings, Workload};

/// The inputs at each point. They are the same in every run, so that counts of instructions can be compared.
const INPUTS: u64 = 3;
const LONGEST_CALL: Duration = Duration::from_millis(300);

pub struct Schedule {
    /// Its members are the workloads, a copy of the first, and then those that have their parsing apart.
    pub setup: Setup,
    pub heats: Vec<Heat>,
    /// For each heat.
    pub extras: Vec<(Point, Extras)>,
    /// By heat, and then by workload.
    pub slots: Vec<Slot>,
    _copy: Scratch,
}

/// A workload in a heat, with the positions of its sides there.
pub struct Slot {
    pub workload: usize,
    pub heat: usize,
    pub side: usize,
    pub parsing: Option<usize>,
    pub threads: Option<usize>,
    pub is_serial: bool,
}

/// The sides of a heat that show the error of the method itself.
#[derive(Clone, Copy)]
pub struct Extras {
    /// The first workload's, and its copy's.
    pub control: Option<(usize, usize)>,
    pub floor: usize,
}

impl Schedule {
    pub fn new(
        workloads: &[Workload],
        points: &[Point],
        settings: &Settings,
        output: &Output,
        report: &mut Report,
    ) -> Result<Self> {
        let (mut schedule, parsers) = Self::empty(workloads)?;
        let mut probes: Vec<Probes> =
            workloads.iter().map(|workload| workload.lineup.probes(Flavour::Plain)).collect();
        let mut slowest = [Duration::ZERO; 2];
        for &point in points {
            // The next point is taken to be as much slower than the last as that was than the one before.
            let growth = slowest[1].div_duration_f64(slowest[0].max(slowest[1] / 100)).max(1.0);
            if settings.spares_slow_points && slowest[1].mul_f64(growth) > LONGEST_CALL {
                report.ledger.skip(&Unit { subject: None, ..workloads[0].unit_at(point) }, Skip::TooSlow);
                continue;
            }
            slowest = [slowest[1], Duration::ZERO];
            let (mut heat, mut first) = (Heat::default(), None);
            for (at, workload) in workloads.iter().enumerate() {
                let Some(inputs) = inputs(&mut heat, workload, point, &mut slowest[1]) else { continue };
                let Some(check) = check_answers(
                    workload,
                    &heat.inputs[inputs].1,
                    &mut probes[at],
                    &mut slowest[1],
                    output,
                    report,
                )?
                else {
                    report.ledger.skip(&workload.unit_at(point), Skip::NoUsableInput);
                    continue;
                };
                // With no model, the first answer stands for the right one.
                if !workload.lineup.spec().has_model() && *first.get_or_insert(check.clone()) != check {
                    report.ledger.fail(&workload.unit(), Fault::UnlikeFirstSubject);
                    continue;
                }
                let (side, is_serial) = (heat.sides.len(), true);
                heat.sides.push(Side { member: at, inputs, check, is_serial });
                let parsing = parsers[at].map(|member| {
                    heat.sides.push(Side { member, inputs, check: Check::Accepts, is_serial });
                    side + 1
                });
                schedule.slots.push(Slot {
                    workload: at,
                    heat: schedule.heats.len(),
                    side,
                    parsing,
                    threads: None,
                    is_serial,
                });
            }
            schedule.heats.extend(Some(heat).filter(|heat| !heat.sides.is_empty()));
            schedule.extras.resize(schedule.heats.len(), (point, Extras { control: None, floor: 0 }));
        }
        drop(probes);
        workloads.iter().enumerate().try_for_each(|(at, workload)| schedule.count_threads(at, workload))?;
        for (heat, (_, extras)) in schedule.heats.iter_mut().zip(&mut schedule.extras) {
            let first = heat.sides[0].clone();
            extras.floor = heat.sides.len();
            heat.sides.push(Side { check: Check::Floor, is_serial: true, ..first.clone() });
            if first.member == 0 {
                extras.control = Some((0, heat.sides.len()));
                heat.sides.push(Side { member: workloads.len(), ..first });
            }
        }
        Ok(schedule)
    }

    /// With no heat yet. Also returns, for each workload, the member that only parses for it.
    fn empty(workloads: &[Workload]) -> Result<(Self, Vec<Option<usize>>)> {
        let alone = |workload: &Workload| workload.lineup.setup(&[workload.subject], Flavour::Plain, None);
        let mut setup = alone(&workloads[0]);
        setup.members =
            workloads.iter().chain([&workloads[0]]).flat_map(|workload| alone(workload).members).collect();
        // A library is loaded once for each path, so the copy needs a file of its own.
        let copy = workloads[0].lineup.session.workshop.cache.scratch()?;
        setup.members[workloads.len()].library = copy.path().join("control");
        std::fs::copy(&setup.members[0].library, copy.path().join("control"))?;
        let parser = |workload: &Workload| {
            let mut parsing = alone(workload);
            PARSING.clone_into(&mut parsing.members[0].mode);
            Worker::start(&parsing)
                .ok()
                .filter(|worker| worker.offers[0].contains(&(workload.operation, PLAIN)))?;
            setup.members.extend(parsing.members);
            Some(setup.members.len() - 1)
        };
        let parsers = workloads.iter().map(parser).collect();
        if let Some(access) = &mut setup.access {
            access.read = setup.members.iter().map(|member| member.library.clone()).collect();
        }
        Ok((
            Schedule { setup, heats: Vec::new(), extras: Vec::new(), slots: Vec::new(), _copy: copy },
            parsers,
        ))
    }

    /// From the largest point down. One that needs no other thread speaks for those below it.
    fn count_threads(&mut self, at: usize, workload: &Workload) -> Result<()> {
        let mut serial = None;
        for slot in self.slots.iter_mut().rev().filter(|slot| slot.workload == at) {
            let heat = &mut self.heats[slot.heat];
            let case = || heat.inputs[heat.sides[slot.side].inputs].1[0].clone();
            let usage = serial.map_or_else(|| cost::usage(workload.lineup, workload.subject, case()), Ok)?;
            serial = Some(usage).filter(|usage| usage.thread_use() == ThreadUse::Serial);
            slot.is_serial = usage.thread_use() != ThreadUse::Parallel;
            slot.threads = usage.new_threads.map(|others| 1 + others.max(usize::from(!slot.is_serial)));
            heat.sides[slot.side].is_serial = slot.is_serial;
        }
        Ok(())
    }
}

/// The position of the workload's inputs in the heat, which are made if no other has the same.
fn inputs(heat: &mut Heat, workload: &Workload, point: Point, slowest: &mut Duration) -> Option<usize> {
    let primitive = &workload.lineup.spec().name;
    let fits =
        |(name, cases): &(String, Vec<Case>)| name == primitive && cases[0].operation() == workload.operation;
    heat.inputs.iter().position(fits).or_else(|| {
        let started = Instant::now();
        heat.inputs.push((
            primitive.to_owned(),
            (0..INPUTS).map(|seed| point.case(workload, seed)).collect::<Option<_>>()?,
        ));
        *slowest = (started.elapsed() / INPUTS as u32).max(*slowest);
        Some(heat.inputs.len() - 1)
    })
}

/// How its answers are to be checked, if they are right now. A wrong one becomes a finding.
pub fn check_answers(
    workload: &Workload,
    cases: &[Case],
    probes: &mut Probes,
    slowest: &mut Duration,
    output: &Output,
    report: &mut Report,
) -> Result<Option<Check>> {
    let (lineup, mut quickest) = (workload.lineup, Duration::MAX);
    let (mut digests, mut is_steady) = (Vec::new(), true);
    for case in cases {
        let started = Instant::now();
        let answer: Outcome = probes.call(workload.subject, case, PLAIN);
        quickest = quickest.min(started.elapsed());
        probes.check()?;
        let reading = lineup.judge.primitive.read(case);
        if answer.is_answer() && (answer.status.is_failure() || !reading.allows(0, &answer)) {
            return lineup.pursue(workload.subject, case, output, report).map(|()| None);
        }
        if !(answer.is_ok() || (answer.status == Status::Rejected && !lineup.spec().has_model())) {
            return Ok(None);
        }
        digests.push(digest(&answer));
        is_steady &= reading.is_steady();
    }
    *slowest = quickest.max(*slowest);
    Ok(Some(if is_steady { Check::Digests(digests) } else { Check::Model }))
}
