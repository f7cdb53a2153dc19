//! The bech32 crate, now that a checksum is a type.

use bech32::primitives::decode::CheckedHrpstring;
use bech32::{Bech32, Bech32m, Hrp};

use super::family::Variant;
use crate::api::{Answer, adapter, utf8};

adapter! {
    "bech32" {
        "encode" => encode(data, prefix, variant),
        "decode" => decode(text),
        "check" => check(text, variant),
    }
}

fn encode(data: &[u8], prefix: &[u8], variant: Variant) -> Answer {
    let encode =
        if variant == Variant::Bech32 { bech32::encode::<Bech32> } else { bech32::encode::<Bech32m> };
    Ok(encode(Hrp::parse(utf8(prefix)?)?, data)?.into_bytes())
}

fn decode(text: &[u8]) -> Answer {
    let (prefix, data) = bech32::decode(utf8(text)?)?;
    Ok([prefix.to_lowercase().as_bytes(), b"1", &data].concat())
}

fn check(text: &[u8], variant: Variant) -> Answer {
    match variant {
        Variant::Bech32 => CheckedHrpstring::new::<Bech32>(utf8(text)?)?,
        Variant::Bech32m => CheckedHrpstring::new::<Bech32m>(utf8(text)?)?,
    };
    Ok(Vec::new())
}
