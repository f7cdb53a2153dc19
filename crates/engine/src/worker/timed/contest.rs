//! Times several sides in turn, on several inputs, and checks each timed block's last answer.

use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::{Case, Outcome, PLAIN, Status};
use dissent_subjects::Callable;
use dissent_timing::parallelism::time_ns;
use serde::{Deserialize, Serialize};

use crate::worker::caller::LocalCaller;

/// Calls are repeated to fill this long: many steps of the clock, and far less than a time slice.
const BLOCK_NS: f64 = 50_000.0;
const MOST_BLOCK_CALLS: u32 = 1 << 16;
const MOST_ROUNDS: usize = 2000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Contest {
    /// One for each size. They share the time, and take turns so that drift bends no curve.
    pub heats: Vec<Heat>,
    pub time: Duration,
    pub least_rounds: usize,
    pub seed: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Heat {
    /// Each is a primitive and a few cases of it. Sides that share one read the same memory.
    pub inputs: Vec<(String, Vec<Case>)>,
    pub sides: Vec<Side>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Side {
    pub member: usize,
    pub inputs: usize,
    pub check: Check,
    pub is_serial: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Check {
    /// The [`digest`] of the right answer to each input.
    Digests(Vec<u64>),
    /// Its answers vary, so the model is asked each time.
    Model,
    /// It only parses.
    Accepts,
    /// The member is called, and told to do nothing.
    Floor,
}

/// One side of one heat.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Laps {
    /// For each round.
    pub call_ns: Vec<f64>,
    pub was_wrong: bool,
}

pub fn digest(outcome: &Outcome) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&outcome.bytes, outcome.status as u64)
}

pub fn run(caller: &LocalCaller, contest: &Contest) -> Result<Vec<Vec<Laps>>> {
    let hollow: Vec<Callable> = caller.subjects.iter().map(Callable::hollow).collect();
    let mut answer = Outcome::from(Status::Unsupported);
    // Every side has this one call site, so that none gains from where its code lies.
    let block = |side: &Side, case: &Case, calls: u32, answer: &mut Outcome| {
        let subject = &(if side.check == Check::Floor { &hollow } else { &caller.subjects })[side.member];
        caller.board.beat();
        subject.call_into(case, PLAIN, false, answer);
        let work = || (0..calls).for_each(|_| subject.call_into(case, PLAIN, false, answer));
        time_ns(side.is_serial, work) / f64::from(calls)
    };
    let mut calibrate = |heat: &Heat, side: &Side| {
        let case = &heat.inputs[side.inputs].1[0];
        let mut calls = 1;
        while calls < MOST_BLOCK_CALLS
            && block(side, case, calls, &mut answer) * f64::from(calls) < BLOCK_NS / 4.0
        {
            calls *= 4;
        }
        let call_ns = block(side, case, calls, &mut answer).max(1.0);
        (BLOCK_NS / call_ns).ceil() as u32
    };
    let calls: Vec<Vec<u32>> = contest
        .heats
        .iter()
        .map(|heat| heat.sides.iter().map(|side| calibrate(heat, side)).collect())
        .collect();

    let mut laps: Vec<Vec<Laps>> =
        contest.heats.iter().map(|heat| vec![Laps::default(); heat.sides.len()]).collect();
    let mut progress = vec![(Duration::ZERO, 0); contest.heats.len()];
    let (mut dice, share) =
        (fastrand::Rng::with_seed(contest.seed), contest.time / progress.len().max(1) as u32);
    let is_due = |&(spent, rounds): &(Duration, usize)| {
        rounds < contest.least_rounds || (spent < share && rounds < MOST_ROUNDS)
    };
    while let Some(at) =
        (0..progress.len()).filter(|&at| is_due(&progress[at])).min_by_key(|&at| progress[at])
    {
        let (heat, started, round) = (&contest.heats[at], Instant::now(), progress[at].1);
        let mut order: Vec<usize> = (0..heat.sides.len()).collect();
        dice.shuffle(&mut order);
        for index in order {
            let (side, laps) = (&heat.sides[index], &mut laps[at][index]);
            let (primitive, cases) = &heat.inputs[side.inputs];
            let case = &cases[round % cases.len()];
            laps.call_ns.push(block(side, case, calls[at][index], &mut answer));
            laps.was_wrong |= match &side.check {
                Check::Digests(right) => digest(&answer) != right[round % cases.len()],
                Check::Model => !crate::subject::primitive(primitive)?.read(case).allows(0, &answer),
                Check::Accepts => !answer.is_ok(),
                Check::Floor => false,
            };
        }
        progress[at] = (progress[at].0 + started.elapsed(), round + 1);
    }
    Ok(laps)
}
