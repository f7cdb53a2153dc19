//! Counts the cycles of workloads in SP1. A count stands only if the guest gave the host's answer.

use anyhow::{Context, Result};
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::subject::{Subject, is_environmental};
use dissent_engine::worker::contest::{Check, digest};
use dissent_oracles::{Case, Outcome, Spec};
use dissent_results::{CycleCount, Event, Fault, Report, Skip, Step, Unit};
use dissent_subjects::sp1::{self, Counted, Executor, GuestProgram};
use dissent_subjects::{Compilation, Flavour, Library, Processor, Recipe};

use crate::schedule::check_answers;
use crate::workload::{Point, Workload};

/// The executor is some hundred times slower than the processor, so the usual points are the smallest two.
pub const SIZES: [usize; 2] = [128, 1 << 10];
pub const BATCHES: [usize; 2] = [1, 4];
/// That of the first input that `bench` times. Counts are exact, so one is enough.
const INPUT_SEED: u64 = 0;

pub struct Counter<'a> {
    session: &'a Session,
    executor: Executor<'a>,
    output: &'a Output,
}

/// A subject as it is built for SP1.
pub struct Guests {
    own: Guest,
    fork: Option<Guest>,
}

struct Guest {
    label: String,
    program: GuestProgram,
}

/// A case, and how the host's answer to it is recognised.
struct Question<'a> {
    workload: &'a Workload<'a>,
    case: Case,
    check: Check,
}

impl<'a> Counter<'a> {
    pub fn new(session: &'a Session, output: &'a Output) -> Result<Self> {
        // What is quick to find missing comes before the long build.
        let announce = || session.reporter.event(Event::Building { subject: "the standard library for SP1" });
        session.workshop.toolchain_on(&Compilation::default(), Processor::SP1, announce)?;
        let announce = || session.reporter.event(Event::Building { subject: "SP1's executor" });
        let executor = Executor::obtain(&session.workshop, &session.mirrors, announce)?;
        Ok(Counter { session, executor, output })
    }

    /// `None` if the subject doesn't build for SP1, which fails its unit.
    pub fn build(&self, subject: &Subject, spec: &Spec, report: &mut Report) -> Result<Option<Guests>> {
        let unit = Unit::new(Step::Cycles).subject(&subject.label).primitive(&spec.name);
        report.ledger.plan(&unit);
        match self.guests(subject, spec) {
            Ok(guests) => {
                report.ledger.ran(&unit, 1);
                Ok(Some(guests))
            }
            Err(error) if is_environmental(&error) => Err(error),
            Err(error) => {
                report.ledger.fail(&unit, Fault::error(error));
                Ok(None)
            }
        }
    }

    fn guests(&self, subject: &Subject, spec: &Spec) -> Result<Guests> {
        let (workshop, executor) = (&self.session.workshop, &self.executor);
        let build = |label: String, library: &Library, recipe: &Recipe| -> Result<Guest> {
            let recipe = Recipe { processor: Some(Processor::SP1), ..recipe.clone() };
            let what = format!("{label} for SP1");
            let announce = || self.session.reporter.event(Event::Building { subject: &what });
            let plan = workshop.resolve(library, &spec.name, &subject.name.mode, &recipe);
            let program = plan.and_then(|plan| {
                GuestProgram::build(workshop, executor, &plan, spec, subject.policy(), announce)
            });
            Ok(Guest { label, program: program.context(what)? })
        };
        let own = build(subject.label.clone(), &subject.library, &subject.recipe)?;
        let Some(fork) = sp1::fork_of(&subject.library, &subject.recipe) else {
            return Ok(Guests { own, fork: None });
        };
        let label = format!("{}@{}", fork.library.package, fork.recipe.origin);
        Ok(Guests { own, fork: Some(build(label, &fork.library, &fork.recipe)?) })
    }

    /// `None` if there is no count to believe. The ledger then says why.
    pub fn count(
        &self,
        workload: &Workload,
        guests: &Guests,
        point: Point,
        report: &mut Report,
    ) -> Result<Option<CycleCount>> {
        let unit = Unit { step: Step::Cycles, ..workload.unit_at(point) };
        report.ledger.plan(&unit);
        let what = format!("{} {}", workload.name, workload.operation_name());
        self.session.reporter.event(Event::CountingCycles { what: &what });
        let Some(question) = self.ask_host(workload, point, report)? else {
            report.ledger.skip(&unit, Skip::NoUsableInput);
            return Ok(None);
        };
        let mut count = CycleCount {
            subject: workload.name.clone(),
            primitive: workload.lineup.spec().name.clone(),
            operation: workload.operation_name().to_owned(),
            size_bytes: point.size,
            batch: point.batch,
            sp1: sp1::VERSION.to_owned(),
            ..CycleCount::default()
        };
        for (guest, is_fork) in [(Some(&guests.own), false), (guests.fork.as_ref(), true)] {
            let Some(guest) = guest else { continue };
            let call = guest.program.call(&self.executor, &question.case)?;
            let spent = match call {
                Counted::Answered { outcome, spent } if question.is_answered_by(&outcome) => spent,
                other => {
                    report.ledger.fail(&unit, fault(other, &guest.label));
                    return Ok(None);
                }
            };
            // Which of the two counts it is, is told by what the executor saw.
            if !spent.precompile_calls.is_empty() {
                count.with_precompiles = Some(spent.cycles);
                count.precompile_calls = spent.precompile_calls;
                count.fork = is_fork.then(|| guest.label.clone());
            } else if !is_fork {
                count.without_precompiles = Some(spent.cycles);
            }
        }
        report.ledger.ran(&unit, 1);
        Ok(Some(count))
    }

    /// `None` if the host has no right answer to hold the guest to. A wrong one becomes a finding.
    fn ask_host<'w>(
        &self,
        workload: &'w Workload<'w>,
        point: Point,
        report: &mut Report,
    ) -> Result<Option<Question<'w>>> {
        let Some(case) = point.case(workload, INPUT_SEED) else { return Ok(None) };
        let (cases, mut probes) = (std::slice::from_ref(&case), workload.lineup.probes(Flavour::Plain));
        let check =
            check_answers(workload, cases, &mut probes, &mut Default::default(), self.output, report)?;
        Ok(check.map(|check| Question { workload, case, check }))
    }
}

impl Question<'_> {
    fn is_answered_by(&self, outcome: &Outcome) -> bool {
        match &self.check {
            Check::Digests(digests) => digests[..] == [digest(outcome)],
            // An answer that draws on random numbers can only be held to the model.
            _ => outcome.is_ok() && self.workload.lineup.judge.primitive.read(&self.case).allows(0, outcome),
        }
    }
}

fn fault(call: Counted, guest: &str) -> Fault {
    let guest = guest.to_owned();
    match call {
        Counted::Answered { outcome, .. } => Fault::WrongInSp1 { guest, said: outcome.detail },
        Counted::Failed { said } => Fault::WrongInSp1 { guest, said: dissent_results::abridge(&said) },
        Counted::OutOfCycles => Fault::OutOfCycles { limit: sp1::MOST_CYCLES },
    }
}
