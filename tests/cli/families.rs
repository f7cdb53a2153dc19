//! The families beyond base64 and Ed25519: today's releases, real pairs, advisories and planted faults.

use dissent_oracles::FAMILIES;
use serde_json::json;

use crate::support::{ADAPTED, Folder, Run, skip, text};

fn audit(pair: &str, runs: u32) -> Run {
    Folder::new().dissent(&format!("audit {pair} --no-corpus --seed 1 --runs {runs} {ADAPTED}"))
}

fn fixture(name: &str) -> Folder {
    let folder = Folder::new();
    folder.copy(name, ".");
    folder
}

#[test]
#[ignore = "ci: builds sha2"]
fn a_hash_that_is_wrong_on_one_chunking_is_caught() {
    let (folder, fuzz) = (fixture("toyhash"), "fuzz sha256 --subject toyhash");
    folder.search_through(fuzz, 50_000).exits(0).has_no(json!({}));
    let run =
        folder.search_for(&format!("{fuzz}+wrong-on-one-chunking"), &[json!({"kind": "violation"})]).exits(1);
    assert_eq!(run.values("route", json!({})), ["stream"].into());
    let finding = run.finding(json!({"kind": "violation", "property": {"name": "route-agreement"}}));
    assert!(text(&finding["input"]["message"]).len() <= 2 * 192, "it should be minimised: {finding}");
}

#[test]
#[ignore = "heavy: builds curve arithmetic"]
fn biased_nonces_and_a_verifier_that_takes_zero_for_r_are_caught() {
    let (folder, fuzz) = (fixture("toysig"), "fuzz ecdsa-p256 --subject toysig");
    folder.search_through(fuzz, 1000).exits(0).has_no(json!({}));
    let wanted = [json!({"class": "zero-r"}), json!({"property": {"name": "uniform-nonces"}})];
    let run = folder.search_for(&format!("{fuzz}+faults"), &wanted).exits(1);
    run.finding(json!({"operation": "verify", "class": "zero-r", "summary": "accepts"}));
    let biased = run.finding(json!({"operation": "sign-randomised", "property": {"name": "uniform-nonces"}}));
    assert_eq!(biased["property"]["proof"]["biased_bits"], format!("f{:063}", 0));
}

#[test]
fn a_family_stands_for_the_members_that_a_subject_offers() {
    let run = Folder::new().dissent("fuzz encoding --subject data-encoding --seed 1 --runs 2000").exits(0);
    let searched: Vec<_> = run.all("runs", json!({})).iter().map(|run| text(&run["primitive"])).collect();
    assert_eq!(searched, ["hex", "base32"]);
    run.finding(json!({"primitive": "base32", "class": "concatenated", "status": "known"}));
}

#[test]
#[ignore = "heavy: builds many libraries"]
fn the_default_subjects_of_each_family_differ_only_as_catalogued() {
    // The guided builds of the pairing libraries take minutes, so `fuzz/` searches those.
    let elsewhere =
        ["base64", "ed25519", "ct-eq", "bytes", "bls12-381", "bls", "bn254", "poseidon", "groth16"];
    let is_later = |name: &&str| !elsewhere.contains(name);
    for family in FAMILIES.iter().map(|family| family.name).filter(is_later) {
        let run = Folder::new().dissent(&format!("fuzz {family} --seed 1 --runs 600")).exits(0);
        run.has_no(json!({"status": "new"}));
        if family == "hash" {
            let sha256 = run.entry("runs", json!({"primitive": "sha256"}))["subjects"].to_string();
            assert!(sha256.contains("sha2@") && sha256.contains("sha2/soft@"), "{sha256}");
            run.entry("untested", json!({"what": "coverage in ring", "fails": false}));
        }
    }
}

#[test]
#[ignore = "heavy: builds a C library"]
fn bundled_c_guides_the_search() {
    // The bindings hardly branch, so the inputs that are kept are kept for what they reach in C.
    let kept = |compiler: &str| {
        let folder = Folder::new();
        let fuzz =
            "fuzz ecdsa-secp256k1 --subject secp256k1 --operation verify --seed 1 --runs 2000 --no-corpus";
        let run = Run::of(folder.command(fuzz).env("CC", compiler)).exits(0);
        let is_said = !run.all("untested", json!({"what": "coverage in secp256k1"})).is_empty();
        (crate::support::files_in(&folder.path("dissent.out/corpus")).len(), is_said)
    };
    // The second compiler doesn't know the attribute that counting takes, as an old one wouldn't.
    let [(guided, doubts_guided), (blind, doubts_blind)] =
        ["cc", "cc -Dno_sanitize_coverage=unknown"].map(kept);
    assert!(guided > 2 * blind && !doubts_guided && doubts_blind, "{guided} inputs against {blind}");
}

#[test]
#[ignore = "heavy: builds a heavy library"]
fn a_missing_system_library_is_named_with_its_package() {
    let folder = Folder::new();
    let mut command = folder.command("try sha256 digest message=abc --subject openssl");
    Run::of(command.env("OPENSSL_DIR", folder.path("nowhere"))).errs_with(&["libssl-dev"]);
}

#[test]
#[ignore = "releases: builds old releases"]
fn base32ct_0_3_1_no_longer_panics() {
    let outcomes = json!({"old": {"status": "panic"}, "new": {"status": "rejected"}});
    audit("base32ct 0.3.0 0.3.1", 50_000).exits(1).finding(json!({"status": "new", "outcomes": outcomes}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn blake2_0_8_1_changes_hmac_and_no_digest() {
    let run = audit("blake2 0.8.0 0.8.1", 2000).exits(1);
    assert_eq!(run.values("primitive", json!({"status": "new"})), ["hmac-blake2b", "hmac-blake2s"].into());
}

#[test]
#[ignore = "releases: builds old releases"]
fn aes_gcm_0_10_3_no_longer_leaves_the_plaintext() {
    let change = json!({"class": "wrong-tag", "status": "new", "advisory": "RUSTSEC-2023-0096"});
    audit("aes-gcm 0.10.2 0.10.3", 2000).exits(1).finding(change);
}

#[test]
#[ignore = "releases: builds old releases"]
fn sha2_0_9_8_mends_sha_512_though_both_sides_may_crash_when_optimised() {
    let run = audit("sha2 0.9.7 0.9.8", 500);
    assert!(run.code != 2, "{run}");
    if !run.json["cpu_features"].to_string().contains("avx2") {
        return skip("the fault needs AVX2");
    }
    run.exits(1).finding(json!({"primitive": "sha512", "status": "new", "advisory": "RUSTSEC-2021-0100"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn sha2_0_10_9_changes_nothing_on_either_back_end() {
    let run = audit("sha2 0.10.8 0.10.9", 2000).exits(0);
    assert!(
        run.entry("runs", json!({"primitive": "hmac-sha512"}))["subjects"].to_string().contains("sha2/soft")
    );
}

#[test]
#[ignore = "releases: builds old releases"]
fn reproduce_shows_each_fault_and_its_fix() {
    let mut advisories =
        vec!["RUSTSEC-2019-0019", "RUSTSEC-2021-0076", "RUSTSEC-2023-0096", "RUSTSEC-2026-0074"];
    let cpu = Folder::new().dissent("try hex encode data=a --subject hex").exits(0).json["cpu_features"]
        .to_string();
    match cpu.contains("avx2") {
        true => advisories.push("RUSTSEC-2021-0100"),
        false => skip("RUSTSEC-2021-0100 needs AVX2"),
    }
    for advisory in advisories {
        Folder::new()
            .dissent(&format!("reproduce {advisory}"))
            .exits(0)
            .finding(json!({"advisory": advisory}));
    }
}
