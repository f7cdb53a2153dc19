//! The search's speed, memory and reliability. `cargo bench --bench engine -- [SECTION]...`

mod support;

use std::collections::BTreeSet;
use std::process::Command;
use std::time::{Duration, Instant};

use dissent_oracles::{Case, Generator, PLAIN};
use dissent_subjects::{Callable, DEFAULT_MODE, Flavour, Library, Loaded, Recipe, Workshop};
use support::{Ran, checkout, command, dissent, median, run, scratch};

/// Sides take turns this often, so that drift hits both alike.
const ROUNDS: u64 = 7;
const PAIR: &str = "fuzz base64 --subject base64 --subject base64ct --no-corpus --time 4s";
const HANDWRITTEN: &str = "a hand-written cargo-fuzz target";

fn main() {
    support::run_sections(&[
        ("speed", speed),
        ("generated", generated),
        ("jobs", jobs),
        ("confinement", confinement),
        ("share", share),
        ("pairings", pairings),
        ("families", families),
        ("peers", peers),
        ("bare", bare),
        ("memory", memory),
        ("seeds", seeds),
        ("cold", cold),
    ]);
}

fn rate(words: &str, seed: u64) -> f64 {
    let json = dissent(&format!("{words} --seed {seed}")).json;
    json["comparisons"].as_f64().unwrap_or(0.0) / json["seconds"].as_f64().unwrap_or(f64::NAN)
}

fn compare(names: [&str; 2], ours: impl Fn(u64) -> f64, theirs: impl Fn(u64) -> f64) {
    let rounds: Vec<(f64, f64)> = (1..=ROUNDS).map(|seed| (ours(seed), theirs(seed))).collect();
    let ratios: Vec<f64> = rounds.iter().map(|(ours, theirs)| ours / theirs).collect();
    let (ours, theirs): (Vec<f64>, Vec<f64>) = rounds.into_iter().unzip();
    println!("  {}: {:.0} a second; {}: {:.0}", names[0], median(ours), names[1], median(theirs));
    println!("  median ratio {:.2}, of {ratios:.2?}", median(ratios.clone()));
}

/// Executions a second of a target in `benches/handwritten`. Needs cargo-fuzz and a nightly compiler.
fn handwritten(name: &str, seed: u64) -> f64 {
    let (target, corpus) = (std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("handwritten"), scratch());
    let mut cargo = Command::new("cargo");
    cargo.current_dir(checkout()).env_remove("RUSTC").env("RUSTUP_TOOLCHAIN", "nightly");
    cargo.args("fuzz run -O -s none --fuzz-dir benches/handwritten --target-dir".split(' ')).arg(&target);
    cargo.arg(name).arg(corpus.path()).args(["--", "-max_total_time=4", &format!("-seed={seed}")]);
    let log = String::from_utf8_lossy(&cargo.output().expect("cargo runs").stderr).into_owned();
    // "Done 1234 runs in 5 second(s)". libFuzzer stops just as that second begins.
    let done = log.lines().find_map(|line| line.strip_prefix("Done ")).unwrap_or_else(|| panic!("{log}"));
    let numbers: Vec<f64> = done.split(' ').filter_map(|word| word.parse().ok()).collect();
    numbers[0] / numbers[1]
}

fn speed() {
    compare(["dissent", HANDWRITTEN], |seed| rate(PAIR, seed), |seed| handwritten("base64_pair", seed));
}

/// One process each. The generated harness runs all of url's functions, and only its calls of `Url::parse` count.
fn generated() {
    let parses = |seed: u64| {
        let words = format!("audit url 2.5.8 2.5.9 --no-corpus --no-timing --jobs 1 --time 5s --seed {seed}");
        let json = dissent(&words).json;
        let run = &json["runs"][0];
        run["calls"]["url::Url::parse"].as_f64().unwrap_or(0.0) / run["seconds"].as_f64().unwrap_or(f64::NAN)
    };
    compare(["the generated harness", HANDWRITTEN], parses, |seed| handwritten("url_pair", seed));
}

fn jobs() {
    compare(["two jobs", "one"], |seed| rate(&format!("{PAIR} --jobs 2"), seed), |seed| rate(PAIR, seed));
}

fn confinement() {
    compare(
        ["confined", "--no-sandbox"],
        |seed| rate(PAIR, seed),
        |seed| rate(&format!("{PAIR} --no-sandbox"), seed),
    );
}

fn share() {
    let json = dissent("fuzz ed25519 --no-corpus --time 20s --seed 1").json;
    let share = json["runs"][0]["share_in_subjects"].as_f64().unwrap_or(f64::NAN);
    println!(
        "  Ed25519: {:.0}% of the time inside the subjects, over {} comparisons",
        share * 100.0,
        json["comparisons"]
    );
}

fn pairings() {
    shares("fuzz bls12-381 bls bn254 poseidon groth16 --no-corpus --time 140s --seed 1");
}

fn families() {
    for family in "ml-kem ml-dsa rsa ecdsa-p384 ecdh cipher aead password bignum musig2".split(' ') {
        shares(&format!("fuzz {family} --all-subjects --no-corpus --time 5m"));
    }
}

/// A case that some subject accepts has got past decoding. So have some of the others.
fn shares(words: &str) {
    let json = dissent(words).json;
    for run in json["runs"].as_array().into_iter().flatten() {
        let [accepted, all, inside, seconds] = ["accepted", "comparisons", "share_in_subjects", "seconds"]
            .map(|key| run[key].as_f64().unwrap_or(f64::NAN));
        println!(
            "  {}: {:.0} a second; {:.0}% accepted; {:.0}% of the time inside the subjects",
            run["primitive"].as_str().unwrap_or_default(),
            all / seconds,
            accepted / all * 100.0,
            inside * 100.0
        );
    }
}

/// Each worker alone, and then what the Rust subjects keep of their pace beside all the workers.
fn peers() {
    for name in "go go/strict python python/validate node node/atob java java/mime".split(' ') {
        let alone = format!("fuzz base64 --subject {name} --no-corpus --time 4s");
        println!("  {name}: {:.0} a second", rate(&alone, 1));
    }
    let beside = |seed| {
        let json = dissent(&format!("{PAIR} --peers --seed {seed}")).json;
        let run = &json["runs"][0];
        let piped = run["piped"].as_object().into_iter().flatten().filter_map(|(_, count)| count.as_f64());
        (run["comparisons"].as_f64().unwrap_or(0.0) - piped.sum::<f64>())
            / run["seconds"].as_f64().unwrap_or(f64::NAN)
    };
    compare(["Rust subjects beside the workers", "without them"], beside, |seed| rate(PAIR, seed));
}

/// A search against the plain builds alone, each called once on each of the generator's cases.
fn bare() {
    for (name, operation, libraries) in
        [("sha256", "digest", ["sha2", "ring"]), ("ecdsa-p256", "verify", ["p256", "ring"])]
    {
        let primitive = dissent_oracles::primitive(name).expect("it exists");
        let wanted = primitive.spec().operation(operation);
        let generator =
            Generator::new(primitive, |operation, _| Some(operation) == wanted).expect("it is offered");
        let workshop = Workshop::open(true, Vec::new()).expect("there is a compiler");
        let load = |library: &str| -> Callable {
            let library = Library::built_in()
                .iter()
                .find(|it| it.name == library && it.offers(name))
                .expect("it is built in");
            let plan =
                workshop.resolve(library, name, DEFAULT_MODE, &Recipe::default()).expect("it is pinned");
            let built = workshop.build(&plan, &[Flavour::Plain], || ()).expect("it builds");
            Loaded::open(&built[0].library())
                .and_then(|it| it.bind(primitive.spec(), DEFAULT_MODE))
                .expect("it loads")
        };
        let subjects = libraries.map(load);
        let alone = |seed| {
            let (mut dice, mut input) = (fastrand::Rng::with_seed(seed), [0; 128]);
            let mut case = || {
                let length = Generator::fresh(&mut input, &mut dice);
                generator.case(&input[..length])
            };
            let cases: Vec<Case> = std::iter::repeat_with(&mut case).take(5000).collect();
            let (started, mut count) = (Instant::now(), 0.0);
            while started.elapsed() < Duration::from_secs(2) {
                for (case, subject) in cases.iter().flat_map(|case| subjects.iter().map(move |it| (case, it)))
                {
                    let route =
                        if subject.offers(case.operation(), case.route()) { case.route() } else { PLAIN };
                    subject.call(case, route, false);
                }
                count += cases.len() as f64;
            }
            count / started.elapsed().as_secs_f64()
        };
        let [one, other] = libraries;
        let search = format!(
            "fuzz {name} --operation {operation} --subject {one} --subject {other} --no-corpus --time 4s"
        );
        compare([name, "the libraries alone"], |seed| rate(&search, seed), alone);
        let run = &dissent(&search).json["runs"][0];
        let [accepted, all, inside] =
            ["accepted", "comparisons", "share_in_subjects"].map(|key| run[key].as_f64().unwrap_or(f64::NAN));
        println!(
            "  {:.0}% accepted; {:.0}% of the time inside the subjects",
            accepted / all * 100.0,
            inside * 100.0
        );
    }
}

/// The sum over dissent and its workers, sampled ten times a second.
fn memory() {
    dissent("fuzz base64 --runs 1");
    for time in ["1m", "10m"] {
        let folder = scratch();
        let mut child = command(folder.path(), &format!("fuzz base64 --no-corpus --seed 1 --time {time}"));
        let mut child = child.stdout(std::process::Stdio::null()).spawn().expect("dissent runs");
        let mut peak_kib = 0;
        while child.try_wait().expect("it can be waited for").is_none() {
            peak_kib = peak_kib.max(resident_kib(&child.id().to_string()));
            std::thread::sleep(Duration::from_millis(100));
        }
        println!("  base64 for {time}: {} MB at most", peak_kib * 1024 / 1_000_000);
    }
}

fn resident_kib(process: &str) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let own = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    own.unwrap_or(0) + children.split_whitespace().map(resident_kib).sum::<u64>()
}

/// Whether ten seeds, with no corpus, all find the same.
fn seeds() {
    let ed25519 = "ed25519-compact ed25519-compact@2.2.0 ed25519-consensus ed25519-dalek ed25519-dalek/hazmat \
        ed25519-dalek/strict ed25519-dalek@1.0.1 ed25519-zebra ring";
    for (primitive, time, subjects) in [
        ("base64", "10s", "base64 base64@0.9.3 base64-simd base64ct data-encoding"),
        ("ed25519", "30s", ed25519),
    ] {
        let subjects: String =
            subjects.split_whitespace().map(|subject| format!(" --subject {subject}")).collect();
        let name = |finding: &serde_json::Value| {
            ["subject", "kind", "operation", "class", "route", "id"]
                .map(|key| finding[key].as_str().unwrap_or_default())
                .join(" ")
        };
        let found = |ran: Ran| ran.findings().iter().map(name).collect::<BTreeSet<_>>();
        let runs: Vec<_> = (1..=10)
            .map(|seed| {
                found(dissent(&format!("fuzz {primitive} --no-corpus --time {time} --seed {seed}{subjects}")))
            })
            .collect();
        for finding in runs.iter().flatten().collect::<BTreeSet<_>>() {
            println!("  {:2} of 10: {finding}", runs.iter().filter(|run| run.contains(finding)).count());
        }
    }
}

/// Default audits from an empty build cache.
fn cold() {
    for words in ["audit url 2.5.8 2.5.9", "audit base64 0.22.0 0.22.1", "audit ed25519-dalek 2.1.1 2.2.0"] {
        let folder = scratch();
        let ran = run(command(folder.path(), words).env("DISSENT_CACHE", folder.path().join("cache")));
        println!("  {words}: {:.0} s, exit {}", ran.wall_seconds, ran.exit);
    }
}
