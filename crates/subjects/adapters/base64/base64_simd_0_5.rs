//! base64-simd with boxed results, before it could decode in place.

use base64_simd::{Base64, OutBuf};

use super::family::{Alphabet, Padding};
use crate::api::{Answer, adapter};

adapter! {
    "base64" {
        "encode" => encode(data, alphabet, padding),
        "encode" via "slice" => encode_slice(data, alphabet, padding, capacity),
        "encode" via "exact-slice" => encode_exact_slice(data, alphabet, padding),
        "decode" => decode(text, alphabet, padding),
        "decode" via "slice" => decode_slice(text, alphabet, padding, capacity),
    }
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let text = codec(alphabet, padding).encode_to_boxed_str(data);
    Ok(text.into_string().into_bytes())
}

fn encode_slice(data: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let out = OutBuf::from_slice_mut(&mut buffer);
    Ok(codec(alphabet, padding).encode(data, out)?.to_vec())
}

fn encode_exact_slice(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = codec(alphabet, padding).encoded_length(data.len());
    encode_slice(data, alphabet, padding, capacity)
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(codec(alphabet, padding).decode_to_boxed_bytes(text)?.into())
}

fn decode_slice(text: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let out = OutBuf::from_slice_mut(&mut buffer);
    Ok(codec(alphabet, padding).decode(text, out)?.to_vec())
}

fn codec(alphabet: Alphabet, padding: Padding) -> Base64 {
    match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => Base64::STANDARD,
        (Alphabet::Standard, Padding::No) => Base64::STANDARD_NO_PAD,
        (Alphabet::Url, Padding::Yes) => Base64::URL_SAFE,
        (Alphabet::Url, Padding::No) => Base64::URL_SAFE_NO_PAD,
    }
}
