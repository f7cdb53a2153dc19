//! RSA, and Diffie-Hellman on Weierstrass curves: a planted fault and real pairs.

use serde_json::json;

use crate::support::{ADAPTED, Folder, Run, text};

fn audit(pair: &str, runs: u32) -> Run {
    Folder::new().dissent(&format!("audit {pair} --no-corpus --seed 1 --runs {runs} {ADAPTED}"))
}

#[test]
#[ignore = "heavy: builds big integers"]
fn a_verifier_that_ignores_bytes_after_the_digest_is_caught() {
    let (folder, fuzz) = (Folder::new(), "fuzz rsa --subject toyrsa");
    folder.copy("toyrsa", ".");
    folder.search_through(fuzz, 1000).exits(0).has_no(json!({}));
    let wanted = [json!({"operation": "verify-pkcs1", "class": "trailing-data", "summary": "accepts"})];
    let run = folder.search_for(&format!("{fuzz}+ignores-trailing-bytes"), &wanted).exits(1);
    assert_eq!(run.values("class", json!({})), ["trailing-data"].into());
}

#[test]
#[ignore = "releases: builds old releases"]
fn rsa_0_9_1_keeps_the_leading_zeros_of_a_signature() {
    let change = json!({"operation": "sign-pkcs1", "class": "leading-zeros", "status": "new"});
    audit("rsa 0.9.0 0.9.1", 3000).exits(1).finding(change);
}

#[test]
#[ignore = "releases: builds old releases"]
fn rsa_0_9_10_no_longer_panics_on_a_prime_of_one() {
    let outcomes = json!({"old": {"status": "panic"}, "new": {"status": "rejected"}});
    let change = json!({"class": "inconsistent-secret-key", "status": "new", "outcomes": outcomes});
    audit("rsa 0.9.9 0.9.10", 3000).exits(1).finding(change);
}

#[test]
#[ignore = "releases: builds old releases"]
fn rsa_0_10_no_longer_refuses_bad_padding_in_a_ciphertext() {
    let run = audit("rsa 0.9.10 0.10.0", 3000).exits(1);
    let outcomes = json!({"old": {"status": "rejected"}, "new": {"status": "ok"}});
    run.finding(json!({"operation": "decrypt-pkcs1", "class": "no-separator", "outcomes": outcomes}));
    run.finding(json!({"operation": "decrypt-oaep", "class": "wrong-first-byte", "outcomes": outcomes}));
    run.has_no(json!({"class": "valid"}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn p384_0_13_1_changes_neither_signatures_nor_exchanges() {
    let run = audit("p384 0.13.0 0.13.1", 500).exits(0);
    for primitive in ["ecdsa-p384", "ecdh-p384"] {
        run.entry("runs", json!({"primitive": primitive}));
    }
}

#[test]
#[ignore = "heavy: builds big integers"]
fn a_decryption_that_dwells_on_one_kind_of_bad_padding_leaks() {
    let (folder, leak) = (Folder::new(), "leak rsa --subject toydecrypt");
    folder.copy("toydecrypt", ".");
    let quiet = folder.dissent(&format!("{leak} --runs 500")).exits(0);
    let classes = quiet.entry("leaks", json!({"secret": "plaintext"}))["timing"]["classes"].to_string();
    assert!(classes.contains("no-separator-752") && !classes.contains("valid"), "{quiet}");
    quiet.entry("units", json!({"step": "taint", "reason": "computed-secret"}));
    folder.dissent(&format!("{leak} --method taint")).exits(3);

    let run = folder.dissent(&format!("{leak}+explains-bad-padding --runs 500")).exits(1);
    let timing = json!({"leak": {"fixed": "no-separator-752", "rival": "garbage"}});
    run.finding(json!({"kind": "leak", "class": "plaintext", "timing": timing}));
}

#[test]
#[ignore = "releases: builds old releases"]
fn the_marvin_leak_shows_on_rsa_0_9_and_not_on_0_10() {
    let folder = Folder::new();
    let run = folder.dissent("reproduce CVE-2023-49092").exits(0);
    let timing = json!({"methods": ["timing"]});
    let leak = run.finding(json!({"advisory": "RUSTSEC-2023-0071", "class": "plaintext", "timing": timing}));
    folder.dissent(&format!("replay {}", text(&leak["id"]))).exits(1);
    folder.dissent("leak rsa --subject rsa --operation decrypt-pkcs1 --runs 2000").exits(0);

    folder.project("rsa = '=0.9.10'");
    folder.dissent("reproduce RUSTSEC-2023-0071").exits(1).entry("notes", json!("*No release is fixed."));
}
