//! Tests of ECDSA.

use super::test::{Test, TestError, Translation};

pub fn translate(test: &Test) -> Result<Translation, TestError> {
    let (primitive, hash) = match (test.algorithm, test.curve()) {
        ("ecdsa", Some("secp256r1")) => ("ecdsa-p256", "SHA-256"),
        ("ecdsa", Some("secp256k1")) => ("ecdsa-secp256k1", "SHA-256"),
        ("ecdsa", Some("secp384r1")) => ("ecdsa-p384", "SHA-384"),
        _ => return Ok(Translation::Foreign),
    };
    if test.group["sha"] != hash {
        return Err(TestError::Unsupported(format!("ECDSA with another hash than {hash}")));
    }
    let format = if test.kind().contains("P1363") { "fixed" } else { "der" };
    let mut call = test.verification(primitive, "uncompressed")?.with("format", format);
    // Bitcoin refuses a signature whose `s` is in the upper half, and SEC 1 doesn't. The search holds each
    // library to its own rule.
    if test.fields["result"] == "invalid" && test.has_flag("SignatureMalleabilityBitcoin") {
        call.expected = None;
    }
    Ok(call.into())
}
