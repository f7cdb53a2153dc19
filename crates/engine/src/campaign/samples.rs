//! A few ordinary cases of every function, for the checks that repeat them.

use std::collections::HashMap;

use anyhow::Result;
use dissent_oracles::{Caller, Case, Generator, Outcome, Status};
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use super::budget::Budget;
use super::lineup::Lineup;
use super::probes::{Probes, STALL};
use super::runner::Runner;
use crate::worker::protocol::Avoid;

const FRESH_CASES: usize = 400;
const LONGEST_CASE: usize = 4096;
/// For each operation and route.
const MOST_ACCEPTED: usize = 12;
const MOST_REJECTED: usize = 4;

/// The standard's examples, then the corpus among some random cases.
pub fn cases(lineup: &Lineup, inputs: &[Vec<u8>], offers: &[Vec<(u16, u16)>], budget: &Budget) -> Vec<Case> {
    let primitive = lineup.judge.primitive;
    let is_offered = |operation: u16, route: u16| {
        budget.operation.is_none_or(|wanted| wanted == operation)
            && offers.iter().flatten().any(|offer| *offer == (operation, route))
    };
    let Some(generator) = Generator::new(primitive, is_offered) else { return Vec::new() };
    let (mut dice, mut buffer) = (fastrand::Rng::with_seed(budget.seed), [0; 128]);
    let mut cases: Vec<Case> = inputs.iter().map(|input| generator.case(input)).collect();
    for _ in 0..FRESH_CASES {
        let length = Generator::fresh(&mut buffer, &mut dice);
        cases.push(generator.case(&buffer[..length]));
    }
    dice.shuffle(&mut cases);
    let examples = primitive
        .examples()
        .into_iter()
        .map(|example| example.case)
        .filter(|case| is_offered(case.operation(), 0));
    let is_fit = |case: &Case| case.wire().len() <= LONGEST_CASE && primitive.read(case).is_steady();
    examples.step_by(3).chain(cases).filter(is_fit).collect()
}

/// For each operation, cases with next to nothing in them. If any answer is steady, theirs are.
pub fn plainest(lineup: &Lineup) -> Vec<Case> {
    let (primitive, mut dice) = (lineup.judge.primitive, fastrand::Rng::with_seed(0));
    let operations = (0..lineup.spec().operations.len()).map(|at| at as u16);
    let sized = operations.flat_map(|operation| [(operation, 1), (operation, 2)]);
    let cases = sized.map(|(operation, size)| primitive.honest(operation, size, &mut dice));
    cases.filter(|case| primitive.read(case).is_repeatable()).collect()
}

/// Those to which the subject gives a steady answer, with that answer, in order of operation.
pub fn answered(
    runner: &dyn Runner,
    subject: usize,
    cases: &[Case],
    avoid: &[Avoid],
) -> Result<Vec<(Case, Outcome)>> {
    let (mut probes, mut samples) = (Probes::new(runner, Flavour::Plain), Vec::new());
    probes.patience = STALL;
    let mut counts: HashMap<(u16, u16), [usize; 2]> = HashMap::new();
    for case in cases.iter().take_while(|_| !interrupted()) {
        let counts = counts.entry((case.operation(), case.route())).or_default();
        let is_avoided = || avoid.iter().any(|avoid| avoid.covers(subject, case, case.route()));
        if counts[1] >= MOST_ACCEPTED
            || is_avoided()
            || !probes.offers(subject, case.operation(), case.route())
        {
            continue;
        }
        let outcome = probes.call(subject, case, case.route());
        if outcome.status == Status::Hang {
            // The search has seen to stalls. More of them would only take time.
            counts[1] += MOST_ACCEPTED / 3;
        }
        let has_room = outcome.is_ok() || counts[0] < MOST_REJECTED;
        if has_room
            && outcome.is_answer()
            && !outcome.status.is_failure()
            && probes.call(subject, case, case.route()) == outcome
        {
            counts[usize::from(outcome.is_ok())] += 1;
            samples.push((case.clone(), outcome));
        }
    }
    samples.sort_by_key(|(case, _)| case.operation());
    probes.check().map(|()| samples)
}
