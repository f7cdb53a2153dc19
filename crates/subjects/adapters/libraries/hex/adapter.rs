//! The hex crate.

use super::family::Written;
use crate::api::{Answer, adapter};

adapter! {
    "hex" {
        "encode" => encode(data, case),
        "encode" via "slice" => encode_slice(data, capacity),
        "decode" => decode(text),
        "decode" via "slice" => decode_slice(text, capacity),
    }
}

fn encode(data: &[u8], case: Written) -> Answer {
    Ok(if case == Written::Lower { hex::encode(data) } else { hex::encode_upper(data) }.into_bytes())
}

fn encode_slice(data: &[u8], capacity: usize) -> Answer {
    let mut buffer = vec![0; capacity];
    hex::encode_to_slice(data, &mut buffer)?;
    Ok(buffer)
}

fn decode(text: &[u8]) -> Answer {
    Ok(hex::decode(text)?)
}

fn decode_slice(text: &[u8], capacity: usize) -> Answer {
    let mut buffer = vec![0; capacity];
    hex::decode_to_slice(text, &mut buffer)?;
    Ok(buffer)
}
