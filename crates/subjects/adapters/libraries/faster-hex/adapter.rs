//! faster-hex, now that it returns what it has written.

use faster_hex::{
    CheckCase, hex_decode_vec_with_case, hex_decode_with_case, hex_encode, hex_encode_upper, hex_string,
    hex_string_upper,
};

use super::family::{Accepted, Written};
use crate::api::{Answer, adapter};

adapter! {
    "hex" {
        "encode" => encode(data, case),
        "encode" via "slice" => encode_slice(data, case, capacity),
        "decode" => decode(text, case),
        "decode" via "slice" => decode_slice(text, case, capacity),
    }
}

fn encode(data: &[u8], case: Written) -> Answer {
    Ok(if case == Written::Lower { hex_string(data) } else { hex_string_upper(data) }.into_bytes())
}

fn encode_slice(data: &[u8], case: Written, capacity: usize) -> Answer {
    let encode = if case == Written::Lower { hex_encode } else { hex_encode_upper };
    Ok(encode(data, &mut vec![0; capacity])?.as_bytes().to_vec())
}

fn decode(text: &[u8], case: Accepted) -> Answer {
    Ok(hex_decode_vec_with_case(text, check(case))?)
}

fn decode_slice(text: &[u8], case: Accepted, capacity: usize) -> Answer {
    Ok(hex_decode_with_case(text, &mut vec![0; capacity], check(case))?.to_vec())
}

fn check(case: Accepted) -> CheckCase {
    [CheckCase::None, CheckCase::Lower, CheckCase::Upper][case as usize]
}
