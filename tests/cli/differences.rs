//! `fuzz` on real libraries: the catalogued differences, and the faults of old releases.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Folder, GLANCE, Run, SEARCH, bytes, files_in, text};

const ED25519_SEARCH: &str = "--seed 1 --runs 6000 --no-corpus";

fn known(run: &Run, subject: &str, class: &str) {
    run.finding(json!({"subject": subject, "class": class, "status": "known", "fails": false}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn the_default_base64_subjects_differ_only_as_catalogued() {
    let folder = Folder::new();
    let run = folder.dissent(&format!("fuzz base64 {SEARCH}")).exits(0);
    assert_eq!(run.values("status", json!({})), ["known"].into());
    assert_eq!(run.json["untested"], json!([]));
    known(&run, "data-encoding@2.11.1", "concatenated");

    let malleable = run.finding(json!({"subject": "data-encoding@*", "property": {"name": "malleability"}}));
    let twin = &malleable["property"]["related"][0];
    assert_ne!(twin["input"]["text"], malleable["input"]["text"]);
    assert_eq!(twin["outcome"], malleable["outcomes"]["data-encoding@2.11.1"]);

    let (code, report, _) = folder.dissent_text(&format!("fuzz base64 {GLANCE}"));
    let phrases = ["concatenated", "data-encoding", "dissent replay"];
    assert!(code == 0 && phrases.iter().all(|phrase| report.contains(phrase)), "{report}");
    assert!(report.lines().count() <= 60, "it should fit about one screen: {report}");
}

#[test]
#[ignore = "releases: builds the Ed25519 libraries"]
fn the_default_ed25519_subjects_differ_only_as_catalogued() {
    let run = Folder::new().dissent(&format!("fuzz ed25519 {ED25519_SEARCH}")).exits(0);
    assert_eq!(run.values("status", json!({})), ["known"].into());
    for subject in ["ed25519-dalek@*", "ring@*"] {
        known(&run, subject, "cofactored-only");
        known(&run, subject, "small-order-key-cofactored-only");
        known(&run, subject, "small-order-r-cofactored-only");
        known(&run, subject, "non-canonical-key");
    }
    for subject in ["ed25519-dalek/strict@*", "ed25519-compact@*"] {
        known(&run, subject, "small-order-key");
        known(&run, subject, "small-order-r");
        known(&run, subject, "small-order-key-and-r");
    }
    for subject in ["ed25519-consensus@*", "ed25519-zebra@*"] {
        known(&run, subject, "non-canonical-key");
        known(&run, subject, "non-canonical-key-cofactored-only");
        known(&run, subject, "non-canonical-r");
    }
    known(&run, "ed25519-dalek/hazmat@*", "mismatched-public-key");
}

#[test]
#[ignore = "ci: takes several seconds"]
fn a_class_that_two_operations_share_is_explained_once() {
    let (folder, fuzz) = (Folder::new(), "fuzz ed25519 --subject ed25519-compact --seed 1 --runs 1000");
    let run = folder.dissent(fuzz).exits(0);
    let class = json!({"class": "zero-seed"});
    assert_eq!(run.values("operation", class.clone()).len(), 2, "{run}");
    let (_, report, _) = folder.dissent_text(fuzz);
    let start = format!("zero-seed: {:.30}", text(&run.finding(class)["explanation"]));
    assert!(report.matches(&start).count() == 1 && report.contains("zero-seed: as above"), "{report}");
}

#[test]
fn a_known_difference_fails_only_a_profile_that_it_breaks() {
    let folder = Folder::new();
    let run = folder.dissent(&format!("fuzz base64 --profile rfc4648 {GLANCE}")).exits(1);
    run.finding(json!({"subject": "data-encoding@*", "status": "known", "fails": true}));
    run.has_no(json!({"subject": "base64@*"}));
}

#[test]
#[ignore = "releases: builds the Ed25519 libraries"]
fn a_profile_fails_only_the_verifiers_that_break_it() {
    let run = Folder::new()
        .dissent("fuzz ed25519 --operation verify --profile zip215 --seed 1 --runs 1000")
        .exits(1);
    run.finding(json!({"subject": "ed25519-dalek@*", "class": "cofactored-only", "fails": true}));
    run.has_no(json!({"subject": "ed25519-zebra@*", "fails": true}));
    run.has_no(json!({"subject": "ed25519-consensus@*", "fails": true}));
}

#[test]
#[ignore = "ci: takes several seconds"]
fn the_corpus_carries_over_unless_it_is_turned_off() {
    let folder = Folder::with_toy();
    folder.plant("trigger", "on_decode");
    let trigger = json!({"input": {"text": hex::encode("Sesame42")}});
    folder.search_for("fuzz base64 --subject toy64@path:new", std::slice::from_ref(&trigger)).exits(1);
    assert!(!files_in(&folder.path("dissent.out/corpus/base64")).is_empty());

    // One case is far too few to find the trigger afresh.
    folder.fuzz_toy("--seed 2 --runs 1").exits(1).finding(trigger.clone());
    folder.fuzz_toy("--seed 2 --runs 1 --no-corpus").exits(0).has_no(trigger.clone());
    folder.fuzz_toy("--seed 2 --runs 1 --out elsewhere").exits(0).has_no(trigger);
}

#[test]
#[ignore = "releases: builds an old release"]
fn old_base64_accepts_trailing_bits_and_missing_padding_under_ids_that_stay() {
    let fuzz = |rest: &str| {
        Folder::new().dissent(&format!("fuzz base64 --subject base64@0.9.3 --runs 300000 --no-corpus {rest}"))
    };
    let runs = ["--seed 1", "--seed 2", "--seed 3 --subject data-encoding"].map(|rest| fuzz(rest).exits(1));
    for class in ["trailing-bits", "missing-padding"] {
        runs[0].finding(json!({"kind": "divergence", "class": class, "status": "new"}));
    }
    assert_same_ids(&runs, "base64@0.9.3");
}

#[test]
#[ignore = "releases: builds an old release"]
fn old_dalek_signs_with_a_foreign_public_key_under_ids_that_stay() {
    let fuzz = |rest: &str| {
        let subject = "--subject ed25519-dalek@1.0.1";
        Folder::new().dissent(&format!("fuzz ed25519 {subject} --runs 10000 --no-corpus {rest}")).exits(1)
    };
    let runs = ["--seed 1", "--seed 2", "--seed 3 --subject ed25519-zebra"].map(fuzz);
    let finding =
        runs[0].finding(json!({"property": {"name": "double-public-key-signing"}, "status": "new"}));
    assert_eq!(finding["advisory"], "RUSTSEC-2022-0093");

    let property = &finding["property"];
    let (one, other) = (bytes(&finding["observed"]["hex"]), bytes(&property["related"][0]["outcome"]["hex"]));
    assert!(one[..32] == other[..32] && one[32..] != other[32..], "one R, and two values of S: {finding}");
    let proof = property["proof"].as_object().unwrap();
    assert!(
        proof.iter().any(|(name, value)| name.contains("recovered") && text(value).len() == 64),
        "{finding}"
    );
    assert_same_ids(&runs, "ed25519-dalek@1.0.1");
}

#[track_caller]
fn assert_same_ids(runs: &[Run], subject: &str) {
    let ids: Vec<BTreeSet<&str>> =
        runs.iter().map(|run| run.values("id", json!({"subject": subject}))).collect();
    for (run, own) in runs.iter().zip(&ids) {
        assert!(!own.is_empty() && *own == ids[0], "{run}\nagainst {}", runs[0]);
    }
}
