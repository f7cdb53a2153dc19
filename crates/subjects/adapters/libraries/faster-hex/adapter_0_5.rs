//! faster-hex, which doesn't say how much of a buffer it has written.

use faster_hex::{hex_decode, hex_encode};

use crate::api::{Answer, adapter};

adapter! {
    "hex" {
        "encode" => encode(data),
        "encode" via "slice" => encode_slice(data, capacity),
        "decode" => decode(text),
        "decode" via "slice" => decode_slice(text, capacity),
    }
}

fn encode(data: &[u8]) -> Answer {
    encode_slice(data, data.len() * 2)
}

fn encode_slice(data: &[u8], capacity: usize) -> Answer {
    let mut buffer = vec![0; capacity];
    hex_encode(data, &mut buffer)?;
    buffer.truncate(data.len() * 2);
    Ok(buffer)
}

fn decode(text: &[u8]) -> Answer {
    decode_slice(text, text.len() / 2)
}

fn decode_slice(text: &[u8], capacity: usize) -> Answer {
    let mut buffer = vec![0; capacity];
    hex_decode(text, &mut buffer)?;
    buffer.truncate(text.len() / 2);
    Ok(buffer)
}
