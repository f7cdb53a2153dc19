//! The worker's side of timing. The parent asks for a measurement, and gets its result as JSON.

mod climb;
pub mod contest;
mod division;
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), path = "no_traps.rs")]
mod traps;
mod valgrind;

use std::hint::black_box;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Context, Result};
use dissent_oracles::{Case, Primitive};
use dissent_timing::leak::{self, Class, GrowthOptions, LeakOptions, Pair};
use dissent_timing::{Budget, Call, cost, latency, parallelism};
use serde::{Deserialize, Serialize};

pub use self::climb::{Climb, Climbed};
pub use self::division::{DIVISION_CANARY, DIVISION_CHECK, Division};
pub use self::valgrind::CANARY;
use super::caller::LocalCaller;
use super::protocol::{self, Reply};

#[derive(Serialize, Deserialize)]
pub enum Timed {
    /// On the first member. Gives a `LeakReport`.
    Leak { test: LeakTest, sends_samples: bool },
    /// The first member against the second. Gives a `GrowthReport`.
    /// `tolerance` is the multiple of the old leak, and the nanoseconds on top, that are no change.
    Growth { test: LeakTest, tolerance: (f64, f64) },
    /// The members are the baseline, its control and the candidates. Gives a `CostReport`.
    Cost { operation: u16, sizes: Vec<usize>, time: Duration, threshold: f64, seed: u64 },
    /// Gives the `Laps` of each side of each heat.
    Contest(contest::Contest),
    /// Gives a `Usage`.
    Usage(Case),
    /// Gives a `Latency` for each set.
    Latency { sets: Vec<Vec<Case>>, time: Duration, seed: u64 },
    /// On a reach build. Gives a [`Climbed`].
    Climb(Climb),
    /// Under memcheck: calls with the secret marked, then springs the canary.
    /// With `divisions`, memcheck reports those too.
    Taint { cases: Vec<Case>, secret: usize, divisions: Option<Vec<Division>> },
    /// Gives the processor's features, as the worker sees them.
    Features,
    /// Gives those of the blocks that the calls reach.
    Reach { cases: Vec<Case>, blocks: Vec<u64> },
    /// Gives the instructions of one call, if they are no more than `most`.
    Steps { case: Case, most: u64 },
    /// Under Callgrind: counts each call, and dumps after each group.
    Count(Vec<Vec<Case>>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LeakTest {
    /// Positions among the primitive's secrets, and among that one's fixed classes.
    pub secret: usize,
    pub fixed: usize,
    pub time: Duration,
    pub pairs: u64,
    /// How long a leak is measured for, once it is found.
    pub sizing: Duration,
    /// How much longer, while it is unclear whether the leak is slight.
    pub settling: Duration,
    pub tests: u32,
    pub seed: u64,
}

const USAGE_TIME: Duration = Duration::from_millis(30);
/// On a busy machine, calls that wait for another thread get too little CPU time in one look to show it.
const LEAST_USAGE_CPU_NS: f64 = 3e6;
const MOST_USAGE_TIME: Duration = Duration::from_secs(2);

pub fn run(
    primitive: &'static dyn Primitive,
    caller: &LocalCaller,
    parent: &UnixStream,
    request: Timed,
) -> Result<String> {
    let board = &caller.board;
    board.enter(0, None);
    // Every side has this one call site, so that none gains from where its code lies.
    let timed_call = |member: usize| {
        let subject = &caller.subjects[member];
        move |wire: &[u8]| subject.call_in_place(wire)
    };
    let json = match request {
        Timed::Leak { test, sends_samples } => {
            let (search, sizing) = (Budget::either(test.time, test.pairs), Budget::time(test.sizing));
            let options = LeakOptions {
                search,
                sizing,
                settling: Budget::time(test.settling),
                tests: test.tests,
                seed: test.seed,
                ..LeakOptions::default()
            };
            let mut send = |pairs: &[Pair]| drop(protocol::send(parent, &Reply::Samples(pairs.to_vec())));
            let sink = sends_samples.then_some(&mut send as &mut leak::Sink);
            to_json(leak::detect(&mut timed_call(0), &mut inputs(primitive, caller, &test)?, &options, sink)?)
        }
        Timed::Growth { test, tolerance: (factor, margin_ns) } => {
            let options = GrowthOptions {
                budget: Budget::time(test.time),
                tests: test.tests,
                factor,
                margin_ns,
                seed: test.seed,
            };
            to_json(leak::compare(
                &mut timed_call(0),
                &mut timed_call(1),
                &mut inputs(primitive, caller, &test)?,
                &options,
            )?)
        }
        Timed::Cost { operation, sizes, time, threshold, seed } => {
            let mut callers: Vec<_> = (0..caller.subjects.len()).map(timed_call).collect();
            let [baseline, control, candidates @ ..] = callers.as_mut_slice() else {
                anyhow::bail!("a comparison needs a control")
            };
            let candidates = candidates.iter_mut().map(|call| call as &mut Call).collect();
            let mut dice = fastrand::Rng::with_seed(!seed);
            let mut input = |size: usize| {
                board.beat();
                primitive.honest(operation, size, &mut dice).wire().to_vec()
            };
            let options = cost::CostOptions { budget: Budget::time(time), threshold, seed };
            to_json(cost::compare(
                cost::Sides { baseline, control, candidates },
                &sizes,
                &mut input,
                &options,
            )?)
        }
        Timed::Contest(contest) => to_json(contest::run(caller, &contest)?),
        Timed::Usage(case) => {
            let mut time = USAGE_TIME;
            loop {
                let usage = parallelism::measure(&mut timed_call(0), case.wire(), None, Budget::time(time));
                if usage.process_cpu_ns >= LEAST_USAGE_CPU_NS || time >= MOST_USAGE_TIME {
                    break to_json(usage);
                }
                time *= 3;
            }
        }
        Timed::Latency { sets, time, seed } => {
            let sets: Vec<Vec<Vec<u8>>> =
                sets.iter().map(|set| set.iter().map(|case| case.wire().to_vec()).collect()).collect();
            let sets: Vec<&[Vec<u8>]> = sets.iter().map(Vec::as_slice).collect();
            let options = latency::LatencyOptions { budget: Budget::time(time), seed, ..Default::default() };
            let mut call = |wire: &[u8]| {
                board.beat();
                timed_call(0)(wire)
            };
            to_json(latency::measure(&mut call, &sets, &options)?)
        }
        Timed::Climb(climb) => to_json(climb::run(primitive, caller, &climb)),
        Timed::Taint { cases, secret, divisions } => {
            let secret = primitive.secrets().get(secret).context("no such secret")?;
            if let Some(divisions) = divisions {
                traps::watch_divisions(&caller.subjects[0], &divisions)?;
            }
            for case in cases {
                valgrind::mark_secret(secret.bytes(primitive.spec(), &case));
                black_box(timed_call(0))(case.wire());
                board.beat();
            }
            valgrind::dissent_taint_canary();
            to_json(())
        }
        Timed::Features => to_json(crate::cpu::all_features()),
        Timed::Reach { cases, blocks } => {
            let call_all = || {
                for case in &cases {
                    timed_call(0)(case.wire());
                    board.beat();
                }
            };
            // The first calls ask what the processor has, which takes other paths under Valgrind in any library.
            call_all();
            to_json(traps::reached_blocks(&caller.subjects[0], blocks, call_all)?)
        }
        Timed::Steps { case, most } => {
            let call = || timed_call(0)(case.wire());
            // The first calls build tables and grow the heap.
            (0..3).for_each(|_| call());
            to_json(traps::count_steps(most, call)?)
        }
        Timed::Count(groups) => {
            // The first call may build tables, and binds the library's imports.
            groups.iter().flatten().take(1).for_each(|case| timed_call(0)(case.wire()));
            for group in &groups {
                group.iter().for_each(|case| valgrind::count(|| timed_call(0)(case.wire())));
                valgrind::dump_counts();
                board.beat();
            }
            to_json(())
        }
    };
    board.leave();
    Ok(json)
}

fn inputs<'a>(
    primitive: &'static dyn Primitive,
    caller: &'a LocalCaller,
    test: &LeakTest,
) -> Result<impl FnMut(Class) -> Vec<u8> + use<'a>> {
    let secret = primitive.secrets().get(test.secret).context("no such secret")?;
    let (fixed, mut dice) = (test.fixed, fastrand::Rng::with_seed(!test.seed));
    let steady = secret.is_steady().then(|| secret.timed(fixed, &mut dice));
    Ok(move |class| {
        caller.board.beat();
        match (class, &steady) {
            (Class::Fixed, Some(case)) => case.wire().to_vec(),
            (Class::Fixed, None) => secret.timed(fixed, &mut dice).wire().to_vec(),
            (Class::Random, _) => secret.rival(fixed, &mut dice).wire().to_vec(),
        }
    })
}

fn to_json(result: impl Serialize) -> String {
    serde_json::to_string(&result).expect("a result is plain data")
}
