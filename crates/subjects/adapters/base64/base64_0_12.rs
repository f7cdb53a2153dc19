//! base64 with a `Config`, and streams in both directions.

use std::io::{self, Read, Write};

use base64::Config;
use base64::display::Base64Display;
use base64::read::DecoderReader;
use base64::write::EncoderWriter;

use super::family::{Alphabet, Padding};
use crate::api::{Answer, Chunks, adapter};

adapter! {
    "base64" {
        "encode" => encode::<Strict>(data, alphabet, padding),
        "encode" via "slice-unchecked" => encode_slice_unchecked::<Strict>(data, alphabet, padding, capacity),
        "encode" via "append" => encode_append::<Strict>(data, alphabet, padding),
        "encode" via "stream" => encode_stream::<Strict>(data, alphabet, padding, chunks),
        "encode" via "display" => encode_display::<Strict>(data, alphabet, padding),
        "decode" => decode::<Strict>(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked::<Strict>(text, alphabet, padding, capacity),
        "decode" via "append" => decode_append::<Strict>(text, alphabet, padding),
        "decode" via "stream" => decode_stream::<Strict>(text, alphabet, padding, chunks),
    }
    "base64" in "lenient" {
        "encode" => encode::<Lenient>(data, alphabet, padding),
        "decode" => decode::<Lenient>(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked::<Lenient>(text, alphabet, padding, capacity),
        "decode" via "append" => decode_append::<Lenient>(text, alphabet, padding),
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
    Ok(Base64Display::with_config(data, config).to_string().into())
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

fn decode_stream<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let config = M::config(alphabet, padding);
    let sizes = chunks.sizes().filter(|&size| size > 0);
    let mut feed = Feed { text, sizes };
    let mut reader = DecoderReader::new(&mut feed, config);
    let mut buffer = vec![0xA5; text.len() + 3];
    let mut data = Vec::with_capacity(text.len());
    for size in chunks.sizes() {
        let size = size.min(buffer.len());
        let read = reader.read(&mut buffer[..size])?;
        if read == 0 && size > 0 {
            break;
        }
        data.extend_from_slice(&buffer[..read]);
    }
    Ok(data)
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

struct Lenient;

impl Mode for Lenient {
    fn config(alphabet: Alphabet, padding: Padding) -> Config {
        Strict::config(alphabet, padding).decode_allow_trailing_bits(true)
    }
}

/// Hands out `text` in short reads. No size may be zero, which would announce the end.
struct Feed<'a, I> {
    text: &'a [u8],
    sizes: I,
}

impl<I: Iterator<Item = usize>> Read for Feed<'_, I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.sizes.next().unwrap_or(usize::MAX).min(buffer.len());
        self.text.read(&mut buffer[..size])
    }
}
