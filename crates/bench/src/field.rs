//! Who takes part at each point. A fast wrong answer is no result, so each must first answer rightly.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_engine::campaign::Probes;
use dissent_engine::output::Output;
use dissent_engine::timing::cost::{self, PARSING};
use dissent_engine::worker::Worker;
use dissent_engine::worker::contest::{Check, Heat, Side, digest};
use dissent_engine::worker::protocol::Setup;
use dissent_oracles::{Case, Outcome, PLAIN, Panel, Status};
use dissent_results::Report;
use dissent_subjects::{Flavour, Scratch};
use dissent_timing::parallelism::ThreadUse;

use super::{Entrant, Point, Settings, table};

/// The inputs at each point. They are the same in every run, so that counts of instructions can be compared.
const INPUTS: u64 = 3;
const LONGEST_CALL: Duration = Duration::from_millis(300);

pub struct Field {
    /// Its members are the entrants, a copy of the first, and then those that have their parsing apart.
    pub setup: Setup,
    pub heats: Vec<Heat>,
    /// For each heat.
    pub extras: Vec<(Point, Extras)>,
    /// By heat, and then by entrant.
    pub runners: Vec<Runner>,
    _copy: Scratch,
}

/// An entrant in a heat, with the positions of its sides there.
pub struct Runner {
    pub entrant: usize,
    pub heat: usize,
    pub side: usize,
    pub parsing: Option<usize>,
    pub threads: Option<usize>,
    pub is_serial: bool,
}

/// The sides of a heat that show the error of the method itself.
#[derive(Clone, Copy)]
pub struct Extras {
    /// The first entrant's, and its copy's.
    pub control: Option<(usize, usize)>,
    pub floor: usize,
}

impl Field {
    pub fn draw_up(
        entrants: &[Entrant],
        points: &[Point],
        settings: &Settings,
        output: &Output,
        report: &mut Report,
    ) -> Result<Self> {
        let (mut field, parsers) = Self::empty(entrants)?;
        let mut probes: Vec<Probes> =
            entrants.iter().map(|entrant| entrant.lineup.probes(Flavour::Plain)).collect();
        let mut slowest = [Duration::ZERO; 2];
        for &point in points {
            // The next point is taken to be as much slower than the last as that was than the one before.
            let growth = slowest[1].div_duration_f64(slowest[0].max(slowest[1] / 100)).max(1.0);
            if settings.spares_slow_points && slowest[1].mul_f64(growth) > LONGEST_CALL {
                let what = format!(
                    "{} {} at {}",
                    entrants[0].lineup.spec().name,
                    entrants[0].operation_name(),
                    table::place(point.size, point.batch)
                );
                report.aside(what, "one call would take too long; ask for it with --size or --batch");
                continue;
            }
            slowest = [slowest[1], Duration::ZERO];
            let (mut heat, mut first) = (Heat::default(), None);
            for (at, entrant) in entrants.iter().enumerate() {
                let Some(inputs) = inputs(&mut heat, entrant, point, &mut slowest[1]) else { continue };
                let Some(check) = qualify(
                    entrant,
                    &heat.inputs[inputs].1,
                    &mut probes[at],
                    &mut slowest[1],
                    output,
                    report,
                )?
                else {
                    let what = format!(
                        "{} {} at {}",
                        entrant.name,
                        entrant.operation_name(),
                        table::place(point.size, point.batch)
                    );
                    report.aside(what, "it doesn't give the usual answer there");
                    continue;
                };
                // With no model, the first answer stands for the right one.
                if entrant.lineup.spec().rules.is_empty() && *first.get_or_insert(check.clone()) != check {
                    report.gap(&entrant.name, "it doesn't give the first subject's answer on ordinary input");
                    continue;
                }
                let (side, is_serial) = (heat.sides.len(), true);
                heat.sides.push(Side { member: at, inputs, check, is_serial });
                let parsing = parsers[at].map(|member| {
                    heat.sides.push(Side { member, inputs, check: Check::Accepts, is_serial });
                    side + 1
                });
                field.runners.push(Runner {
                    entrant: at,
                    heat: field.heats.len(),
                    side,
                    parsing,
                    threads: None,
                    is_serial,
                });
            }
            field.heats.extend(Some(heat).filter(|heat| !heat.sides.is_empty()));
            field.extras.resize(field.heats.len(), (point, Extras { control: None, floor: 0 }));
        }
        drop(probes);
        entrants.iter().enumerate().try_for_each(|(at, entrant)| field.count_threads(at, entrant))?;
        for (heat, (_, extras)) in field.heats.iter_mut().zip(&mut field.extras) {
            let first = heat.sides[0].clone();
            extras.floor = heat.sides.len();
            heat.sides.push(Side { check: Check::Floor, is_serial: true, ..first.clone() });
            if first.member == 0 {
                extras.control = Some((0, heat.sides.len()));
                heat.sides.push(Side { member: entrants.len(), ..first });
            }
        }
        Ok(field)
    }

    /// With no heat yet. Also returns, for each entrant, the member that only parses for it.
    fn empty(entrants: &[Entrant]) -> Result<(Self, Vec<Option<usize>>)> {
        let alone = |entrant: &Entrant| entrant.lineup.setup(&[entrant.subject], Flavour::Plain, None);
        let mut setup = alone(&entrants[0]);
        setup.members =
            entrants.iter().chain([&entrants[0]]).flat_map(|entrant| alone(entrant).members).collect();
        // A library is loaded once for each path, so the copy needs a file of its own.
        let copy = entrants[0].lineup.session.workshop.cache.scratch()?;
        setup.members[entrants.len()].library = copy.path().join("control");
        std::fs::copy(&setup.members[0].library, copy.path().join("control"))?;
        let parser = |entrant: &Entrant| {
            let mut parsing = alone(entrant);
            PARSING.clone_into(&mut parsing.members[0].mode);
            Worker::start(&parsing)
                .ok()
                .filter(|worker| worker.offers[0].contains(&(entrant.operation, PLAIN)))?;
            setup.members.extend(parsing.members);
            Some(setup.members.len() - 1)
        };
        let parsers = entrants.iter().map(parser).collect();
        if let Some(access) = &mut setup.access {
            access.read = setup.members.iter().map(|member| member.library.clone()).collect();
        }
        Ok((
            Field { setup, heats: Vec::new(), extras: Vec::new(), runners: Vec::new(), _copy: copy },
            parsers,
        ))
    }

    /// From the largest point down. One that needs no other thread speaks for those below it.
    fn count_threads(&mut self, at: usize, entrant: &Entrant) -> Result<()> {
        let mut serial = None;
        for runner in self.runners.iter_mut().rev().filter(|runner| runner.entrant == at) {
            let heat = &mut self.heats[runner.heat];
            let case = || heat.inputs[heat.sides[runner.side].inputs].1[0].clone();
            let usage = serial.map_or_else(|| cost::usage(entrant.lineup, entrant.subject, case()), Ok)?;
            serial = Some(usage).filter(|usage| usage.thread_use() == ThreadUse::Serial);
            runner.is_serial = usage.thread_use() != ThreadUse::Parallel;
            runner.threads = usage.new_threads.map(|others| 1 + others.max(usize::from(!runner.is_serial)));
            heat.sides[runner.side].is_serial = runner.is_serial;
        }
        Ok(())
    }
}

/// The position of the entrant's inputs in the heat, which are made if no other has the same.
fn inputs(heat: &mut Heat, entrant: &Entrant, point: Point, slowest: &mut Duration) -> Option<usize> {
    let primitive = &entrant.lineup.spec().name;
    let fits =
        |(name, cases): &(String, Vec<Case>)| name == primitive && cases[0].operation() == entrant.operation;
    heat.inputs.iter().position(fits).or_else(|| {
        let started = Instant::now();
        heat.inputs.push((
            primitive.to_owned(),
            (0..INPUTS).map(|seed| point.case(entrant, seed)).collect::<Option<_>>()?,
        ));
        *slowest = (started.elapsed() / INPUTS as u32).max(*slowest);
        Some(heat.inputs.len() - 1)
    })
}

/// How its answers are to be checked, if they are right now. A wrong one becomes a finding.
fn qualify(
    entrant: &Entrant,
    cases: &[Case],
    probes: &mut Probes,
    slowest: &mut Duration,
    output: &Output,
    report: &mut Report,
) -> Result<Option<Check>> {
    let (lineup, mut quickest) = (entrant.lineup, Duration::MAX);
    let (mut digests, mut is_steady) = (Vec::new(), true);
    for case in cases {
        let started = Instant::now();
        let answer: Outcome = probes.call(entrant.subject, case, PLAIN);
        quickest = quickest.min(started.elapsed());
        probes.check()?;
        let reading = lineup.judge.primitive.read(case);
        if answer.is_answer() && (answer.status.is_failure() || !reading.allows(0, &answer)) {
            return lineup.pursue(entrant.subject, case, output, report).map(|()| None);
        }
        if !(answer.is_ok() || (answer.status == Status::Rejected && lineup.spec().rules.is_empty())) {
            return Ok(None);
        }
        digests.push(digest(&answer));
        is_steady &= reading.is_steady();
    }
    *slowest = quickest.max(*slowest);
    Ok(Some(if is_steady { Check::Digests(digests) } else { Check::Model }))
}
