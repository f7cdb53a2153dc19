//! Integer arithmetic and MuSig2: a planted fault, real pairs of releases, and an advisory.

use serde_json::json;

use crate::support::{ADAPTED, Folder, Run};

fn audit(pair: &str, runs: u32) -> Run {
    Folder::new().dissent(&format!("audit {pair} --no-corpus --seed 1 --runs {runs} {ADAPTED}"))
}

#[test]
#[ignore = "ci: builds a fixture twice"]
fn a_dropped_carry_that_random_limbs_never_meet_is_caught() {
    let (folder, fuzz) = (Folder::new(), "fuzz bigint --subject toybig");
    folder.copy("toybig", ".");
    folder.search_through(fuzz, 2000).exits(0).has_no(json!({}));
    let wrong = [json!({"operation": "multiply", "kind": "divergence"})];
    folder.search_for(&format!("{fuzz}+dropped-carry"), &wrong).exits(1);
}

#[test]
#[ignore = "releases: builds old releases"]
fn num_bigint_0_4_4_rounds_to_a_float_by_its_low_bits_too() {
    let run = audit("num-bigint 0.4.3 0.4.4", 5000).exits(1);
    assert_eq!(run.values("operation", json!({"status": "new"})), ["to-float"].into());
    run.finding(json!({"status": "new", "class": "rounding-tie"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn num_bigint_0_4_8_changes_no_answer_of_its_recursive_division() {
    audit("num-bigint 0.4.7 0.4.8", 20_000).exits(0).has_no(json!({"status": "new"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn ruint_1_20_notices_the_bits_that_a_shift_loses() {
    let run = audit("ruint 1.19.0 1.20.0", 10_000).exits(1);
    run.finding(json!({"status": "new", "operation": "shift-right", "advisory": "RUSTSEC-2026-0220"}));
    run.finding(json!({"status": "new", "operation": "shift-left"}));
    let reproduced = Folder::new().dissent("reproduce RUSTSEC-2026-0220").exits(0);
    reproduced.finding(json!({"advisory": "RUSTSEC-2026-0220"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn musig2_0_4_refuses_a_nonce_that_was_made_for_another_key() {
    audit("musig2 0.3.1 0.4.0", 1500)
        .exits(1)
        .finding(json!({"status": "new", "class": "nonce-of-another-key"}));
}
