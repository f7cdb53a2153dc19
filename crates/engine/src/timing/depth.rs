//! Whether the old side overflows its stack on deep input that the new side survives, as a fix for endless
//! recursion makes it. Of a subject that stands alone, only the first is asked.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::calls::{Interface, Program, Pump};
use dissent_oracles::{Caller, Case, PLAIN, Status};
use dissent_results::Report;
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use crate::campaign::Lineup;
use crate::output::Output;

const TIME: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_millis(300);
const MOST_PLANNED: usize = 400;
/// In bytes or items. The new side must survive far more than the old one fell to, or its frames may just be smaller.
const FATAL_SIZE: usize = 768 << 10;
const SURVIVED_SIZE: usize = 3 << 20;

/// `programs` are those of the corpus. The first tries, and half of the rest, go to those that call one of the `favoured` functions.
pub fn check(
    lineup: &Lineup,
    programs: &[Case],
    favoured: &[usize],
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let new = lineup.subjects.len() - 1;
    let Some(interface) = lineup.interface() else { return Ok(()) };
    let Some(old) = lineup.baseline(new).or(interface.stands_alone.then_some(new)) else { return Ok(()) };
    let all: Vec<Program> = programs.iter().filter_map(|case| lineup.program(case)).collect();
    let is_favoured = |it: &&Program| it.steps.iter().any(|step| favoured.contains(&step.function));
    let favourites: Vec<&Program> = all.iter().filter(is_favoured).collect();
    let mut planned = bracket_pumps(interface, &all, favoured).into_iter();
    let (mut probes, mut dice, started) =
        (lineup.probes(Flavour::Plain), fastrand::Rng::with_seed(seed), Instant::now());
    probes.patience = PATIENCE;
    while (planned.len() > 0 || started.elapsed() < TIME) && !interrupted() {
        let favourite = dice.choice(&favourites).copied().filter(|_| dice.bool());
        let Some(program) = favourite.or_else(|| dice.choice(&all)) else { break };
        let Some(pump) = planned.next().or_else(|| Pump::choose(interface, program, &mut dice)) else {
            continue;
        };
        let case = |size: usize| pump.grown(interface, size).case(interface);
        let is_shown = probes.call(old, &case(FATAL_SIZE), PLAIN).status == Status::Crash
            && (old == new
                || matches!(
                    probes.call(new, &case(SURVIVED_SIZE), PLAIN).status,
                    Status::Ok | Status::Rejected
                ));
        probes.check()?;
        if is_shown {
            return lineup.pursue(new, &case(FATAL_SIZE), output, report);
        }
    }
    Ok(())
}

/// For one program that ends in each of the `favoured` functions.
fn bracket_pumps(interface: &Interface, programs: &[Program], favoured: &[usize]) -> Vec<Pump> {
    let (mut pumps, mut left) = (Vec::new(), HashSet::<&usize>::from_iter(favoured));
    for program in programs {
        for (position, step) in program.steps.iter().enumerate() {
            if left.remove(&step.function) {
                let up_to_it = Program { steps: program.steps[..=position].to_vec() };
                pumps.extend(Pump::of_brackets(interface, &up_to_it));
            }
        }
    }
    pumps.truncate(MOST_PLANNED);
    pumps
}
