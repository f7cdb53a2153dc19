//! Searches for the inputs of one size that take the most steps.
//!
//! A step is one tick of a coverage counter, so the count is the same on every machine. As in
//! PerfFuzz (ISSTA 2018), an input is kept if it drives any one counter higher than all before it,
//! which lets the search climb a loop that doesn't yet dominate the total.

use std::time::{Duration, Instant};

use dissent_oracles::{Case, Primitive};
use serde::{Deserialize, Serialize};

use crate::worker::caller::LocalCaller;

/// The costliest cases that are returned, of each sort.
const KEPT: usize = 24;
const MOST_PARENTS: usize = 512;

#[derive(Serialize, Deserialize)]
pub struct Climb {
    pub operation: u16,
    pub size: usize,
    /// Cases of the operation that reach unusual code.
    pub starts: Vec<Case>,
    pub time: Duration,
    pub runs: u64,
    pub seed: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Climbed {
    pub runs: u64,
    /// By falling steps: cases that the subject accepts, and cases that it doesn't.
    pub accepted: Vec<(u64, Case)>,
    pub refused: Vec<(u64, Case)>,
}

pub fn run(primitive: &dyn Primitive, caller: &LocalCaller, climb: &Climb) -> Climbed {
    let (subject, deadline) = (&caller.subjects[0], Instant::now() + climb.time);
    let (mut dice, mut climbed) = (fastrand::Rng::with_seed(climb.seed), Climbed::default());
    let (mut counters, mut highest, mut parents) = (Vec::new(), Vec::new(), Vec::<Case>::new());
    let shape = primitive.honest(climb.operation, climb.size, &mut dice);
    let mut starts: Vec<Case> =
        climb.starts.iter().map(|case| fitted(primitive, case, &shape, &mut dice)).collect();
    // The first call may build tables.
    subject.call(&shape, 0, false);
    subject.take_counters(&mut counters);

    while climbed.runs < climb.runs && Instant::now() < deadline && !caller.board.is_stopped() {
        climbed.runs += 1;
        let leader = dice.choice([&climbed.accepted, &climbed.refused]).and_then(|ranked| ranked.first());
        let case = match (starts.pop(), dice.u8(..4), leader, dice.choice(&parents)) {
            (Some(start), ..) => start,
            (None, 1 | 2, Some((_, parent)), _) | (None, 3, _, Some(parent)) => {
                mutated(primitive, parent, &mut dice)
            }
            _ => primitive.honest(climb.operation, climb.size, &mut dice),
        };
        caller.board.enter(0, Some((&case, 0)));
        let is_accepted = subject.call(&case, 0, false).is_ok();
        subject.take_counters(&mut counters);
        highest.resize(counters.len(), 0);
        let (mut steps, mut is_record) = (0u64, false);
        for (&count, highest) in counters.iter().zip(&mut highest) {
            steps = steps.wrapping_add(count);
            is_record |= count > *highest;
            *highest = count.max(*highest);
        }
        if is_record {
            parents.drain(..usize::from(parents.len() == MOST_PARENTS));
            parents.push(case.clone());
        }
        let ranked = if is_accepted { &mut climbed.accepted } else { &mut climbed.refused };
        // An equal goes in front, so that the search drifts across a plateau.
        let place = ranked.partition_point(|(other, _)| *other > steps);
        if place < KEPT && ranked.iter().all(|(_, other)| *other != case) {
            ranked.insert(place, (steps, case));
            ranked.truncate(KEPT);
        }
    }
    climbed
}

/// The case with its byte fields cut or repeated to the lengths that they have in `shape`.
fn fitted(primitive: &dyn Primitive, case: &Case, shape: &Case, dice: &mut fastrand::Rng) -> Case {
    primitive.spec().operation_of(shape).byte_fields().fold(shape.clone(), |fitted, index| {
        let (own, usual) = (case.field(index), shape.field(index));
        let filler = if dice.bool() || own.is_empty() { usual } else { own };
        let value: Vec<u8> = own.iter().chain(filler.iter().cycle()).copied().take(usual.len()).collect();
        fitted.with_field(index, &value)
    })
}

/// No field changes its length.
fn mutated(primitive: &dyn Primitive, parent: &Case, dice: &mut fastrand::Rng) -> Case {
    let fields: Vec<usize> = primitive
        .spec()
        .operation_of(parent)
        .byte_fields()
        .filter(|&index| !parent.field(index).is_empty())
        .collect();
    let Some(index) = dice.choice(fields) else { return parent.clone() };
    let mut bytes = parent.field(index).to_vec();
    let longest = 1 << dice.u32(..=bytes.len().ilog2());
    let length = dice.usize(1..=longest);
    let [start, other] = [(); 2].map(|()| dice.usize(..=bytes.len() - length));
    let (run, sample) = (start..start + length, bytes[other]);
    match dice.u8(..8) {
        0 => bytes[start] ^= 1 << dice.u8(..8),
        1 => bytes[start] = dice.u8(..),
        2 => bytes[run].fill(dice.u8(..)),
        3 => bytes[run].fill(sample),
        4 => bytes.copy_within(run, other),
        5 => bytes[run].sort_unstable(),
        6 => bytes[run].reverse(),
        _ => dice.fill(&mut bytes[run]),
    }
    parent.with_field(index, &bytes)
}
