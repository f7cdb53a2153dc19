//! Tests of authenticated encryption.

use super::test::{Test, TestError, Translation};

pub fn translate(test: &Test) -> Result<Translation, TestError> {
    if !matches!(test.algorithm, "aes-gcm" | "aes-gcm-siv" | "chacha20-poly1305" | "xchacha20-poly1305") {
        return Ok(Translation::Foreign);
    }
    let fields = [("key", "key"), ("nonce", "iv"), ("aad", "aad"), ("ciphertext", "ct"), ("tag", "tag")];
    let tag_length = test.group["tagSize"].as_u64().unwrap_or(128) / 8;
    let call = test.call(test.algorithm, "decrypt", &fields, Some("msg"))?;
    Ok(call.with("tag_length", tag_length.to_string()).into())
}
