//! The nightly gate, and shards of it.

use serde_json::json;

use crate::support::{Folder, GLANCE, files_in, text};

const GATE: &str = "gate --seed 1 --runs 60000";

/// A project whose own crate is the toy codec, with an adapter for it.
fn project() -> Folder {
    let folder = Folder::new();
    folder.copy("toy64", "toy64");
    folder.copy("toy64.rs", "toy64.rs");
    folder.project("toy64 = { path = 'toy64' }");
    folder.write(
        "dissent.toml",
        "# Ours.\n[[adapter]]\nname = 'toy64'\nfile = 'toy64.rs'\nprimitive = 'base64'\n",
    );
    folder
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_gate_passes_then_fails_on_a_regression_until_it_is_accepted_and_again_on_expiry() {
    let folder = project();
    assert_eq!(folder.dissent("init").exits(0).json["require"], json!(["toy64"]));
    let run = folder.dissent(GATE).exits(0);
    assert!(run.json["comparisons"].as_u64() > Some(10_000), "{run}");
    let pruned = files_in(&folder.path("dissent.out/corpus")).len();
    folder.dissent("fuzz base64 --subject toy64 --seed 1 --runs 60000 --out unpruned").exits(0);
    assert!(pruned > 0 && pruned < files_in(&folder.path("unpruned/corpus")).len());

    folder.copy("faults/trigger.rs", "toy64/src/on_encode.rs");
    let run = folder.dissent(GATE).exits(1);
    let id = text(&run.finding(json!({ "kind": "divergence", "status": "new" }))["id"]);
    // Too few cases to find it again, but for the stored finding.
    let quick = "gate --seed 2 --runs 10 --no-corpus";
    folder.dissent(quick).exits(1);
    folder.dissent(&format!("accept {id} --reason 'a test' --until 2999-01-01")).exits(0);
    folder.dissent(quick).exits(0).finding(json!({ "id": id, "status": "accepted" }));
    folder.replace("dissent.toml", "2999-01-01", "'2001-01-01'");
    folder.dissent(quick).exits(1).finding(json!({ "id": id, "remark": "Its acceptance expired*" }));

    folder.copy("toy64", "toy64");
    folder.dissent(quick).exits(0).entry("notes", json!(format!("dissent.toml accepts {id}*")));
    assert!(folder.read("dissent.toml").contains("# Ours."));
}

#[test]
fn a_gate_that_could_test_nothing_is_incomplete() {
    let folder = Folder::new();
    folder.project("");
    folder.dissent(GATE).exits(3);
    let folder = project();
    folder.append("toy64/src/lib.rs", "not Rust");
    folder.dissent(GATE).exits(3).entry("untested", json!({ "what": "toy64", "fails": true }));
}

#[test]
#[ignore = "releases: builds an old release"]
fn a_project_on_old_dalek_fails_its_first_gate_with_the_advisory_named() {
    let folder = Folder::new();
    folder.project("ed25519-dalek = '=1.0.1'");
    folder.dissent("init").exits(0);
    let run = folder.dissent("gate --seed 1 --time 15s").exits(1);
    run.finding(json!({ "subject": "ed25519-dalek@1.0.1", "advisory": "RUSTSEC-2022-0093", "fails": true }));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn four_shards_merge_to_the_findings_of_one_run_and_three_are_incomplete() {
    let folder = Folder::new();
    let fuzz = format!("fuzz base64 --subject data-encoding --subject base64ct {GLANCE}");
    let whole = folder.dissent(&format!("{fuzz} --out whole")).exits(0);
    let seeds: std::collections::BTreeSet<_> = (1..=4)
        .map(|at| {
            folder.dissent(&format!("{fuzz} --shard {at}/4 --out s{at}")).exits(0).json["seed"].to_string()
        })
        .collect();
    assert_eq!(seeds.len(), 4);
    let merged = folder.dissent("merge s1 s2 s3 s4 s1").exits(0);
    assert_eq!(merged.values("id", json!({})), whole.values("id", json!({})));
    assert_eq!(merged.all("findings", json!({})).len(), whole.all("findings", json!({})).len());
    folder
        .dissent(&format!("replay {}", text(&merged.finding(json!({ "class": "concatenated" }))["id"])))
        .exits(1);
    assert!(files_in(&folder.path("dissent.out/corpus")).len() > files_in(&folder.path("s1/corpus")).len());

    folder.dissent("merge s1 s2 s4 --out three").exits(3).entry("untested", json!({ "what": "shard 3/4" }));
    folder.write("s2/dissent-format", "2\n");
    folder.dissent("merge s1 s2").errs_with(&["s2 has format 2", "upgrade"]);
}
