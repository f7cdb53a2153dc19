//! base64-simd with boxed results.

use base64_simd::{Base64, OutBuf};

use super::family::{Alphabet, Padding};
#[releases(">=0.6.1")]
use crate::api::Refusal;
use crate::api::{Answer, adapter};

adapter! {
    "base64" {
        "encode" => encode(data, alphabet, padding),
        "encode" via "slice" => encode_slice(data, alphabet, padding, capacity),
        "encode" via "exact-slice" => encode_exact_slice(data, alphabet, padding),
        "decode" => decode(text, alphabet, padding),
        "decode" via "slice" => decode_slice(text, alphabet, padding, capacity),
        #[releases(">=0.6")]
        "decode" via "in-place" => decode_in_place(text, alphabet, padding),
    }
    #[releases(">=0.6.1")]
    "base64" in "forgiving" {
        "decode" => forgiving_decode(text, alphabet, padding),
    }
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let text = codec(alphabet, padding).encode_to_boxed_str(data);
    Ok(text.into_string().into_bytes())
}

fn encode_slice(data: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    #[releases("<0.6")]
    let out = OutBuf::from_slice_mut(&mut buffer);
    #[releases(">=0.6")]
    let out = OutBuf::new(&mut buffer);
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
    #[releases("<0.6")]
    let out = OutBuf::from_slice_mut(&mut buffer);
    #[releases(">=0.6")]
    let out = OutBuf::new(&mut buffer);
    Ok(codec(alphabet, padding).decode(text, out)?.to_vec())
}

#[releases(">=0.6")]
fn decode_in_place(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut buffer = text.to_vec();
    Ok(codec(alphabet, padding).decode_inplace(&mut buffer)?.to_vec())
}

#[releases(">=0.6.1")]
fn forgiving_decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    // The call takes no choices, and stands for standard, padded base64.
    if (alphabet, padding) != (Alphabet::Standard, Padding::Yes) {
        return Err(Refusal::Unsupported);
    }
    let mut buffer = text.to_vec();
    Ok(Base64::forgiving_decode_inplace(&mut buffer)?.to_vec())
}

fn codec(alphabet: Alphabet, padding: Padding) -> Base64 {
    match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => Base64::STANDARD,
        (Alphabet::Standard, Padding::No) => Base64::STANDARD_NO_PAD,
        (Alphabet::Url, Padding::Yes) => Base64::URL_SAFE,
        (Alphabet::Url, Padding::No) => Base64::URL_SAFE_NO_PAD,
    }
}
