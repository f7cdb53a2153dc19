//! Tests of BLS signatures, and of hashing to their curve.

use super::test::{Test, TestError, Translation, text};

pub fn translate(test: &Test) -> Result<Translation, TestError> {
    if test.algorithm != "bls" {
        return Ok(Translation::Foreign);
    }
    if test.kind() == "BlsHashToG2" {
        let call = test.call("bls12-381", "hash-to-g2", &[("message", "msg")], Some("expected"))?;
        return Ok(call.with("dst", hex::encode(text(test.group, "dst")?)).into());
    }
    let name = text(test.group, "ciphersuite")?;
    let primitive = if name.starts_with("BLS_SIG_BLS12381G1") { "bls-min-sig" } else { "bls-min-pk" };
    let suite = match name.split_once("_XMD:SHA-256_SSWU_RO_") {
        Some((_, "NUL_")) => "basic",
        Some((_, "POP_")) => "proof-of-possession",
        _ => return Err(TestError::Unsupported(format!("tests of the ciphersuite `{name}`"))),
    };
    if has_unequal_lists(test) {
        return Ok(Translation::Calls(Vec::new()));
    }
    let call = if test.kind() == "BlsAggregateVerify" {
        let lists = [("public_keys", "pubkeys"), ("messages", "messages"), ("signature", "sig")];
        test.call(primitive, "aggregate-verify", &lists, None)?
    } else {
        test.verification(primitive, "pk")?
    };
    Ok(call.with("suite", suite).into())
}

/// A case pairs each key with a message, so no subject can be given such a test.
fn has_unequal_lists(test: &Test) -> bool {
    let [keys, messages] = ["pubkeys", "messages"].map(|field| test.fields[field].as_array().map(Vec::len));
    keys != messages && test.fields["result"] == "invalid"
}
