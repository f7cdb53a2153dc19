//! A job's two sides on the other processors that the user named.

use anyhow::Result;
use dissent_engine::campaign::{Aim, Budget, Campaign, Lineup};
use dissent_engine::emulation::{Pairing, Replay, lines_run};
use dissent_engine::subject::{Subject, ends_audit, guests};
use dissent_engine::timing::trace;
use dissent_oracles::Case;
use dissent_results::{End, Fault, Report, Skip, Step, Unit, abridge};
use dissent_source::Side;
use dissent_subjects::Processor;
use dissent_subjects::process::interrupted;

use crate::context::Context;
use crate::elsewhere::GuestRun;

/// The new cases on each processor get this part of the search's time.
const TIME_DIVISOR: u32 = 2;

pub struct Emulation<'a> {
    pub context: Context<'a>,
    pub hosts: &'a Lineup<'a>,
    pub campaign: &'a Campaign<'a>,
    pub aim: &'a Aim,
    pub budget: &'a Budget,
}

impl Emulation<'_> {
    /// Returns the lines that the guests ran.
    pub fn run(&self, report: &mut Report) -> Result<Vec<GuestRun>> {
        let Context { output, options, .. } = self.context;
        let modes: Vec<usize> = self.hosts.accused().collect();
        for &processor in &options.processors {
            modes.iter().for_each(|&new| report.ledger.plan(&Replay::unit(self.hosts, new, processor)));
        }
        let time = self.budget.time.map(|time| time / TIME_DIVISOR / modes.len() as u32);
        let (budget, inputs) = (&Budget { time, ..self.budget.clone() }, &self.campaign.inputs());
        let mut runs = Vec::new();
        for &processor in &options.processors {
            let mut traced = Vec::new();
            for &new in modes.iter().take_while(|_| !interrupted()) {
                let pairing = match self.build(new, processor)? {
                    Ok(pairing) => pairing,
                    Err(end) => {
                        report.ledger.close(&Replay::unit(self.hosts, new, processor), end);
                        continue;
                    }
                };
                let cases = Replay { inputs, aim: self.aim, budget, output }.run(&pairing, report)?;
                if processor.can_be_traced() {
                    runs.extend(runs_of(&pairing.lineup, processor, &cases)?);
                }
                if options.timing.is_some() && pairing.has_sides() && self.hosts.is_typical() {
                    trace::audit(&pairing.lineup, &mut traced, options.search.seed, output, report)?;
                }
            }
        }
        Ok(runs)
    }

    /// The inner error is how the unit ends.
    fn build(&self, new: usize, processor: Processor) -> Result<Result<Pairing<'_>, End>> {
        let hosts = self.hosts;
        let sides: Vec<&Subject> =
            hosts.baseline(new).into_iter().chain([new]).map(|at| &hosts.subjects[at]).collect();
        let mut built = guests::build(hosts.session, &sides, &hosts.spec().name, processor);
        let (guest, old) = (built.remove(sides.len() - 1), built.pop().transpose());
        Ok(match (old, guest) {
            (Err(error), _) | (_, Err(error)) if ends_audit(&error) => return Err(error),
            (Ok(old), Ok(guest)) => Ok(Pairing::new(hosts, new, old, guest)),
            // It has newly come to that processor, so it is held to itself here.
            (Err(_), Ok(guest)) => Ok(Pairing::new(hosts, new, None, guest)),
            (Err(_) | Ok(None), Err(error)) if guests::is_unbuildable(&error) => {
                Err(End::Skipped(Skip::NotForTarget { message: abridge(&format!("{error:#}")) }))
            }
            (_, Err(error)) => Err(End::Failed(Fault::error(error))),
        })
    }
}

/// For each of a pairing's subjects that was built for the processor.
fn runs_of(lineup: &Lineup, processor: Processor, cases: &[Case]) -> Result<Vec<GuestRun>> {
    let mut runs = Vec::new();
    for (at, guest) in lineup.subjects.iter().enumerate().filter(|(_, it)| it.recipe.processor.is_some()) {
        let side = if lineup.judge.roles[at].is_old_side { Side::Old } else { Side::New };
        let lines = lines_run(&lineup.guest(at)?, cases)?;
        runs.push(GuestRun { guest: guest.clone(), processor, side, lines });
    }
    Ok(runs)
}

/// A pass must not seem to speak for a processor on which nothing ran. `processors` are those that were named.
pub fn require_some(processors: &[Processor], report: &mut Report) {
    let has_compared = report.runs.iter().any(|run| run.comparisons > 0);
    for target in processors.iter().map(Processor::to_string).filter(|_| has_compared) {
        if !report.runs.iter().any(|run| run.target.as_ref() == Some(&target) && run.comparisons > 0) {
            let unit = Unit::new(Step::Emulate).part(target);
            report.ledger.fail(&unit, Fault::NothingOnTarget);
        }
    }
}
