//! The bech32 crate with values of five bits. It has the second checksum from 0.8.

use bech32::{FromBase32, ToBase32};

#[releases(">=0.8")]
use super::family::Variant;
use crate::api::{Answer, adapter, utf8};

adapter! {
    "bech32" {
        #[releases("<0.8")]
        "encode" => encode(data, prefix),
        #[releases(">=0.8")]
        "encode" => encode(data, prefix, variant),
        "decode" => decode(text),
    }
}

#[releases("<0.8")]
fn encode(data: &[u8], prefix: &[u8]) -> Answer {
    Ok(bech32::encode(utf8(prefix)?, data.to_base32())?.into_bytes())
}

#[releases(">=0.8")]
fn encode(data: &[u8], prefix: &[u8], variant: Variant) -> Answer {
    let variant = [bech32::Variant::Bech32, bech32::Variant::Bech32m][variant as usize];
    Ok(bech32::encode(utf8(prefix)?, data.to_base32(), variant)?.into_bytes())
}

fn decode(text: &[u8]) -> Answer {
    let (prefix, values, ..) = bech32::decode(utf8(text)?)?;
    Ok([prefix.as_bytes(), b"1", &Vec::from_base32(&values)?].concat())
}
