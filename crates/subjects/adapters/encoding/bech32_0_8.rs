//! The bech32 crate, with both checksums.

use bech32::{FromBase32, ToBase32};

use super::family::Variant;
use crate::api::{Answer, adapter, utf8};

adapter! {
    "bech32" {
        "encode" => encode(data, prefix, variant),
        "decode" => decode(text),
    }
}

fn encode(data: &[u8], prefix: &[u8], variant: Variant) -> Answer {
    let variant = [bech32::Variant::Bech32, bech32::Variant::Bech32m][variant as usize];
    Ok(bech32::encode(utf8(prefix)?, data.to_base32(), variant)?.into_bytes())
}

fn decode(text: &[u8]) -> Answer {
    let (prefix, values, _) = bech32::decode(utf8(text)?)?;
    Ok([prefix.as_bytes(), b"1", &Vec::from_base32(&values)?].concat())
}
