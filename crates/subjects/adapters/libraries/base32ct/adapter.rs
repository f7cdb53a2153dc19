//! base32ct, which has upper case from 0.2.1.

use base32ct::Encoding;

use super::family::{Case, Padding};
use crate::api::{Answer, adapter, utf8};

adapter! {
    "base32" {
        "encode" => encode(data, padding, case),
        "encode" via "slice" => encode_slice(data, padding, case, capacity),
        "decode" => decode(text, padding, case),
        "decode" via "slice" => decode_slice(text, padding, case, capacity),
    }
}

/// Calls a function of the chosen encoding, which base32ct makes a type.
macro_rules! call {
    ($padding:ident, $case:ident, $function:ident $arguments:tt) => {
        match ($padding, $case) {
            (Padding::Yes, Case::Lower) => base32ct::Base32::$function $arguments,
            (Padding::No, Case::Lower) => base32ct::Base32Unpadded::$function $arguments,
            #[releases(">=0.2.1")]
            (Padding::Yes, Case::Upper) => base32ct::Base32Upper::$function $arguments,
            #[releases(">=0.2.1")]
            (Padding::No, Case::Upper) => base32ct::Base32UpperUnpadded::$function $arguments,
            #[releases("<0.2.1")]
            _ => return Err(crate::api::Refusal::Unsupported),
        }
    };
}

fn encode(data: &[u8], padding: Padding, case: Case) -> Answer {
    Ok(call!(padding, case, encode_string(data)).into_bytes())
}

fn encode_slice(data: &[u8], padding: Padding, case: Case, capacity: usize) -> Answer {
    let buffer = &mut vec![0; capacity];
    Ok(call!(padding, case, encode(data, buffer))?.as_bytes().to_vec())
}

fn decode(text: &[u8], padding: Padding, case: Case) -> Answer {
    Ok(call!(padding, case, decode_vec(utf8(text)?))?)
}

fn decode_slice(text: &[u8], padding: Padding, case: Case, capacity: usize) -> Answer {
    let buffer = &mut vec![0; capacity];
    Ok(call!(padding, case, decode(text, buffer))?.to_vec())
}
