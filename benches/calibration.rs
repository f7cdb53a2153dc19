//! How often whole audits flag what is planted, and what isn't there. It needs Valgrind.
//!
//! `cargo bench --bench calibration -- [SECTION]...` runs this, and the timing crate's own calibration.

mod support;

use std::fs;

use serde_json::Value;
use support::{Ran, checkout, command, dissent, run, scratch};

fn main() {
    support::run_sections(&[("shared", shared), ("cost", cost), ("dalek", dalek), ("worst", worst)]);
}

/// Runs two at a time, so each has the other for noise.
fn count(runs: u64, holds: impl Fn(u64) -> bool + Sync) -> String {
    // The first builds what the rest need.
    let first = usize::from(holds(0));
    let half = |start: u64| (start..runs).step_by(2).filter(|&seed| holds(seed)).count();
    let rest = std::thread::scope(|scope| {
        let other = scope.spawn(|| half(2));
        half(1) + other.join().expect("no run panics")
    });
    format!("{} of {runs}", first + rest)
}

fn is_new(finding: &Value, kind: &str) -> bool {
    finding["kind"] == kind && finding["status"] == "new"
}

fn shared() {
    let flags = |seed| {
        dissent(&format!("audit base64 0.13.0 0.13.1 --harness adapter --runs 100 --no-corpus --seed {seed}"))
            .findings()
            .iter()
            .any(|finding| is_new(finding, "leak"))
    };
    println!("  base64 0.13.0 to 0.13.1, a leak called new: {}", count(50, flags));
}

fn cost() {
    let fixture = checkout().join("tests/fixtures/timed");
    for (variant, runs, class, function) in
        [("slower", 20, "slower", "keep_a_trail "), ("faster", 20, "faster", "check "), ("", 200, "", "")]
    {
        let new = scratch();
        fs::create_dir(new.path().join("src")).expect("the folder is ours");
        for file in ["Cargo.toml", "src/lib.rs", "src/equal.rs", "src/extra.rs"] {
            let is_planted = file == "src/extra.rs" && !variant.is_empty();
            let from = if is_planted { format!("variants/{variant}.rs") } else { format!("crate/{file}") };
            fs::copy(fixture.join(from), new.path().join(file)).expect("the fixture is whole");
        }
        let audit = |seed| -> Ran {
            let (out, mut audit) = (
                scratch(),
                command(
                    &fixture,
                    &format!("audit digest path:crate --harness adapter --runs 100 --seed {seed}"),
                ),
            );
            run(audit.arg(format!("path:{}", new.path().display())).arg("--out").arg(out.path()))
        };
        let is_traced = |finding: &Value| {
            finding["timing"]["functions"][0]["name"].as_str().is_some_and(|name| name.starts_with(function))
        };
        let is_it = |finding: &Value| {
            is_new(finding, "cost")
                && (variant.is_empty() || (finding["class"] == class && is_traced(finding)))
        };
        let what = if variant.is_empty() {
            "identical sources, flagged".to_owned()
        } else {
            format!("5% {variant}, flagged and traced")
        };
        println!("  {what}: {}", count(runs, |seed| audit(seed).findings().iter().any(is_it)));
    }
}

fn dalek() {
    for sides in ["4.1.3 4.1.2", "4.1.2 4.1.3"] {
        let ran = dissent(&format!("audit curve25519-dalek {sides} --harness adapter"));
        println!("  curve25519-dalek {sides}: exit {}", ran.exit);
        for leak in ran.findings().iter().filter(|finding| finding["kind"] == "leak") {
            let (timing, site) = (&leak["timing"], &leak["timing"]["sites"][0]);
            println!(
                "    {} {} by {}: {} ns, {}:{}",
                leak["status"],
                leak["operation"],
                timing["methods"],
                timing["leak"]["size_ns"]["estimate"],
                site["file"],
                site["line"]
            );
        }
    }
}

fn worst() {
    let json = dissent("worst ed25519 verify --subject ed25519-dalek --size 64 --time 1m --no-corpus").json;
    for set in json["worst"][0]["sets"].as_array().into_iter().flatten() {
        println!("  ed25519-dalek verify, {}: at most {} instructions", set["name"], set["instructions"]);
    }
}
