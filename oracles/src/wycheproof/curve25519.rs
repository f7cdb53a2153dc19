//! Tests on Curve25519.

use super::test::{Test, TestError, Translation};

pub fn ed25519(test: &Test) -> Result<Translation, TestError> {
    if test.algorithm != "eddsa" || !matches!(test.curve(), None | Some("edwards25519")) {
        return Ok(Translation::Foreign);
    }
    Ok(test.verification("ed25519", "pk")?.into())
}

pub fn x25519(test: &Test) -> Result<Translation, TestError> {
    if test.algorithm != "xdh" || test.curve() != Some("curve25519") || test.kind() != "XdhComp" {
        return Ok(Translation::Foreign);
    }
    let fields = [("secret_key", "private"), ("public_key", "public")];
    Ok(test.call("x25519", "agree", &fields, Some("shared"))?.into())
}
