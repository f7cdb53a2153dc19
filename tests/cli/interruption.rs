//! Ctrl-C, `kill -9` and two runs at once leave no process behind, and the cache and output usable.

use std::process::Command;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Folder, GLANCE, Run, Running, files_in, is_alive, text, wait_until};

const ENDLESS: &str = "--time 1h --jobs 2";

fn faulty() -> Folder {
    let folder = Folder::with_toy();
    folder.plant("short_value", "on_decode");
    folder
}

/// With a cache of the test's own, which starts empty.
fn fuzz(folder: &Folder, arguments: &str) -> Command {
    let mut command = folder.command(&format!("fuzz base64 --subject toy64@path:new {arguments}"));
    command.env("DISSENT_CACHE", folder.path("cache"));
    command
}

fn saved(folder: &Folder) -> Vec<String> {
    let files = files_in(&folder.path("dissent.out/findings")).into_iter();
    files.map(|file| file.display().to_string()).filter(|file| file.ends_with(".json")).collect()
}

fn is_compiling(running: &Running) -> bool {
    let arguments = |id: u32| std::fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
    running.children().into_iter().any(|id| arguments(id).contains("--crate-name"))
}

#[track_caller]
fn assert_each_saved_finding_replays(folder: &Folder) {
    assert!(!saved(folder).is_empty());
    for file in saved(folder) {
        Run::of(folder.command(&format!("replay {file}")).env("DISSENT_CACHE", folder.path("cache")))
            .exits(1);
    }
}

#[test]
fn ctrl_c_stops_every_child_and_keeps_what_was_found() {
    let folder = Folder::new();
    let mut running =
        Running::start(&mut folder.command(&format!("fuzz base64 --subject data-encoding {ENDLESS}")));
    running
        .until("a finding is saved", |running| !saved(&folder).is_empty() && running.children().len() >= 2);
    let children = running.children();
    running.signal(Signal::INT);

    let run = running.finish().exits(3);
    assert!(!children.into_iter().any(is_alive));
    run.entry("untested", json!({"why": "it was interrupted", "fails": true}));
    let finding = run.finding(json!({"class": "concatenated"}));
    folder.dissent(&format!("replay {}", text(&finding["file"]))).exits(1);
}

#[test]
#[ignore = "ci: builds from an empty cache"]
fn a_run_killed_while_building_or_searching_leaves_the_cache_and_the_output_usable() {
    let folder = faulty();
    let is_searching = |running: &Running| !saved(&folder).is_empty() && !running.children().is_empty();
    for stage in [&is_compiling as &dyn Fn(&Running) -> bool, &is_searching] {
        let mut running = Running::start(&mut fuzz(&folder, ENDLESS));
        running.until("the stage is reached", stage);
        let children = running.children();
        running.signal(Signal::KILL);
        wait_until("its children end", || !children.iter().copied().any(is_alive));
    }
    assert_each_saved_finding_replays(&folder);
    Run::of(&mut fuzz(&folder, GLANCE)).exits(1).finding(json!({"kind": "divergence"}));
    assert_eq!(files_in(&folder.path("cache/scratch")), Vec::<std::path::PathBuf>::new());
}

#[test]
#[ignore = "ci: takes several seconds"]
fn two_runs_can_share_an_empty_cache_and_an_output_folder() {
    let folder = faulty();
    let both = [1, 2].map(|seed| Running::start(&mut fuzz(&folder, &format!("--seed {seed} --runs 50000"))));
    let [one, other] = both.map(|running| running.finish().exits(1));
    assert_eq!(one.values("id", json!({})), other.values("id", json!({})));
    assert_each_saved_finding_replays(&folder);
    Run::of(&mut fuzz(&folder, GLANCE)).exits(1);
}
