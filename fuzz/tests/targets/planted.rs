//! Subjects with planted faults.

use data_encoding::BASE64;
use dissent_fuzz::api::{Answer, Entry};
use dissent_fuzz::{Finding, Harness, Subject};
use dissent_oracles::{Generator, Input, Value};

fn harness(library: &'static str, call: fn(&[&[u8]]) -> Answer) -> Harness {
    let entry =
        Entry { primitive: "base64", mode: "", operation: "decode", route: "", fields: &["text"], call };
    let subjects = Subject::modes(library, "2.11.1", &[&[vec![entry].leak()]]);
    Harness::new("base64", subjects, include_str!("../../../findings/differences/base64.toml"))
}

fn check(harness: &Harness, text: &str) -> Vec<Finding> {
    let input = Input([("text".to_owned(), Value::Word(hex::encode(text)))].into());
    harness.check(&Generator::spell(&input.to_case(harness.primitive().spec(), "decode", "plain").unwrap()))
}

/// What ClusterFuzz groups a crash by.
fn key(findings: &[Finding]) -> String {
    let report = findings[0].to_string();
    report.lines().next().unwrap().strip_prefix("Assertion failure: FuzzerHash=").unwrap().to_owned()
}

#[test]
fn two_divergences_give_two_keys_and_one_gives_one() {
    let harness = harness("planted", |fields| match fields[0] {
        [b'Z', ..] => Err("refused".into()),
        b"QR==" => Ok(b"A".to_vec()),
        text => Ok(BASE64.decode(text)?),
    });
    assert_eq!(check(&harness, "QUJD"), []);
    let [refused, refused_again, accepted] = ["Zm9v", "Zg==", "QR=="].map(|text| key(&check(&harness, text)));
    assert_eq!(refused, refused_again);
    assert_ne!(refused, accepted);
    assert!(refused.len() < 69, "ClusterFuzz cuts longer keys");
}

#[test]
fn a_panic_is_a_finding_and_keeps_its_message() {
    let findings = check(&harness("planted", |_| panic!("planted here")), "QUJD");
    assert!(findings[0].to_string().contains("planted here"), "{findings:?}");
}

#[test]
fn a_fault_inside_a_catalogued_class_is_reported() {
    let honest = harness("data-encoding", |fields| Ok(BASE64.decode(fields[0])?));
    assert_eq!(check(&honest, "QQ==Qg=="), []);
    let first_block_only = harness("data-encoding", |fields| Ok(BASE64.decode(&fields[0][..4])?));
    assert_ne!(check(&first_block_only, "QQ==Qg=="), []);
}

#[test]
fn fake_answers_fail_the_check_at_start() {
    assert_ne!(harness("planted", |_| Ok(Vec::new())).check_known_answers(), []);
}
