//! Tests of HMAC and HKDF.

use super::test::{Test, TestError, Translation};

pub fn hmac(test: &Test) -> Result<Translation, TestError> {
    let Some(size) = test.algorithm.strip_prefix("hmacsha") else { return Ok(Translation::Foreign) };
    let primitive = format!("hmac-sha{}", size.replace('/', "-"));
    let fields = [("key", "key"), ("message", "msg"), ("tag", "tag")];
    Ok(test.call(&primitive, "verify-truncated", &fields, None)?.into())
}

pub fn hkdf(test: &Test) -> Result<Translation, TestError> {
    let Some(size) = test.algorithm.strip_prefix("hkdf-sha-") else { return Ok(Translation::Foreign) };
    let fields = [("ikm", "ikm"), ("salt", "salt"), ("info", "info"), ("length", "size")];
    Ok(test.call(&format!("hkdf-sha{size}"), "derive", &fields, Some("okm"))?.into())
}
