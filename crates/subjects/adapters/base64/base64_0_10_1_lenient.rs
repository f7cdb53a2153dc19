//! base64 with a `Config` that allows trailing bits, before it had a streaming decoder.

use base64::Config;

use super::family::{Alphabet, Padding};
use crate::api::{Answer, adapter};

adapter! {
    "base64" in "lenient" {
        "encode" => encode(data, alphabet, padding),
        "decode" => decode(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked(text, alphabet, padding, capacity),
        "decode" via "append" => decode_append(text, alphabet, padding),
    }
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = config(alphabet, padding);
    Ok(base64::encode_config(data, config).into_bytes())
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = config(alphabet, padding);
    Ok(base64::decode_config(text, config)?)
}

fn decode_slice_unchecked(text: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let config = config(alphabet, padding);
    let mut buffer = vec![0xA5; capacity];
    let written = base64::decode_config_slice(text, config, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn decode_append(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = config(alphabet, padding);
    let mut data = b"prefix".to_vec();
    base64::decode_config_buf(text, config, &mut data)?;
    Ok(data.strip_prefix(b"prefix").expect("prefix lost").into())
}

fn config(alphabet: Alphabet, padding: Padding) -> Config {
    let preset = match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => base64::STANDARD,
        (Alphabet::Standard, Padding::No) => base64::STANDARD_NO_PAD,
        (Alphabet::Url, Padding::Yes) => base64::URL_SAFE,
        (Alphabet::Url, Padding::No) => base64::URL_SAFE_NO_PAD,
    };
    preset.decode_allow_trailing_bits(true)
}
