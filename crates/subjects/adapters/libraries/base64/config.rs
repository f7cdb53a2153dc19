//! base64 with a `Config`, before it had engines.

#[releases(">=0.10")]
#[cfg(not(target_os = "none"))]
use std::io::Write;

use base64::Config;
use base64::display::Base64Display;
#[releases(">=0.12")]
#[cfg(not(target_os = "none"))]
use base64::read::DecoderReader;
#[releases(">=0.10")]
#[cfg(not(target_os = "none"))]
use base64::write::EncoderWriter;

use super::family::*;
#[releases(">=0.10")]
use crate::api::Chunks;
use crate::api::{Answer, adapter};

adapter! {
    "base64" {
        "encode" => encode::<Strict>(data, alphabet, padding),
        "encode" via "slice-unchecked" => encode_slice_unchecked::<Strict>(data, alphabet, padding, capacity),
        "encode" via "append" => encode_append::<Strict>(data, alphabet, padding),
        #[releases(">=0.10")]
        #[cfg(not(target_os = "none"))]
        "encode" via "stream" => encode_stream::<Strict>(data, alphabet, padding, chunks),
        "encode" via "display" => encode_display::<Strict>(data, alphabet, padding),
        "decode" => decode::<Strict>(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked::<Strict>(text, alphabet, padding, capacity),
        "decode" via "append" => decode_append::<Strict>(text, alphabet, padding),
        #[releases(">=0.12")]
        #[cfg(not(target_os = "none"))]
        "decode" via "stream" => decode_stream::<Strict>(text, alphabet, padding, chunks),
    }
    #[releases(">=0.10.1")]
    "base64" in "lenient" {
        "encode" => encode::<Lenient>(data, alphabet, padding),
        "decode" => decode::<Lenient>(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked::<Lenient>(text, alphabet, padding, capacity),
        "decode" via "append" => decode_append::<Lenient>(text, alphabet, padding),
        #[releases(">=0.12")]
        #[cfg(not(target_os = "none"))]
        "decode" via "stream" => decode_stream::<Lenient>(text, alphabet, padding, chunks),
    }
}

fn encode<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = M::config(alphabet, padding);
    Ok(base64::encode_config(data, config).into_bytes())
}

fn encode_slice_unchecked<M: Mode>(
    data: &[u8],
    alphabet: Alphabet,
    padding: Padding,
    capacity: usize,
) -> Answer {
    let config = M::config(alphabet, padding);
    let mut buffer = vec![0xA5; capacity];
    let written = base64::encode_config_slice(data, config, &mut buffer);
    Ok(buffer[..written].to_vec())
}

fn encode_append<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = M::config(alphabet, padding);
    let mut text = String::from("prefix");
    base64::encode_config_buf(data, config, &mut text);
    Ok(text.strip_prefix("prefix").expect("prefix lost").into())
}

#[releases(">=0.10")]
#[cfg(not(target_os = "none"))]
fn encode_stream<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let config = M::config(alphabet, padding);
    let mut text = Vec::new();
    let mut writer = EncoderWriter::new(&mut text, config);
    for piece in chunks.split(data) {
        writer.write_all(piece)?;
    }
    writer.finish()?;
    drop(writer);
    Ok(text)
}

fn encode_display<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = M::config(alphabet, padding);
    let display = Base64Display::with_config(data, config);
    #[releases("<0.10")]
    let display = display?;
    Ok(display.to_string().into())
}

fn decode<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = M::config(alphabet, padding);
    Ok(base64::decode_config(text, config)?)
}

fn decode_slice_unchecked<M: Mode>(
    text: &[u8],
    alphabet: Alphabet,
    padding: Padding,
    capacity: usize,
) -> Answer {
    let config = M::config(alphabet, padding);
    let mut buffer = vec![0xA5; capacity];
    let written = base64::decode_config_slice(text, config, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn decode_append<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let config = M::config(alphabet, padding);
    let mut data = b"prefix".to_vec();
    base64::decode_config_buf(text, config, &mut data)?;
    Ok(data.strip_prefix(b"prefix").expect("prefix lost").into())
}

#[releases(">=0.12")]
#[cfg(not(target_os = "none"))]
fn decode_stream<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let config = M::config(alphabet, padding);
    let mut feed = in_short_reads(text, &chunks);
    read_in_pieces(DecoderReader::new(&mut feed, config), text.len(), &chunks)
}

trait Mode {
    fn config(alphabet: Alphabet, padding: Padding) -> Config;
}

struct Strict;

impl Mode for Strict {
    fn config(alphabet: Alphabet, padding: Padding) -> Config {
        match (alphabet, padding) {
            (Alphabet::Standard, Padding::Yes) => base64::STANDARD,
            (Alphabet::Standard, Padding::No) => base64::STANDARD_NO_PAD,
            (Alphabet::Url, Padding::Yes) => base64::URL_SAFE,
            (Alphabet::Url, Padding::No) => base64::URL_SAFE_NO_PAD,
        }
    }
}

#[releases(">=0.10.1")]
struct Lenient;

#[releases(">=0.10.1")]
impl Mode for Lenient {
    fn config(alphabet: Alphabet, padding: Padding) -> Config {
        Strict::config(alphabet, padding).decode_allow_trailing_bits(true)
    }
}
