//! base64 with free functions that take a `FastPortable` engine.

#[cfg(not(target_os = "none"))]
use std::io::Write;

use base64::alphabet;
use base64::display::Base64Display;
use base64::engine::fast_portable::{FastPortable, FastPortableConfig, NO_PAD, PAD};
use base64::engine::{DecodeEstimate, DecodePaddingMode, Engine};
#[cfg(not(target_os = "none"))]
use base64::read::DecoderReader;
#[cfg(not(target_os = "none"))]
use base64::write::EncoderWriter;

use super::family::*;
use crate::api::{Answer, Chunks, adapter};

adapter! {
    "base64" {
        "encode" => encode::<Strict>(data, alphabet, padding),
        "encode" via "slice-unchecked" => encode_slice_unchecked::<Strict>(data, alphabet, padding, capacity),
        "encode" via "exact-slice" => encode_exact_slice::<Strict>(data, alphabet, padding),
        "encode" via "append" => encode_append::<Strict>(data, alphabet, padding),
        #[cfg(not(target_os = "none"))]
        "encode" via "stream" => encode_stream::<Strict>(data, alphabet, padding, chunks),
        "encode" via "display" => encode_display::<Strict>(data, alphabet, padding),
        "decode" => decode::<Strict>(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked::<Strict>(text, alphabet, padding, capacity),
        "decode" via "exact-slice" => decode_exact_slice::<Strict>(text, alphabet, padding),
        "decode" via "append" => decode_append::<Strict>(text, alphabet, padding),
        #[cfg(not(target_os = "none"))]
        "decode" via "stream" => decode_stream::<Strict>(text, alphabet, padding, chunks),
    }
    "base64" in "lenient" {
        "encode" => encode::<Lenient>(data, alphabet, padding),
        "decode" => decode::<Lenient>(text, alphabet, padding),
        "decode" via "slice-unchecked" => decode_slice_unchecked::<Lenient>(text, alphabet, padding, capacity),
        "decode" via "exact-slice" => decode_exact_slice::<Lenient>(text, alphabet, padding),
        "decode" via "append" => decode_append::<Lenient>(text, alphabet, padding),
        #[cfg(not(target_os = "none"))]
        "decode" via "stream" => decode_stream::<Lenient>(text, alphabet, padding, chunks),
    }
}

fn encode<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let engine = M::engine(alphabet, padding);
    Ok(base64::encode_engine(data, engine).into_bytes())
}

fn encode_slice_unchecked<M: Mode>(
    data: &[u8],
    alphabet: Alphabet,
    padding: Padding,
    capacity: usize,
) -> Answer {
    let engine = M::engine(alphabet, padding);
    let mut buffer = vec![0xA5; capacity];
    let written = base64::encode_engine_slice(data, &mut buffer, engine);
    Ok(buffer[..written].to_vec())
}

fn encode_exact_slice<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = base64::encoded_len(data.len(), padding == Padding::Yes).ok_or("too long")?;
    encode_slice_unchecked::<M>(data, alphabet, padding, capacity)
}

fn encode_append<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let engine = M::engine(alphabet, padding);
    let mut text = String::from("prefix");
    base64::encode_engine_string(data, &mut text, engine);
    Ok(text.strip_prefix("prefix").expect("prefix lost").into())
}

#[cfg(not(target_os = "none"))]
fn encode_stream<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let engine = M::engine(alphabet, padding);
    let mut writer = EncoderWriter::from(Vec::new(), engine);
    for piece in chunks.split(data) {
        writer.write_all(piece)?;
    }
    Ok(writer.finish()?)
}

fn encode_display<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let engine = M::engine(alphabet, padding);
    Ok(Base64Display::from(data, engine).to_string().into())
}

fn decode<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(base64::decode_engine(text, M::engine(alphabet, padding))?)
}

fn decode_slice_unchecked<M: Mode>(
    text: &[u8],
    alphabet: Alphabet,
    padding: Padding,
    capacity: usize,
) -> Answer {
    let engine = M::engine(alphabet, padding);
    let mut buffer = vec![0xA5; capacity];
    let written = base64::decode_engine_slice(text, &mut buffer, engine)?;
    Ok(buffer[..written].to_vec())
}

fn decode_exact_slice<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let estimate = M::engine(alphabet, padding).decoded_length_estimate(text.len());
    decode_slice_unchecked::<M>(text, alphabet, padding, estimate.decoded_length_estimate())
}

fn decode_append<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let engine = M::engine(alphabet, padding);
    let mut data = b"prefix".to_vec();
    base64::decode_engine_vec(text, &mut data, engine)?;
    Ok(data.strip_prefix(b"prefix").expect("prefix lost").into())
}

#[cfg(not(target_os = "none"))]
fn decode_stream<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let engine = M::engine(alphabet, padding);
    let mut feed = in_short_reads(text, &chunks);
    read_in_pieces(DecoderReader::from(&mut feed, engine), text.len(), &chunks)
}

trait Mode {
    fn engine(alphabet: Alphabet, padding: Padding) -> &'static FastPortable;
}

struct Strict;

impl Mode for Strict {
    fn engine(alphabet: Alphabet, padding: Padding) -> &'static FastPortable {
        match (alphabet, padding) {
            (Alphabet::Standard, Padding::Yes) => &const { FastPortable::from(&alphabet::STANDARD, PAD) },
            (Alphabet::Standard, Padding::No) => &const { FastPortable::from(&alphabet::STANDARD, NO_PAD) },
            (Alphabet::Url, Padding::Yes) => &const { FastPortable::from(&alphabet::URL_SAFE, PAD) },
            (Alphabet::Url, Padding::No) => &const { FastPortable::from(&alphabet::URL_SAFE, NO_PAD) },
        }
    }
}

struct Lenient;

impl Mode for Lenient {
    fn engine(alphabet: Alphabet, padding: Padding) -> &'static FastPortable {
        match (alphabet, padding) {
            (Alphabet::Standard, Padding::Yes) => &const { lenient(&alphabet::STANDARD, PAD) },
            (Alphabet::Standard, Padding::No) => &const { lenient(&alphabet::STANDARD, NO_PAD) },
            (Alphabet::Url, Padding::Yes) => &const { lenient(&alphabet::URL_SAFE, PAD) },
            (Alphabet::Url, Padding::No) => &const { lenient(&alphabet::URL_SAFE, NO_PAD) },
        }
    }
}

const fn lenient(symbols: &alphabet::Alphabet, config: FastPortableConfig) -> FastPortable {
    let config =
        config.with_decode_allow_trailing_bits(true).with_decode_padding_mode(DecodePaddingMode::Indifferent);
    FastPortable::from(symbols, config)
}
