//! BLS12-381, BN254, Poseidon and Groth16: real pairs of releases, planted faults, and blst's threads.

use dissent_oracles::{Generator, primitive};
use serde_json::json;

use crate::support::{ADAPTED, Folder};

#[test]
#[ignore = "heavy: builds curve arithmetic"]
fn a_skipped_subgroup_check_a_reduced_input_and_a_shared_witness_are_caught() {
    let folder = Folder::new();
    folder.copy("toypairing", ".");
    let [decoding, proving] = ["fuzz bls12-381 --subject toygroup", "fuzz groth16 --subject toyproof"];
    for fuzz in [decoding, proving] {
        folder.search_through(fuzz, 300).exits(0).has_no(json!({}));
    }
    let run =
        folder.search_for(&format!("{decoding}+faults"), &[json!({"class": "outside-subgroup"})]).exits(1);
    assert_eq!(run.values("class", json!({})), ["outside-subgroup"].into());
    let wanted = [
        json!({"operation": "verify", "class": "outside-subgroup", "summary": "accepts"}),
        json!({"operation": "verify", "class": "input-out-of-range", "summary": "accepts"}),
        json!({"operation": "prove", "kind": "race"}),
    ];
    folder.search_for(&format!("{proving}+faults"), &wanted).exits(1);
}

#[test]
#[ignore = "heavy: builds a C library"]
fn the_thread_pool_of_blst_is_reported_unless_it_is_off() {
    let bench =
        "bench bls-min-sig --operation verify --size 32 --time 300ms --no-instructions --subject blst";
    let run = Folder::new().dissent(bench).exits(0);
    run.finding(json!({"kind": "cost", "class": "other-threads"}));
    assert!(run.entry("measurements", json!({"subject": "blst@*"}))["threads"].as_u64() > Some(1), "{run}");
    let run = Folder::new().dissent(&format!("{bench}+no-threads")).exits(0);
    run.has_no(json!({}));
    run.entry("measurements", json!({"subject": "blst+no-threads@*", "threads": 1}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn ark_bls12_381_0_5_refuses_a_dirty_infinity() {
    // An audit would make six builds of arkworks. This takes the generator's case to one.
    let (bls, mut dice, mut buffer) =
        (primitive("bls12-381").unwrap(), fastrand::Rng::with_seed(1), [0; 128]);
    let decoding = (bls.spec().operation("decode-g1").unwrap(), 0);
    let generator = Generator::new(bls, |operation, route| (operation, route) == decoding).unwrap();
    let mut cases = (0..300).map(|_| {
        let length = Generator::fresh(&mut buffer, &mut dice);
        generator.case(&buffer[..length])
    });
    let dirty = cases.find(|case| case.field(0).len() == 48 && bls.read(case).class() == "dirty-infinity");
    let folder = Folder::new();
    folder.write("input", Generator::spell(&dirty.unwrap()));
    let replay = "replay input --primitive bls12-381 --subject ark-bls12-381";
    let run = folder.dissent(&format!("{replay}@0.4.0")).exits(1);
    run.finding(json!({"class": "dirty-infinity", "summary": "accepts"}));
    folder.dissent(replay).exits(0).has_no(json!({}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn light_poseidon_0_4_refuses_a_short_input() {
    let audit = format!("audit light-poseidon 0.3.0 0.4.0 --no-corpus --seed 1 --runs 500 {ADAPTED}");
    let run = Folder::new().dissent(&audit).exits(1);
    assert_eq!(run.values("class", json!({"status": "new"})), ["short-input"].into());
}
