//! base64 with a `Config`, and a streaming encoder.

use std::io::Write;

use base64::Config;
use base64::display::Base64Display;
use base64::write::EncoderWriter;

use super::family::{Alphabet, Padding};
use crate::api::{Answer, Chunks, adapter};

adapter! {
    "base64" {
        "encode" => encode(data, alphabet, padding),
        "encode" via "slice-unchecked" => encode_slice_unchecked(data, alphabet, padding, capacity),
        "encode" via "append" => encode_append(data, alphabet, padding),
        "encode" via "stream" => encode_stream(data, alphabet, padding, chunks),
        "encode" via "display" => encode_display(data, alphabet, padding),
        "decode" => decode(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked(text, alphabet, padding, capacity),
        "decode" via "append" => decode_append(text, alphabet, padding),
    }
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = config(alphabet, padding);
    Ok(base64::encode_config(data, config).into_bytes())
}

fn encode_slice_unchecked(data: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let config = config(alphabet, padding);
    let mut buffer = vec![0xA5; capacity];
    let written = base64::encode_config_slice(data, config, &mut buffer);
    Ok(buffer[..written].to_vec())
}

fn encode_append(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = config(alphabet, padding);
    let mut text = String::from("prefix");
    base64::encode_config_buf(data, config, &mut text);
    Ok(text.strip_prefix("prefix").expect("prefix lost").into())
}

fn encode_stream(data: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let config = config(alphabet, padding);
    let mut text = Vec::new();
    let mut writer = EncoderWriter::new(&mut text, config);
    for piece in chunks.split(data) {
        writer.write_all(piece)?;
    }
    writer.finish()?;
    drop(writer);
    Ok(text)
}

fn encode_display(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = config(alphabet, padding);
    Ok(Base64Display::with_config(data, config).to_string().into())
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
    match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => base64::STANDARD,
        (Alphabet::Standard, Padding::No) => base64::STANDARD_NO_PAD,
        (Alphabet::Url, Padding::Yes) => base64::URL_SAFE,
        (Alphabet::Url, Padding::No) => base64::URL_SAFE_NO_PAD,
    }
}
