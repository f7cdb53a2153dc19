//! The base32 crate, with one form of RFC 4648.

use base32::Alphabet::RFC4648;

use super::family::Padding;
use crate::api::{Answer, adapter, utf8};

adapter! {
    "base32" {
        "encode" => encode(data, padding),
        "decode" => decode(text, padding),
    }
}

fn encode(data: &[u8], padding: Padding) -> Answer {
    Ok(base32::encode(RFC4648 { padding: padding == Padding::Yes }, data).into_bytes())
}

fn decode(text: &[u8], padding: Padding) -> Answer {
    Ok(base32::decode(RFC4648 { padding: padding == Padding::Yes }, utf8(text)?).ok_or("None")?)
}
