//! The inputs of one size that make an operation slowest, and how slow that is.

use std::time::Duration;

use anyhow::{Context, Result};
use dissent_oracles::{Case, Kind};
use dissent_results::{Call, Deed, Evidence, Finding, InputSet, Latency, Observation};
use dissent_subjects::Flavour;

use super::unmeasured::{Unmeasured, measured};
use super::{cost, counts, measure};
use crate::campaign::{Budget, Campaign, Lineup};
use crate::output::Output;
use crate::worker::{Climb, Climbed, Timed};

pub const CLASS: &str = "worst-case";
/// This part of the budget goes to fuzzing first, which finds the way into unusual code.
const EXPLORING_DIVISOR: u32 = 8;
const RANDOM_CASES: u64 = 1000;
const LATENCY_TIME: Duration = Duration::from_secs(3);

pub struct Worst {
    pub runs: u64,
    pub sets: Vec<InputSet>,
    /// Why instructions weren't counted, if they weren't.
    pub uncounted: Option<Unmeasured>,
    /// On the slowest input. It fails only if that misses the deadline.
    pub finding: Finding,
}

/// Searches the lineup's one subject, which has all three builds.
pub fn explore(
    lineup: &Lineup,
    operation: u16,
    size: usize,
    budget: Budget,
    deadline: Option<Duration>,
    output: &Output,
) -> Result<Worst> {
    let time =
        budget.time.map_or(Duration::from_secs(u32::MAX.into()), |time| time - time / EXPLORING_DIVISOR);
    let (runs, seed) = (budget.runs.unwrap_or(u64::MAX), budget.seed);
    let exploring = Budget {
        time: budget.time.map(|time| time / EXPLORING_DIVISOR),
        operation: Some(operation),
        ..budget
    };
    let starts = Campaign::explore(lineup, exploring, output)?;
    search(lineup, 0, Climb { operation, size, starts, time, runs, seed }, deadline)
}

fn search(lineup: &Lineup, subject: usize, climb: Climb, deadline: Option<Duration>) -> Result<Worst> {
    let (operation, size, seed) = (climb.operation, climb.size, climb.seed);
    let climbed: Climbed =
        measure::on(&mut lineup.start(&[subject], Flavour::Reach, None)?, Timed::Climb(climb), &mut |_| {
            Ok(())
        })?;
    let checked = |ranked: Vec<(u64, Case)>| {
        ranked
            .iter()
            .filter_map(|(_, case)| Case::from_wire(lineup.spec(), case.wire()))
            .collect::<Vec<Case>>()
    };
    let random = (0..RANDOM_CASES).map(|at| cost::honest(lineup, operation, size, !seed ^ at)).collect();
    let mut sets = vec![
        ("random", random),
        ("worst-accepted", checked(climbed.accepted)),
        ("worst-refused", checked(climbed.refused)),
    ];
    sets.retain(|(_, cases)| !cases.is_empty());
    anyhow::ensure!(sets.len() > 1, Unmeasured::Broken("the search tried no input".to_owned()));

    // Steps guide the search, and instructions pick among its best.
    let counts = measured(counts::each(
        lineup,
        subject,
        &sets.iter().flat_map(|(_, cases)| cases.clone()).collect::<Vec<_>>(),
    ))?;
    let mut counted = counts.iter().flatten().copied();
    let mut most = Vec::new();
    for (name, cases) in &mut sets {
        let costliest = counted.by_ref().take(cases.len()).enumerate().max_by_key(|(_, count)| *count);
        most.push(costliest.map(|(_, count)| count));
        if *name != "random" {
            *cases = vec![cases[costliest.map_or(0, |(at, _)| at)].clone()];
        }
    }
    let latencies = latencies(lineup, subject, sets.iter().map(|(_, cases)| cases.clone()).collect(), seed)?;
    let slowest = (1..sets.len())
        .max_by(|&a, &b| latencies[a].warm.median_ns.total_cmp(&latencies[b].warm.median_ns))
        .context("there is a worst set")?;
    let mut finding = finding(
        lineup,
        subject,
        &sets[slowest].1[0],
        &latencies[slowest],
        deadline.map(|deadline| deadline.as_nanos() as f64),
    );
    if let (Some(evidence), Some(worst), Some(random)) = (&mut finding.timing, most[slowest], most[0]) {
        evidence.observations.push(Observation::Instructions { worst, random, inputs: RANDOM_CASES });
    }
    let set = |(at, (name, cases)): (usize, &(&'static str, Vec<Case>))| InputSet {
        name,
        instructions: most[at],
        latency: latencies[at],
        call: (at > 0).then(|| Call::of(lineup.spec(), &cases[0])),
    };
    Ok(Worst {
        runs: climbed.runs,
        sets: sets.iter().enumerate().map(set).collect(),
        uncounted: counts.err(),
        finding,
    })
}

/// It shows if it misses its deadline, or, with none, if the input is slower than random ones.
pub fn retry(lineup: &Lineup, subject: usize, stored: &Finding) -> Result<Option<Finding>> {
    let case = stored.call.case(lineup.spec())?;
    let like = |seed| {
        let sized = |size| cost::honest(lineup, case.operation(), size, seed);
        let sizes: Vec<usize> = (0..case.wire().len()).collect();
        sized(sizes.partition_point(|&size| sized(size).wire().len() < case.wire().len()))
    };
    let latencies = latencies(lineup, subject, vec![(0..32).map(like).collect(), vec![case.clone()]], 0)?;
    let deadline_ns = stored.timing.as_ref().and_then(|timing| timing.deadline_ns);
    let found = finding(lineup, subject, &case, &latencies[1], deadline_ns);
    let is_slower = latencies[1].evicted.median_ns > latencies[0].evicted.median_ns
        || latencies[1].warm.median_ns > latencies[0].warm.median_ns;
    Ok((found.fails || (deadline_ns.is_none() && is_slower)).then_some(found))
}

fn latencies(lineup: &Lineup, subject: usize, sets: Vec<Vec<Case>>, seed: u64) -> Result<Vec<Latency>> {
    let count = sets.len();
    let latencies: Vec<Latency> =
        measure::fresh(lineup, &[subject], Timed::Latency { sets, time: LATENCY_TIME, seed })?;
    anyhow::ensure!(latencies.len() == count, Unmeasured::Broken("a set of inputs went untimed".to_owned()));
    Ok(latencies)
}

/// The deadline is held against the 90th percentile, since the slowest calls are those that the system interrupted.
fn finding(
    lineup: &Lineup,
    subject: usize,
    case: &Case,
    latency: &Latency,
    deadline_ns: Option<f64>,
) -> Finding {
    let mut finding = lineup.describe_conduct(
        subject,
        Kind::Cost,
        CLASS,
        &lineup.spec().operation_of(case).name,
        Some(case),
    );
    let taken_ns = latency.warm.p90_ns.max(latency.evicted.p90_ns);
    finding.fails = deadline_ns.is_some_and(|deadline_ns| taken_ns > deadline_ns);
    finding.deed = Some(Deed::TakesAtWorst { taken_ns });
    Finding { timing: Some(Evidence { deadline_ns, ..Evidence::default() }), ..finding }
}
