//! Tests of AES in CBC mode.

use super::test::{Test, TestError, Translation};

pub fn translate(test: &Test) -> Result<Translation, TestError> {
    if test.algorithm != "aes-cbc-pkcs5" {
        return Ok(Translation::Foreign);
    }
    let call = |operation, text, answer| {
        test.call("aes-cbc", operation, &[("key", "key"), ("iv", "iv"), text], Some(answer))
    };
    let mut calls = vec![call("decrypt", ("ciphertext", "ct"), "msg")?];
    // An invalid test is so for its ciphertext, and says nothing of encrypting its message.
    if test.fields["result"] == "valid" {
        calls.push(call("encrypt", ("plaintext", "msg"), "ct")?);
    }
    Ok(Translation::Calls(calls))
}
