//! Which of the workspace's crates may use which.

use crate::workspace::Member;

/// Each crate, with those directly under it. It may also use what lies under those.
const ARROWS: &[(&str, &[&str])] = &[
    ("dissent", &["dissent-audit", "dissent-bench", "dissent-render"]),
    ("dissent-audit", &["dissent-engine", "dissent-harness", "dissent-source"]),
    ("dissent-bench", &["dissent-engine"]),
    ("dissent-engine", &["dissent-subjects", "dissent-timing"]),
    ("dissent-harness", &["dissent-subjects"]),
    ("dissent-render", &["dissent-results"]),
    ("dissent-subjects", &["dissent-results"]),
    ("dissent-source", &["dissent-results"]),
    ("dissent-timing", &["dissent-results"]),
    ("dissent-results", &["dissent-oracles"]),
    ("dissent-oracles", &["dissent-curves", "dissent-runtime"]),
    ("dissent-runtime", &[]),
    ("dissent-curves", &[]),
];

/// It is a part of the oracles, and a crate only so that it is optimised apart from them.
const CURVES: &str = "dissent-curves";

pub fn faults(member: &Member) -> Vec<String> {
    let name = &member.name;
    if directly_under(name).is_none() {
        return vec![format!("{name} has no place in ARROWS")];
    }
    let ours = member.dependencies.iter().filter(|dependency| dependency.starts_with("dissent"));
    ours.filter(|used| !may_use(name, used)).map(|used| format!("{name} must not use {used}")).collect()
}

fn may_use(user: &str, used: &str) -> bool {
    let under = directly_under(user).unwrap_or_default();
    under.contains(&used) || (used != CURVES && under.iter().any(|lower| may_use(lower, used)))
}

fn directly_under(name: &str) -> Option<&'static [&'static str]> {
    ARROWS.iter().find(|(upper, _)| *upper == name).map(|(_, under)| *under)
}

fn faults_of(name: &str, dependencies: &[&str]) -> Vec<String> {
    let dependencies = dependencies.iter().map(|dependency| dependency.to_string()).collect();
    faults(&Member { name: name.to_owned(), root_file: "src/lib.rs".into(), dependencies })
}

#[test]
fn a_crate_may_use_all_that_lies_under_it() {
    assert_eq!(faults_of("dissent-audit", &["dissent-timing", "dissent-oracles", "serde"]), [""; 0]);
}

#[test]
fn an_arrow_upwards_or_sideways_is_a_fault() {
    for (user, used) in [
        ("dissent-engine", "dissent-audit"),
        ("dissent-engine", "dissent-render"),
        ("dissent-audit", "dissent-bench"),
        ("dissent-render", "dissent-timing"),
        ("dissent-results", "dissent-source"),
        ("dissent-results", "dissent-curves"),
    ] {
        assert_eq!(faults_of(user, &[used]), [format!("{user} must not use {used}")]);
    }
}

#[test]
fn a_new_crate_needs_a_place() {
    assert_eq!(faults_of("dissent-new", &[]), ["dissent-new has no place in ARROWS"]);
}
