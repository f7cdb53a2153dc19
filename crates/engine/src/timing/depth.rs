//! Whether the old side overflows its stack on deep input that the new side survives, as a fix for endless
//! recursion makes it.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::calls::{Program, Pump, Term};
use dissent_oracles::{Caller, Case, PLAIN, Status};
use dissent_results::Report;
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use crate::campaign::Lineup;
use crate::output::Output;

const TIME: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_millis(300);
const SHORT: usize = 16;
/// In bytes or items. The new side must survive far more than the old one fell to, or its frames may just be smaller.
const FATAL_SIZE: usize = 768 << 10;
const SURVIVED_SIZE: usize = 3 << 20;

/// `programs` are those of the corpus. Half of the tries go to those that call one of the `favoured` functions.
pub fn check(
    lineup: &Lineup,
    programs: &[Case],
    favoured: &[usize],
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let new = lineup.subjects.len() - 1;
    let (Some(interface), Some(old)) = (lineup.interface(), lineup.baseline(new)) else { return Ok(()) };
    let all: Vec<Program> = programs.iter().filter_map(|case| lineup.program(case)).collect();
    let is_favoured = |it: &&Program| it.steps.iter().any(|step| favoured.contains(&step.function));
    let mut favourites: Vec<&Program> = all.iter().filter(is_favoured).collect();
    // What nests is nearly always a bracket.
    let has_bracket = |it: &&Program| {
        let terms = it.steps.iter().flat_map(|step| step.terms(interface));
        terms.into_iter().any(|(_, term)| matches!(term, Term::Bytes(text) if text.len() <= SHORT && text.iter().any(|it| b"([{<".contains(it))))
    };
    favourites.extend(favourites.clone().into_iter().filter(has_bracket).cycle().take(favourites.len()));
    let (mut probes, mut dice, started) =
        (lineup.probes(Flavour::Plain), fastrand::Rng::with_seed(seed), Instant::now());
    probes.patience = PATIENCE;
    while started.elapsed() < TIME && !interrupted() {
        let favourite = dice.choice(&favourites).copied().filter(|_| dice.bool());
        let Some(program) = favourite.or_else(|| dice.choice(&all)) else { break };
        let Some(pump) = Pump::choose(interface, program, &mut dice) else { continue };
        let case = |size: usize| pump.grown(interface, size).case(interface);
        let is_mended = probes.call(old, &case(FATAL_SIZE), PLAIN).status == Status::Crash
            && matches!(probes.call(new, &case(SURVIVED_SIZE), PLAIN).status, Status::Ok | Status::Rejected);
        probes.check()?;
        if is_mended {
            return lineup.pursue(new, &case(FATAL_SIZE), output, report);
        }
    }
    Ok(())
}
