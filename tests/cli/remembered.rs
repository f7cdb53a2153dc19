//! A search that completed isn't run again, and its verdict is still worked out afresh.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Folder, GLANCE, Run, UNTIMED, text};

#[track_caller]
fn audit(project: &Folder, arguments: &str) -> Run {
    project.dissent(&format!("audit --base HEAD {GLANCE} {UNTIMED} {arguments}"))
}

fn searched(run: &Run) -> BTreeSet<&str> {
    let runs = run.json["runs"].as_array().unwrap().iter().filter(|run| run["remembered"] != true);
    runs.map(|run| text(&run["crate"])).collect()
}

#[test]
#[ignore = "ci: takes several seconds"]
fn only_what_is_new_is_searched_and_acceptances_still_apply() {
    let project = Folder::with_three_changes();
    let first = audit(&project, "").exits(1);
    assert_eq!(searched(&first), ["apart", "inner", "outer"].into());

    std::fs::remove_dir_all(project.path("dissent.out")).unwrap();
    let again = audit(&project, "").exits(1);
    assert_eq!(searched(&again), [].into());
    again.entry("crates", json!({ "name": "outer", "standing": "compared", "remembered": true }));
    for field in ["findings", "reach", "unreached", "untested"] {
        assert_eq!(again.json[field], first.json[field], "{field}");
    }

    for id in first.values("id", json!({ "fails": true })) {
        project.dissent(&format!("accept {id} --reason meant")).exits(0);
    }
    assert_eq!(searched(&audit(&project, "--trust-acceptances").exits(0)), [].into());
    assert_eq!(searched(&audit(&project, "").exits(1)), [].into());

    project.write("inner/src/lib.rs", "pub fn f(n: u8) -> u8 { n | n }");
    assert_eq!(searched(&audit(&project, "").exits(1)), ["inner", "outer"].into());
    assert_eq!(searched(&audit(&project, "--only apart --fresh").exits(1)), ["apart"].into());
    let longer = project.dissent(&format!("audit --base HEAD --seed 1 --runs 10001 {UNTIMED} --only apart"));
    assert_eq!(searched(&longer.exits(1)), ["apart"].into());
}

#[test]
#[ignore = "ci: takes several seconds"]
fn an_exemption_is_not_remembered_once_the_project_calls_the_function() {
    let project = Folder::with_three_changes();
    project.write("src/lib.rs", "pub fn unrelated() { let _ = stringify!(apart); }");
    audit(&project, "--only apart").exits(0).finding(json!({ "crate": "apart", "fails": false }));
    project.write("src/lib.rs", "pub use apart::halve;");
    audit(&project, "--only apart").exits(1);
}

#[test]
fn a_cache_that_the_repository_holds_is_refused() {
    let project = Folder::with_three_changes();
    project.write("cache/results/forged", "");
    project.git("add cache");
    let run = Run::of(project.command("audit --base HEAD").env("DISSENT_CACHE", project.path("cache")));
    assert!(text(&run.exits(2).json["error"]).contains("can't be trusted"));
}

#[test]
fn the_cache_is_shown_kept_to_its_limit_and_cleared() {
    let project = Folder::with_three_changes();
    let cache = Folder::new();
    let run = |arguments: &str, limit: &str| {
        Run::of(project.command(arguments).env("DISSENT_CACHE", cache.root()).env("DISSENT_CACHE_GB", limit))
            .exits(0)
    };
    let bytes = |arguments: &str| run(arguments, "").json["cache"]["bytes"].as_u64().unwrap();
    run("audit --base HEAD --no-build", "");
    assert!(bytes("cache") > 0);
    assert_eq!(bytes("cache clear"), 0);
    run("audit --base HEAD --no-build", "0.000001");
    assert_eq!(bytes("cache"), 0);
}
