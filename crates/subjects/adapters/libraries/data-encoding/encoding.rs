//! Hex and base32 in data-encoding. Its base32 is in upper case.

use data_encoding::{
    BASE32, BASE32_NOPAD, BASE32HEX, BASE32HEX_NOPAD, Encoding, HEXLOWER, HEXLOWER_PERMISSIVE, HEXUPPER,
};

use super::family::{Accepted, Alphabet, Padding, Written};
use crate::api::{Answer, adapter};

adapter! {
    "hex" {
        "encode" => encode_hex(data, case),
        "decode" => decode_hex(text, case),
    }
    "base32" {
        "encode" => encode(data, alphabet, padding),
        "decode" => decode(text, alphabet, padding),
    }
}

fn encode_hex(data: &[u8], case: Written) -> Answer {
    Ok([&HEXLOWER, &HEXUPPER][case as usize].encode(data).into_bytes())
}

fn decode_hex(text: &[u8], case: Accepted) -> Answer {
    Ok([&HEXLOWER_PERMISSIVE, &HEXLOWER, &HEXUPPER][case as usize].decode(text)?)
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(base32(alphabet, padding).encode(data).into_bytes())
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(base32(alphabet, padding).decode(text)?)
}

fn base32(alphabet: Alphabet, padding: Padding) -> &'static Encoding {
    static ENCODINGS: [[Encoding; 2]; 2] = [[BASE32, BASE32_NOPAD], [BASE32HEX, BASE32HEX_NOPAD]];
    &ENCODINGS[alphabet as usize][padding as usize]
}
