//! The forgiving decoder of base64-simd, when it could only work in place.

use base64_simd::Base64;

use super::family::{Alphabet, Padding};
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "base64" in "forgiving" {
        "decode" => decode(text, alphabet, padding),
    }
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    // The call takes no choices, and stands for standard, padded base64.
    if (alphabet, padding) != (Alphabet::Standard, Padding::Yes) {
        return Err(Refusal::Unsupported);
    }
    let mut buffer = text.to_vec();
    Ok(Base64::forgiving_decode_inplace(&mut buffer)?.to_vec())
}
