//! The bech32 crate, with the first checksum.

use bech32::{FromBase32, ToBase32};

use crate::api::{Answer, adapter, utf8};

adapter! {
    "bech32" {
        "encode" => encode(data, prefix),
        "decode" => decode(text),
    }
}

fn encode(data: &[u8], prefix: &[u8]) -> Answer {
    Ok(bech32::encode(utf8(prefix)?, data.to_base32())?.into_bytes())
}

fn decode(text: &[u8]) -> Answer {
    let (prefix, values) = bech32::decode(utf8(text)?)?;
    Ok([prefix.as_bytes(), b"1", &Vec::from_base32(&values)?].concat())
}
