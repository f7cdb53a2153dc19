//! Tests of RSA signatures and of RSA decryption.

use super::test::{Call, Test, TestError, Translation, bytes, text};
use crate::input::Value;

pub fn translate(test: &Test) -> Result<Translation, TestError> {
    let call = match (test.algorithm, test.kind()) {
        ("rsassa-pkcs1-v1_5", "RsassaPkcs1Generate") => {
            let call = test.call("rsa", "sign-pkcs1", &[("message", "msg")], Some("sig"))?;
            with_secret_key(test, call)?.with("hash", hash(test, "sha")?)
        }
        ("rsassa-pkcs1-v1_5", _) => verification(test, "verify-pkcs1")?.with("hash", hash(test, "sha")?),
        ("rsassa-pss", _) => {
            let mut call = with_hashes(test, verification(test, "verify-pss")?)?;
            let length = test.group["sLen"].as_u64().ok_or_else(|| TestError::Missing("sLen".to_owned()))?;
            call.input.0.insert("salt_length".to_owned(), Value::Number(length as usize));
            call
        }
        ("rsaes-pkcs1-v1_5", _) => {
            with_secret_key(test, test.call("rsa", "decrypt-pkcs1", &[("ciphertext", "ct")], Some("msg"))?)?
        }
        ("rsaes-oaep", _) => {
            let call =
                test.call("rsa", "decrypt-oaep", &[("ciphertext", "ct"), ("label", "label")], Some("msg"))?;
            with_hashes(test, with_secret_key(test, call)?)?
        }
        _ => return Ok(Translation::Foreign),
    };
    Ok(call.into())
}

fn verification(test: &Test, operation: &'static str) -> Result<Call, TestError> {
    let mut call = test.call("rsa", operation, &[("message", "msg"), ("signature", "sig")], None)?;
    for (ours, theirs) in [("modulus", "modulus"), ("exponent", "publicExponent")] {
        // The file writes an integer as ASN.1 does, at times with a zero for its sign.
        let digits = bytes(test.public_key(), theirs)?;
        call = call.with(ours, hex::encode(digits.strip_prefix(&[0]).unwrap_or(&digits)));
    }
    Ok(call)
}

fn with_secret_key(test: &Test, call: Call) -> Result<Call, TestError> {
    Ok(call.with("secret_key", text(test.group, "privateKeyPkcs8")?))
}

fn with_hashes(test: &Test, call: Call) -> Result<Call, TestError> {
    if test.group["mgf"] != "MGF1" {
        return Err(TestError::Unsupported("RSA with another mask than MGF1".to_owned()));
    }
    let (hash, mask_hash) = (hash(test, "sha")?, hash(test, "mgfSha")?);
    let mask_hash = if mask_hash == hash { "same".to_owned() } else { mask_hash };
    Ok(call.with("hash", hash).with("mask_hash", mask_hash))
}

/// Our name for the function in a field of the group: `SHA-512/256` is `sha512-256`.
fn hash(test: &Test, field: &str) -> Result<String, TestError> {
    Ok(text(test.group, field)?.to_lowercase().replace("sha-", "sha").replace('/', "-"))
}
