//! Audits of real releases, `bisect` and `reproduce`. Each audit starts from no stored input.

use serde_json::json;

use crate::support::{ADAPTED, Folder, Run, text};

fn audit(folder: &Folder, pair: &str) -> Run {
    let runs = if pair.contains("25519") { 6000 } else { 200_000 };
    folder.dissent(&format!("audit {pair} --no-corpus --seed 1 --runs {runs} {ADAPTED}"))
}

/// The old side accepts inputs of each class, and the new one rejects them.
#[track_caller]
fn assert_now_rejects(pair: &str, classes: &[&str]) -> Run {
    let run = audit(&Folder::new(), pair).exits(1);
    for class in classes {
        let outcomes = json!({"old": {"status": "ok"}, "new": {"status": "rejected"}});
        let change =
            json!({"class": class, "status": "new", "summary": "now rejects*", "outcomes": outcomes});
        run.finding(change);
    }
    run
}

#[track_caller]
fn assert_same(pair: &str) -> Run {
    let run = audit(&Folder::new(), pair).exits(0);
    run.entry("crates", json!({"tested": true}));
    run
}

#[test]
#[ignore = "releases: builds old releases"]
fn base64_0_10_rejects_trailing_bits() {
    assert_now_rejects("base64 0.9.3 0.10.0", &["trailing-bits"]);
}

#[test]
#[ignore = "releases: builds old releases"]
fn base64_0_20_rejects_missing_padding() {
    assert_now_rejects("base64 0.13.1 0.20.0", &["missing-padding"]);
}

#[test]
#[ignore = "releases: builds old releases, one of them yanked"]
fn base64ct_1_0_1_rejects_trailing_bits() {
    assert_now_rejects("base64ct 1.0.0 1.0.1", &["trailing-bits"]);
}

#[test]
#[ignore = "releases: builds old releases"]
fn ed25519_dalek_2_rejects_a_foreign_public_key() {
    assert_now_rejects("ed25519-dalek 1.0.1 2.0.0", &["mismatched-public-key"]);
}

#[test]
#[ignore = "releases: builds old releases"]
fn ed25519_compact_1_0_15_rejects_a_signature_that_1_0_14_accepts() {
    assert_now_rejects("ed25519-compact 1.0.14 1.0.15", &["non-canonical-s"]);
}

#[test]
#[ignore = "releases: builds old releases"]
fn ed25519_compact_2_6_changes_its_policy_in_both_directions() {
    let run = assert_now_rejects("ed25519-compact 2.5.0 2.6.0", &["small-order-key", "small-order-r"]);
    run.finding(json!({"class": "cofactored-only", "status": "new", "summary": "now accepts*"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn base64_0_13_1_changes_nothing_and_shares_its_faults() {
    assert_same("base64 0.13.0 0.13.1").finding(json!({"class": "missing-padding", "status": "shared"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn data_encoding_2_11_changes_nothing() {
    assert_same("data-encoding 2.6.0 2.11.1");
}

#[test]
#[ignore = "releases: builds old releases"]
fn ed25519_dalek_2_2_changes_nothing() {
    assert_same("ed25519-dalek 2.1.1 2.2.0");
}

#[test]
#[ignore = "releases: builds old releases"]
fn a_crate_underneath_is_tested_through_a_host_that_is_named() {
    let run =
        Folder::new().dissent(&format!("audit curve25519-dalek 4.1.3 4.1.2 --seed 1 --runs 1000 {ADAPTED}"));
    assert!(run.code <= 1, "{run}");
    let change = run.entry("crates", json!({"name": "curve25519-dalek", "new": "4.1.2", "tested": true}));
    assert!(text(&change["through"][0]).starts_with("ed25519-"), "{run}");
}

#[test]
#[ignore = "releases: builds old releases"]
fn bisect_names_the_first_release_that_behaves_the_new_way() {
    let folder = Folder::new();
    let run = audit(&folder, "base64 0.13.0 0.22.1").exits(1);
    let finding = run.finding(json!({"kind": "divergence", "class": "missing-padding", "status": "new"}));
    let run = folder.dissent(&format!("bisect {}", text(&finding["id"]))).exits(0);
    assert!(run.json["previous"] == "0.13.1" && run.json["first"] == "0.20.0", "{run}");
}

#[test]
#[ignore = "releases: builds old releases"]
fn bisect_names_the_release_that_mended_a_fault() {
    let folder = Folder::new();
    let run = folder.dissent("fuzz base64 --subject base64@0.9.3 --seed 1 --runs 10000").exits(1);
    let finding = run.finding(json!({"kind": "divergence", "class": "trailing-bits"}));
    let run = folder.dissent(&format!("bisect {}", text(&finding["id"]))).exits(0);
    assert!(run.json["first"] == "0.10.0" && run.json["first_shows"] == false, "{run}");
}

#[test]
#[ignore = "releases: builds old releases"]
fn reproduce_shows_the_fault_and_fails_only_an_affected_project() {
    let advisories = [
        ("RUSTSEC-2022-0093", "ed25519-dalek", "1.0.1", "2.2.0"),
        ("base64-malleability", "base64", "0.13.1", "0.22.1"),
    ];
    for (advisory, name, affected, fixed) in advisories {
        for (version, is_affected) in [(None, None), (Some(fixed), Some(false)), (Some(affected), Some(true))]
        {
            let folder = Folder::new();
            if let Some(version) = version {
                folder.project(&format!("{name} = '={version}'"));
            }
            let fails = is_affected == Some(true);
            let run = folder.dissent(&format!("reproduce {advisory}")).exits(fails.into());
            let subject = format!("{name}@{affected}");
            run.finding(json!({"subject": subject, "advisory": advisory, "fails": fails}));
            assert_eq!(run.json["project_affected"], json!(is_affected), "{run}");
        }
    }
}
