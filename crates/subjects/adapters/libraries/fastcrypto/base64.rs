//! Base64 in fastcrypto, which has only the standard, padded form.

use fastcrypto::encoding::{Base64, Encoding};

use crate::api::{Answer, adapter, utf8};

adapter! {
    "base64" {
        "encode" => encode(data),
        "decode" => decode(text),
    }
}

fn encode(data: &[u8]) -> Answer {
    Ok(Base64::encode(data).into_bytes())
}

fn decode(text: &[u8]) -> Answer {
    Ok(Base64::decode(utf8(text)?)?)
}
