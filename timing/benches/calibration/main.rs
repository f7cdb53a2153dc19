//! How often the leak test raises an alarm on workloads whose truth is known, beside dudect-bencher.
//!
//! `cargo bench --bench calibration [SECTION]...` prints rows of a Markdown table.

mod dudect;
mod workload;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use dissent_results::SLIGHT_LEAK_NS;
use dissent_timing::Budget;
use dissent_timing::leak::{self, Detection, LeakOptions};
use workload::Subject::{Arithmetic, ConstantTimeEq, Signing, Subtle};
use workload::{Subject, Workload};

const RUNS: u64 = 20;

/// A name, a workload and the pairs of calls that each tool gets. The planted leaks get few enough to be missed at times.
const COMPARISONS: [(&str, Workload, u64); 4] = [
    ("no leak in subtle", planted(Subtle, 0.0), 100_000),
    ("1 ns in 300 ns", planted(Arithmetic, 1.0), 10_000),
    ("1 ns in 300 ns", planted(Arithmetic, 1.0), 50_000),
    ("20 ns in signing", planted(Signing, 20.0), 4_000),
];

fn main() {
    Workload::prepare();
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let [child, comparison, runs] = words.as_slice()
        && child == dudect::CHILD
    {
        let (_, workload, pairs) = COMPARISONS[comparison.parse::<usize>().expect("a position")];
        return dudect::run_as_child(workload, pairs, runs.parse().expect("a count"));
    }
    let sections: [(&str, fn()); 5] = [
        ("null-quiet", || null(false)),
        ("null-loaded", || null(true)),
        ("power", power),
        ("dudect-quiet", || beside_dudect(false)),
        ("dudect-loaded", || beside_dudect(true)),
    ];
    for (_, section) in sections
        .iter()
        .filter(|(name, _)| words.is_empty() || words.iter().any(|word| name.starts_with(word)))
    {
        section();
    }
}

const fn planted(subject: Subject, leak_ns: f64) -> Workload {
    Workload { subject, same_input: false, leak_ns }
}

fn alarms(workload: Workload, search: Budget, seed: u64) -> bool {
    let mut rng = fastrand::Rng::with_seed(!seed);
    let options = LeakOptions { search, sizing: Budget::samples(0), seed, ..LeakOptions::default() };
    let report = leak::detect(
        &mut |input| workload.call(input),
        &mut |class| workload.input(class, &mut rng),
        &options,
        None,
    );
    matches!(report.expect("both classes have one length").detection, Detection::Leak { .. })
}

/// Whether the leak is found, and its size from fresh pairs is surely over the limit, as `dissent leak` demands.
fn fails(workload: Workload, time: Duration, seed: u64) -> bool {
    let mut rng = fastrand::Rng::with_seed(!seed);
    let options = LeakOptions {
        search: Budget::time(time),
        sizing: Budget::time(Duration::from_millis(250)),
        settling: Budget::time(time.max(Duration::from_secs(3))),
        seed,
        ..LeakOptions::default()
    };
    let report = leak::detect(
        &mut |input| workload.call(input),
        &mut |class| workload.input(class, &mut rng),
        &options,
        None,
    );
    match report.expect("both classes have one length").detection {
        Detection::Leak { size: Some(size) } => leak::at_least_ns(size.clearest().1) > SLIGHT_LEAK_NS,
        _ => false,
    }
}

fn null(loaded: bool) {
    let cases = [
        (
            "the same input in both classes",
            Workload { same_input: true, ..planted(ConstantTimeEq, 0.0) },
            1500,
            100_000,
        ),
        ("subtle", planted(Subtle, 0.0), 225, 100_000),
        ("constant_time_eq", planted(ConstantTimeEq, 0.0), 225, 100_000),
        ("ed25519-dalek signing", planted(Signing, 0.0), 50, 10_000),
    ];
    // The runs load the machine themselves: there is one more thread of them than there are cores.
    let threads = if loaded { cores() as u64 + 1 } else { 1 };
    for (name, workload, runs, pairs) in cases {
        let share = |thread| {
            (0..runs)
                .filter(|run| {
                    run % threads == thread
                        && alarms(workload, Budget::samples(pairs), run + runs * u64::from(loaded))
                })
                .count()
        };
        let count: usize = std::thread::scope(|scope| {
            let threads: Vec<_> = (0..threads).map(|thread| scope.spawn(move || share(thread))).collect();
            threads.into_iter().map(|thread| thread.join().expect("no run panics")).sum()
        });
        println!("| {name} | {pairs} pairs | {} | {count} of {runs} |", machine(loaded));
    }
}

fn power() {
    let cases = [
        ("1 ns in 300 ns", planted(Arithmetic, 1.0), 1),
        ("20 ns in signing", planted(Signing, 20.0), 2),
        ("5 ns in signing", planted(Signing, 5.0), 30),
    ];
    for (name, workload, seconds) in cases {
        let timed = |seed| {
            let started = Instant::now();
            alarms(workload, Budget::time(Duration::from_secs(seconds)), seed).then(|| started.elapsed())
        };
        let mut times: Vec<Duration> = (0..RUNS).filter_map(timed).collect();
        times.sort();
        let [median, longest] = [times.get(times.len() / 2), times.last()]
            .map(|time| time.map_or(f64::NAN, Duration::as_secs_f64));
        let failing = (0..RUNS).filter(|&seed| fails(workload, Duration::from_secs(seconds), seed)).count();
        let found = format!("{} of {RUNS} | {median:.2} s ({longest:.2} s)", times.len());
        println!("| {name} | {seconds} s | {found} | {failing} of {RUNS} fail |");
    }
}

fn beside_dudect(loaded: bool) {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..if loaded { cores() } else { 0 } {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::black_box(workload::mix(1, 10_000));
                }
            });
        }
        for (at, (name, workload, pairs)) in COMPARISONS.into_iter().enumerate() {
            // The tools take turns, since the machine drifts.
            let turn = |turn: u64| {
                (
                    (0..5).filter(|run| alarms(workload, Budget::samples(pairs), turn * 5 + run)).count(),
                    dudect::alarms(at, 5),
                )
            };
            let (ours, theirs) =
                (0..RUNS / 5).map(turn).fold((0, 0), |sum, turn| (sum.0 + turn.0, sum.1 + turn.1));
            println!(
                "| {name} | {pairs} pairs | {} | {ours} of {RUNS} | {theirs} of {RUNS} |",
                machine(loaded)
            );
        }
        is_done.store(true, Ordering::Relaxed);
    });
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(2, usize::from)
}

fn machine(loaded: bool) -> &'static str {
    if loaded { "loaded" } else { "quiet" }
}
