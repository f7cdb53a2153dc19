//! Tests of ML-KEM and ML-DSA.

use super::test::{Call, Test, TestError, Translation, bytes, text};
use crate::outcome::Outcome;

pub fn ml_kem(test: &Test) -> Result<Translation, TestError> {
    if test.algorithm != "ml-kem" {
        return Ok(Translation::Foreign);
    }
    let primitive = &text(test.group, "parameterSet")?.to_lowercase();
    let decapsulation =
        |key| test.call(primitive, "decapsulate", &[("secret_key", key), ("ciphertext", "c")], Some("K"));
    let call = match test.kind() {
        "MLKEMKeyGen" => {
            let call = test.call(primitive, "generate-key", &[("seed", "seed")], None)?;
            answered_by_both(call, test, ["ek", "dk"])?
        }
        "MLKEMEncapsTest" => {
            let call =
                test.call(primitive, "encapsulate", &[("public_key", "ek"), ("randomness", "m")], None)?;
            answered_by_both(call, test, ["c", "K"])?
        }
        "MLKEMDecapsValidationTest" => decapsulation("dk")?,
        "MLKEMTest" => decapsulation("seed")?.with("key_form", "seed"),
        _ => return Ok(Translation::Foreign),
    };
    Ok(call.into())
}

pub fn ml_dsa(test: &Test) -> Result<Translation, TestError> {
    if !test.algorithm.starts_with("ml-dsa-") {
        return Ok(Translation::Foreign);
    }
    // These give only the hash mu, and our operations take the message.
    if test.has_flag("Internal") {
        return Ok(Translation::Calls(Vec::new()));
    }
    let call = match test.kind() {
        "MlDsaVerify" => {
            let call =
                test.call(test.algorithm, "verify", &[("message", "msg"), ("signature", "sig")], None)?;
            call.with("public_key", text(test.group, "publicKey")?)
        }
        "MlDsaSign" => {
            let (form, key) = match text(test.group, "privateSeed") {
                Ok(seed) => ("seed", seed),
                Err(_) => ("expanded", text(test.group, "privateKey")?),
            };
            let randomness = text(test.fields, "rnd").map_or_else(|_| "00".repeat(32), str::to_owned);
            let call = test.call(test.algorithm, "sign", &[("message", "msg")], Some("sig"))?;
            call.with("secret_key", key).with("key_form", form).with("randomness", randomness)
        }
        _ => return Ok(Translation::Foreign),
    };
    Ok(call.with("context", text(test.fields, "ctx").unwrap_or_default()).into())
}

/// A valid test's answer is two of its fields, one after the other.
fn answered_by_both(mut call: Call, test: &Test, [first, second]: [&str; 2]) -> Result<Call, TestError> {
    if call.expected.as_ref().is_some_and(Outcome::is_ok) {
        call.expected = Some(Outcome::ok([bytes(test.fields, first)?, bytes(test.fields, second)?].concat()));
    }
    Ok(call)
}
