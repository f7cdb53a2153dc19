//! How steady `dissent bench` is, and what a history of its runs shows.
//! `cargo bench --bench history -- [SECTION]...`

mod support;

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use dissent_timing::change::{Measure, Sample, changes};
use serde_json::Value;
use support::{command, dissent, median, run, scratch};

const PAIRS: [&str; 2] = [
    "bench base64 --operation decode --size 1024 --subject base64 --subject base64ct --no-instructions",
    "bench ed25519 --operation verify --size 128 --subject ed25519-dalek --subject ring --no-instructions",
];
const MEASURED_RUNS: usize = 30;
const YEARS: u64 = 1000;

fn main() {
    support::run_sections(&[("loaded", loaded), ("steps", steps), ("decade", decade)]);
}

fn loaded() {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::black_box(fastrand::u64(..));
                }
            });
        }
        for pair in PAIRS {
            let ratio =
                |_| dissent(pair).json["measurements"][1]["ratio"]["estimate"].as_f64().unwrap_or(f64::NAN);
            let ratios: Vec<f64> = (0..10).map(ratio).collect();
            let middle = median(ratios.clone());
            let furthest = ratios.iter().map(|ratio| (ratio / middle - 1.0).abs()).fold(0.0, f64::max);
            println!("  {pair}\n    at most {:.1}% from their median: {ratios:.3?}", furthest * 100.0);
        }
        is_done.store(true, Ordering::Relaxed);
    });
}

/// Runs a command with a history, and gives the entry that it wrote.
fn entry(folder: &Path, words: &str) -> Value {
    let ran = run(&mut command(folder, &format!("{words} --history real")));
    let file = folder.join(ran.json["history"]["file"].as_str().expect("it names the file"));
    serde_json::from_slice(&fs::read(file).expect("it was written")).expect("it is JSON")
}

/// Years of nightly runs, drawn with replacement from real runs on this machine.
fn steps() {
    for pair in PAIRS {
        let folder = scratch();
        let measure = |_| {
            let point = &entry(folder.path(), &format!("{pair} --time 2s"))["rows"][1]["points"][0];
            let [ratio, noise] = [3, 4].map(|at| point[at].as_f64().expect("a point is numbers"));
            Sample { context: 0, value: ratio.ln(), noise }
        };
        let real: Vec<Sample> = (0..MEASURED_RUNS).map(measure).collect();
        let year = |seed: u64| -> Vec<Sample> {
            let mut dice = fastrand::Rng::with_seed(seed);
            (0..365).map(|_| real[dice.usize(..real.len())]).collect()
        };
        let of = |samples: &[Sample]| changes(samples, Measure::Ratio, |_, _| true);
        let is_found = |&seed: &u64| {
            let (mut samples, day) = (year(seed), 20 + seed as usize % 340);
            let step = if seed % 2 == 0 { 1.03f64.ln() } else { -1.03f64.ln() };
            samples[day..].iter_mut().for_each(|sample| sample.value += step);
            (day + 1..=day + 3)
                .any(|days| of(&samples[..days]).iter().any(|change| change.at.abs_diff(day) <= 2))
        };
        let is_alarmed = |&seed: &u64| {
            let samples = year(YEARS + seed);
            (1..=samples.len()).any(|days| !of(&samples[..days]).is_empty())
        };
        let middle = median(real.iter().map(|sample| sample.value).collect());
        let percent = |value: f64| (value * 1000.0).round() / 10.0;
        println!("  {pair}");
        println!(
            "    per cent off: {:?}",
            real.iter().map(|it| percent(it.value - middle)).collect::<Vec<_>>()
        );
        println!(
            "    by their own intervals: {:?}",
            real.iter().map(|it| percent(it.noise)).collect::<Vec<_>>()
        );
        println!("    a 3% step found within three runs: {} of {YEARS}", (0..YEARS).filter(is_found).count());
        println!(
            "    an unchanged year with any alarm: {} of {YEARS}",
            (0..YEARS).filter(is_alarmed).count()
        );
    }
}

/// Ten years of one real run of every base64 and Ed25519 operation, with noise and a new compiler every six weeks.
fn decade() {
    let (folder, mut dice) = (scratch(), fastrand::Rng::with_seed(1));
    let real = entry(folder.path(), "bench base64 ed25519 --time 10s");
    let mut count = 0;
    fs::create_dir(folder.path().join("decade")).expect("the folder is ours");
    for day in 0..3653 {
        let (mut entry, time) = (real.clone(), jiff::Timestamp::from_second(1_500_000_000 + day * 86_400));
        entry["time"] = time.expect("it is in range").to_string().into();
        entry["tools"][0] = format!("rustc 1.{}", day / 42).into();
        let rows = entry["rows"].as_array_mut().into_iter().flatten();
        for point in rows.filter_map(|row| row["points"].as_array_mut()).flatten() {
            point[3] =
                ((point[3].as_f64().unwrap_or(1.0) * (995.0 + 10.0 * dice.f64())).ceil() / 1000.0).into();
            count += 1;
        }
        fs::write(folder.path().join(format!("decade/{day:04}.json")), entry.to_string())
            .expect("the folder is ours");
    }
    let ran = run(&mut command(folder.path(), "report --history decade"));
    let page = fs::read_to_string(folder.path().join("dissent.out/report.html")).expect("it was written");
    assert!(page.contains("3,653 runs"), "the page should cover them all");
    println!("  {count} measurements in 3,653 runs: {:.2} s, exit {}", ran.wall_seconds, ran.exit);
}
