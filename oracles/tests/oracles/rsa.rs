//! RSA's rules, and what its generator constructs, checked apart from the model.

use dissent_oracles::wycheproof::{Test, calls};
use dissent_oracles::{Case, Outcome, Primitive, primitive};
use num_bigint::BigUint;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::{answer, generated};

fn rsa() -> &'static dyn Primitive {
    primitive("rsa").unwrap()
}

fn first(operation: &str, class: &str) -> Case {
    let mut cases = generated(rsa(), Some(operation)).take(500);
    cases.find(|case| rsa().read(case).class() == class).unwrap()
}

fn honest(operation: &str) -> Case {
    rsa().honest(rsa().spec().operation(operation).unwrap(), 16, &mut fastrand::Rng::with_seed(1))
}

fn allows(rule: &str, case: &Case, outcome: &Outcome) -> bool {
    rsa().read(case).allows(rsa().spec().rule(rule).unwrap(), outcome)
}

#[test]
fn some_signatures_are_right_up_to_the_digest_and_go_on_after_it() {
    let goes_on = |case: &Case| {
        let [n, e, s] = [0, 1, 3].map(|at| BigUint::from_bytes_be(case.field(at)));
        let block =
            if n.bits() == 2048 { hex::encode(s.modpow(&e, &n).to_bytes_be()) } else { String::new() };
        let digest = hex::encode(Sha256::digest(case.field(2)));
        let rest = block.trim_start_matches("01").trim_start_matches("ff");
        let after = rest.strip_prefix(&format!("003031300d060960864801650304020105000420{digest}"));
        block.starts_with("01ffffffffffffffff") && after.is_some_and(|after| !after.is_empty())
    };
    let case = generated(rsa(), Some("verify-pkcs1")).take(200).find(goes_on).unwrap();
    assert_eq!(rsa().read(&case).class(), "trailing-data");
    assert!(!allows("rfc8017", &case, &Outcome::decision(true)));
}

#[test]
fn bad_padding_gives_a_rejection_or_the_one_synthetic_message() {
    let case = first("decrypt-pkcs1", "no-separator");
    let (synthetic, rejected) = (answer(rsa(), "implicit-rejection", &case), Outcome::rejected());
    assert!(synthetic.is_ok());
    assert!(allows("rfc8017", &case, &synthetic) && allows("rfc8017", &case, &rejected));
    assert!(!allows("rfc8017", &case, &Outcome::ok("another message")));
    assert!(!allows("explicit-rejection", &case, &synthetic));
}

#[test]
fn only_an_unusual_key_may_be_refused() {
    for operation in ["verify-pkcs1", "verify-pss", "sign-pkcs1", "sign-pss", "decrypt-oaep", "encrypt-oaep"]
    {
        assert!(!allows("rfc8017", &honest(operation), &Outcome::rejected()), "{operation}");
    }
    let cubed = first("verify-pkcs1", "small-exponent");
    assert!([true, false].iter().all(|&accepts| allows("rfc8017", &cubed, &Outcome::decision(accepts))));
}

#[test]
fn a_randomised_answer_must_verify_or_decrypt_to_the_message() {
    // With one seed, the honest cases of all operations have the same key and message.
    for (making, using, field) in [
        ("sign-pss", "verify-pss", 3),
        ("encrypt-pkcs1", "decrypt-pkcs1", 1),
        ("encrypt-oaep", "decrypt-oaep", 1),
    ] {
        let (case, sequel) = (honest(making), honest(using));
        let right = sequel.field(field);
        assert!(allows("rfc8017", &case, &Outcome::ok(right)), "{making}");
        assert_eq!(rsa().sequel(&case, right).as_ref(), Some(&sequel));
        let message = if making == "sign-pss" { 1 } else { 2 };
        assert!(!allows("rfc8017", &case.with_field(message, b"another"), &Outcome::ok(right)), "{making}");
    }
}

#[test]
fn an_imported_test_keeps_its_hashes_and_loses_the_sign_of_its_modulus() {
    let key = json!({"modulus": "00c1", "publicExponent": "03"});
    let group = json!({"publicKey": key, "sha": "SHA-512/256", "mgf": "MGF1", "mgfSha": "SHA-1", "sLen": 7});
    let fields = json!({"msg": "6d", "sig": "05", "result": "invalid"});
    let call = calls(&Test { algorithm: "rsassa-pss", group: &group, fields: &fields }).unwrap().remove(0);
    let wanted = json!({
        "modulus": "c1", "exponent": "03", "message": "6d", "signature": "05",
        "salt_length": 7, "hash": "sha512-256", "mask_hash": "sha1",
    });
    assert_eq!(json!(call.input), wanted);
    assert!(call.input.to_case(rsa().spec(), call.operation, "plain").is_ok());
}
