//! base64-simd with `Out` buffers, which it asserts to be large enough.

use base64_simd::{Base64, Out};

use super::family::{Alphabet, Padding};
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "base64" {
        "encode" => encode(data, alphabet, padding),
        "encode" via "slice-unchecked" => encode_slice_unchecked(data, alphabet, padding, capacity),
        "encode" via "exact-slice" => encode_exact_slice(data, alphabet, padding),
        "encode" via "append" => encode_append(data, alphabet, padding),
        "decode" => decode(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked(text, alphabet, padding, capacity),
        "decode" via "exact-slice" => decode_exact_slice(text, alphabet, padding),
        "decode" via "append" => decode_append(text, alphabet, padding),
        "decode" via "in-place" => decode_in_place(text, alphabet, padding),
    }
    "base64" in "forgiving" {
        "decode" => forgiving_decode(text, alphabet, padding),
        "decode" via "exact-slice" => forgiving_decode_exact_slice(text, alphabet, padding),
        "decode" via "in-place" => forgiving_decode_in_place(text, alphabet, padding),
    }
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(codec(alphabet, padding).encode_to_string(data).into_bytes())
}

fn encode_slice_unchecked(data: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let out = Out::from_slice(&mut buffer);
    Ok(codec(alphabet, padding).encode(data, out).to_vec())
}

fn encode_exact_slice(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = codec(alphabet, padding).encoded_length(data.len());
    encode_slice_unchecked(data, alphabet, padding, capacity)
}

fn encode_append(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut text = String::from("prefix");
    codec(alphabet, padding).encode_append(data, &mut text);
    Ok(text.strip_prefix("prefix").expect("prefix lost").into())
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(codec(alphabet, padding).decode_to_vec(text)?)
}

fn decode_slice_unchecked(text: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let out = Out::from_slice(&mut buffer);
    Ok(codec(alphabet, padding).decode(text, out)?.to_vec())
}

fn decode_exact_slice(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = codec(alphabet, padding).decoded_length(text)?;
    decode_slice_unchecked(text, alphabet, padding, capacity)
}

fn decode_append(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut data = b"prefix".to_vec();
    codec(alphabet, padding).decode_append(text, &mut data)?;
    Ok(data.strip_prefix(b"prefix").expect("prefix lost").into())
}

fn decode_in_place(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut buffer = text.to_vec();
    Ok(codec(alphabet, padding).decode_inplace(&mut buffer)?.to_vec())
}

fn forgiving_decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    forgiving_offers(alphabet, padding)?;
    Ok(base64_simd::forgiving_decode_to_vec(text)?)
}

fn forgiving_decode_exact_slice(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    forgiving_offers(alphabet, padding)?;
    // This call asks for a buffer as long as its input.
    let mut buffer = vec![0xA5; text.len()];
    let out = Out::from_slice(&mut buffer);
    Ok(base64_simd::forgiving_decode(text, out)?.to_vec())
}

fn forgiving_decode_in_place(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    forgiving_offers(alphabet, padding)?;
    let mut buffer = text.to_vec();
    Ok(base64_simd::forgiving_decode_inplace(&mut buffer)?.to_vec())
}

fn codec(alphabet: Alphabet, padding: Padding) -> Base64 {
    match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => base64_simd::STANDARD,
        (Alphabet::Standard, Padding::No) => base64_simd::STANDARD_NO_PAD,
        (Alphabet::Url, Padding::Yes) => base64_simd::URL_SAFE,
        (Alphabet::Url, Padding::No) => base64_simd::URL_SAFE_NO_PAD,
    }
}

/// The forgiving decoder takes no choices, and stands for standard, padded base64.
fn forgiving_offers(alphabet: Alphabet, padding: Padding) -> Result<(), Refusal> {
    match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => Ok(()),
        _ => Err(Refusal::Unsupported),
    }
}
