//! base16ct, which has a module for each case.

use base16ct::{lower, mixed, upper};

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
    Ok(if case == Written::Lower { lower::encode_string(data) } else { upper::encode_string(data) }
        .into_bytes())
}

fn encode_slice(data: &[u8], case: Written, capacity: usize) -> Answer {
    let encode = if case == Written::Lower { lower::encode } else { upper::encode };
    Ok(encode(data, &mut vec![0; capacity])?.to_vec())
}

fn decode(text: &[u8], case: Accepted) -> Answer {
    Ok(match case {
        Accepted::Any => mixed::decode_vec(text)?,
        Accepted::Lower => lower::decode_vec(text)?,
        Accepted::Upper => upper::decode_vec(text)?,
    })
}

fn decode_slice(text: &[u8], case: Accepted, capacity: usize) -> Answer {
    let buffer = &mut vec![0; capacity];
    let value = match case {
        Accepted::Any => mixed::decode(text, buffer)?,
        Accepted::Lower => lower::decode(text, buffer)?,
        Accepted::Upper => upper::decode(text, buffer)?,
    };
    Ok(value.to_vec())
}
