//! How often reading fails real version bumps, and how long it takes.
//!
//! `PROJECTS=CLONE:CLONE... cargo bench --bench powers -- [history|speed]`. Each is a clone of a project that commits its
//! lockfile, and is left as it is. Have a copy of the RustSec database where cargo-audit keeps it, as the history of a
//! real project may hold a malicious release.

mod support;

use std::collections::BTreeSet;

use serde_json::Value;
use support::clones::{Checkout, list, projects};
use support::{command, run};

/// Different bumps that are taken from each project, the latest first.
const BUMPS: usize = 150;
/// The changed crates that are timed.
const CRATES: usize = 300;

fn main() {
    support::run_sections(&[("history", history), ("speed", speed)]);
}

fn history() {
    let (mut bumps, mut failing, mut failed) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for project in projects() {
        let (clone, earlier) = (Checkout::of(&project), bumps.len());
        for commit in clone.lockfile_commits() {
            if bumps.len() >= earlier + BUMPS {
                break;
            }
            clone.git(&["checkout", "--quiet", "--force", &commit]);
            let output =
                command(clone.path(), "audit --base HEAD~ --no-build").output().expect("dissent runs");
            let report: Value = serde_json::from_slice(&output.stdout).expect("it prints JSON");
            if let Some(error) = report["error"].as_str() {
                println!("  {commit:.9} is left out: {}", error.lines().next().unwrap_or_default());
                continue;
            }
            let name = |it: &Value| format!("{} {} {}", it["name"], it["old"], it["new"]).replace('"', "");
            bumps.extend(list(&report, "crates").map(name));
            for finding in list(&report, "findings").filter(|finding| finding["fails"] == true) {
                let line = &finding["lines"][0];
                println!("  {commit:.9} {} {} | {line}", finding["versions"], finding["summary"]);
                failing.insert(finding["change"].to_string());
                failed.extend(finding["versions"].get(1).map(|_| finding["versions"].to_string()));
            }
            for unit in list(&report, "untested").filter(|unit| unit["fails"] == true) {
                println!("  {commit:.9} is incomplete: {unit}");
            }
        }
    }
    println!("  {} of {} different bumps fail, with {} changes", failed.len(), bumps.len(), failing.len());
}

/// Goes back in each project's history until the crates that differ add up.
fn speed() {
    let (mut crates, mut seconds, projects) = (0, 0.0, projects());
    for project in &projects {
        let clone = Checkout::of(project);
        let commits = clone.lockfile_commits();
        let changes = |commit: &&String| {
            let diff = clone.git(&["diff", commit, "HEAD", "--", "Cargo.lock"]);
            diff.lines().filter(|line| line.starts_with("+checksum")).count()
                >= CRATES * 3 / 2 / projects.len()
        };
        let base = commits.iter().find(changes).or(commits.last()).expect("the lockfile is committed");
        let words = format!("audit --base {base} --no-build");
        // The first run fetches the crates.
        run(&mut command(clone.path(), &words));
        let ran = run(&mut command(clone.path(), &words));
        crates += list(&ran.json, "units").filter(|unit| unit["step"] == "powers").count();
        seconds += ran.wall_seconds;
    }
    println!("  {crates} changed or added crates in {seconds:.1} s");
}
