//! The bs58 crate.

use bs58::decode::DecodeBuilder;
use bs58::encode::EncodeBuilder;

use super::family::Check;
use crate::api::{Answer, adapter};

adapter! {
    "base58" {
        "encode" => encode(data, check),
        "encode" via "slice" => encode_slice(data, check, capacity),
        "decode" => decode(text, check),
        "decode" via "slice" => decode_slice(text, check, capacity),
    }
}

fn encode(data: &[u8], check: Check) -> Answer {
    Ok(encoder(data, check).into_string().into_bytes())
}

fn encode_slice(data: &[u8], check: Check, capacity: usize) -> Answer {
    let mut buffer = vec![0; capacity];
    #[releases("<0.5")]
    let length = encoder(data, check).into(&mut buffer[..])?;
    #[releases(">=0.5")]
    let length = encoder(data, check).onto(&mut buffer[..])?;
    Ok(buffer[..length].to_vec())
}

fn decode(text: &[u8], check: Check) -> Answer {
    Ok(decoder(text, check).into_vec()?)
}

fn decode_slice(text: &[u8], check: Check, capacity: usize) -> Answer {
    let mut buffer = vec![0; capacity];
    #[releases("<0.5")]
    let length = decoder(text, check).into(&mut buffer[..])?;
    #[releases(">=0.5")]
    let length = decoder(text, check).onto(&mut buffer[..])?;
    Ok(buffer[..length].to_vec())
}

fn encoder(data: &[u8], check: Check) -> EncodeBuilder<'static, &[u8]> {
    if check == Check::Yes { bs58::encode(data).with_check() } else { bs58::encode(data) }
}

fn decoder(text: &[u8], check: Check) -> DecodeBuilder<'static, &[u8]> {
    if check == Check::Yes { bs58::decode(text).with_check(None) } else { bs58::decode(text) }
}
