//! Default audits of a real project's own history.
//!
//! `PROJECTS=CLONE cargo bench --bench project -- [bumps|repeat]`. It is as for the benchmark `powers`.

mod support;

use std::collections::BTreeSet;

use serde_json::Value;
use support::clones::{Checkout, list, projects};
use support::{Ran, command, run};

const BUMPS: usize = 30;
/// The bumps that `repeat` audits together.
const GROUPED: usize = 2;

fn main() {
    support::run_sections(&[("bumps", bumps), ("repeat", repeat)]);
}

/// The latest commits that each move one crate to another release, two at a time.
fn bumps() {
    let commits = single_bumps(&Checkout::of(&projects()[0]), BUMPS);
    let audit_all = |commits: &[String]| -> Vec<i32> {
        let clone = Checkout::of(&projects()[0]);
        let audit = |commit: &String| {
            clone.git(&["checkout", "--quiet", "--force", commit]);
            let ran = run(&mut command(clone.path(), "audit --base HEAD~ --fresh"));
            println!("  {commit:.9} exits {} in {:.0} s{}", ran.exit, ran.wall_seconds, particulars(&ran));
            ran.exit
        };
        commits.iter().map(audit).collect()
    };
    let exits: Vec<i32> = std::thread::scope(|scope| {
        let halves: Vec<_> = commits.chunks(BUMPS / 2).map(|half| scope.spawn(|| audit_all(half))).collect();
        halves.into_iter().flat_map(|half| half.join().expect("no audit ends in an error")).collect()
    });
    let count = |exit| exits.iter().filter(|&&other| other == exit).count();
    println!("  of {} bumps, {} fail and {} are incomplete", exits.len(), count(1), count(3));
}

/// An audit of a few bumps, the same again, and then with the next one too.
fn repeat() {
    let clone = Checkout::of(&projects()[0]);
    let bumps = single_bumps(&clone, BUMPS);
    // Other commits may lie between two bumps, and would be audited with them.
    let stand_together = |commits: &&[String]| {
        let base = &commits[GROUPED];
        moves(&clone, base, &commits[1], GROUPED) && moves(&clone, base, &commits[0], GROUPED + 1)
    };
    let commits = bumps.windows(GROUPED + 1).find(stand_together).expect("the project has bumps in a row");
    let audit = |head: &str, options: &str| {
        clone.git(&["checkout", "--quiet", "--force", head]);
        run(&mut command(clone.path(), &format!("audit --base {}~ {options}", commits[GROUPED])))
    };
    let first = audit(&commits[1], "--fresh");
    let again = audit(&commits[1], "");
    let further = audit(&commits[0], "");
    let ratio = again.wall_seconds / first.wall_seconds;
    println!("  {:.0} s, and again {:.1} s: a ratio of {ratio:.3}", first.wall_seconds, again.wall_seconds);
    for (name, ran) in [("first", first), ("again", again), ("with one more bump", further)] {
        let searched = list(&ran.json, "runs").filter(|run| run["remembered"] != true);
        println!(
            "  {name}, searched: {:?}",
            BTreeSet::from_iter(searched.filter_map(|run| run["crate"].as_str()))
        );
    }
}

fn single_bumps(clone: &Checkout, most: usize) -> Vec<String> {
    let is_single = |commit: &String| moves(clone, commit, commit, 1);
    clone.lockfile_commits().into_iter().filter(is_single).take(most).collect()
}

fn particulars(ran: &Ran) -> String {
    let fails = |it: &&Value| it["fails"] == true;
    let mut lines: Vec<String> = list(&ran.json, "crates")
        .map(|it| format!("{} {} {} {}", it["name"], it["old"], it["new"], it["standing"]))
        .collect();
    for it in list(&ran.json, "findings").filter(fails) {
        lines.push(format!("{} {} {} {}", it["summary"], it["calls"], it["outcomes"], it["lines"][0]));
    }
    lines.extend(list(&ran.json, "untested").filter(fails).map(Value::to_string));
    lines.iter().map(|line| format!("\n    {line:.600}")).collect()
}

/// Whether the commits from `first` to `last` move exactly this many crates to another release.
fn moves(clone: &Checkout, first: &str, last: &str, crates: usize) -> bool {
    let diff = clone.git(&["diff", &format!("{first}~"), last, "--", "Cargo.lock"]);
    let count = |mark: &str| diff.lines().filter(|line| line.starts_with(mark)).count();
    count("+checksum") == crates && count("-checksum") == crates
}
