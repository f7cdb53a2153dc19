//! base64 through the methods of `Engine`, on the `GeneralPurpose` engine.

#[cfg(not(target_os = "none"))]
use std::io::Write;

use base64::display::Base64Display;
use base64::engine::general_purpose::{self, NO_PAD, PAD};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
#[cfg(not(target_os = "none"))]
use base64::read::DecoderReader;
#[cfg(not(target_os = "none"))]
use base64::write::EncoderWriter;
use base64::{Engine, alphabet};

use super::family::*;
use crate::api::{Answer, Chunks, adapter};

adapter! {
    "base64" {
        "encode" => encode::<Strict>(data, alphabet, padding),
        "encode" via "slice" => encode_slice::<Strict>(data, alphabet, padding, capacity),
        "encode" via "exact-slice" => encode_exact_slice::<Strict>(data, alphabet, padding),
        "encode" via "append" => encode_append::<Strict>(data, alphabet, padding),
        #[cfg(not(target_os = "none"))]
        "encode" via "stream" => encode_stream::<Strict>(data, alphabet, padding, chunks),
        "encode" via "display" => encode_display::<Strict>(data, alphabet, padding),
        "decode" => decode::<Strict>(text, alphabet, padding),
        "decode" via "slice" => decode_slice::<Strict>(text, alphabet, padding, capacity),
        "decode" via "slice-unchecked" => decode_slice_unchecked::<Strict>(text, alphabet, padding, capacity),
        "decode" via "exact-slice" => decode_exact_slice::<Strict>(text, alphabet, padding),
        "decode" via "append" => decode_append::<Strict>(text, alphabet, padding),
        #[cfg(not(target_os = "none"))]
        "decode" via "stream" => decode_stream::<Strict>(text, alphabet, padding, chunks),
    }
    "base64" in "lenient" {
        "encode" => encode::<Lenient>(data, alphabet, padding),
        "decode" => decode::<Lenient>(text, alphabet, padding),
        "decode" via "slice" => decode_slice::<Lenient>(text, alphabet, padding, capacity),
        "decode" via "slice-unchecked" => decode_slice_unchecked::<Lenient>(text, alphabet, padding, capacity),
        "decode" via "exact-slice" => decode_exact_slice::<Lenient>(text, alphabet, padding),
        "decode" via "append" => decode_append::<Lenient>(text, alphabet, padding),
        #[cfg(not(target_os = "none"))]
        "decode" via "stream" => decode_stream::<Lenient>(text, alphabet, padding, chunks),
    }
}

fn encode<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(M::engine(alphabet, padding).encode(data).into_bytes())
}

fn encode_slice<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let written = M::engine(alphabet, padding).encode_slice(data, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn encode_exact_slice<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = base64::encoded_len(data.len(), padding == Padding::Yes).ok_or("too long")?;
    encode_slice::<M>(data, alphabet, padding, capacity)
}

fn encode_append<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut text = String::from("prefix");
    M::engine(alphabet, padding).encode_string(data, &mut text);
    Ok(text.strip_prefix("prefix").expect("prefix lost").into())
}

#[cfg(not(target_os = "none"))]
fn encode_stream<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let mut writer = EncoderWriter::new(Vec::new(), M::engine(alphabet, padding));
    for piece in chunks.split(data) {
        writer.write_all(piece)?;
    }
    Ok(writer.finish()?)
}

fn encode_display<M: Mode>(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let engine = M::engine(alphabet, padding);
    Ok(Base64Display::new(data, engine).to_string().into())
}

fn decode<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(M::engine(alphabet, padding).decode(text)?)
}

fn decode_slice<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let written = M::engine(alphabet, padding).decode_slice(text, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn decode_slice_unchecked<M: Mode>(
    text: &[u8],
    alphabet: Alphabet,
    padding: Padding,
    capacity: usize,
) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let written = M::engine(alphabet, padding).decode_slice_unchecked(text, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn decode_exact_slice<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = base64::decoded_len_estimate(text.len());
    decode_slice::<M>(text, alphabet, padding, capacity)
}

fn decode_append<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut data = b"prefix".to_vec();
    M::engine(alphabet, padding).decode_vec(text, &mut data)?;
    Ok(data.strip_prefix(b"prefix").expect("prefix lost").into())
}

#[cfg(not(target_os = "none"))]
fn decode_stream<M: Mode>(text: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let mut feed = in_short_reads(text, &chunks);
    read_in_pieces(DecoderReader::new(&mut feed, M::engine(alphabet, padding)), text.len(), &chunks)
}

trait Mode {
    fn engine(alphabet: Alphabet, padding: Padding) -> &'static GeneralPurpose;
}

struct Strict;

impl Mode for Strict {
    fn engine(alphabet: Alphabet, padding: Padding) -> &'static GeneralPurpose {
        match (alphabet, padding) {
            (Alphabet::Standard, Padding::Yes) => &general_purpose::STANDARD,
            (Alphabet::Standard, Padding::No) => &general_purpose::STANDARD_NO_PAD,
            (Alphabet::Url, Padding::Yes) => &general_purpose::URL_SAFE,
            (Alphabet::Url, Padding::No) => &general_purpose::URL_SAFE_NO_PAD,
        }
    }
}

struct Lenient;

impl Mode for Lenient {
    fn engine(alphabet: Alphabet, padding: Padding) -> &'static GeneralPurpose {
        match (alphabet, padding) {
            (Alphabet::Standard, Padding::Yes) => &const { lenient(&alphabet::STANDARD, PAD) },
            (Alphabet::Standard, Padding::No) => &const { lenient(&alphabet::STANDARD, NO_PAD) },
            (Alphabet::Url, Padding::Yes) => &const { lenient(&alphabet::URL_SAFE, PAD) },
            (Alphabet::Url, Padding::No) => &const { lenient(&alphabet::URL_SAFE, NO_PAD) },
        }
    }
}

const fn lenient(symbols: &alphabet::Alphabet, config: GeneralPurposeConfig) -> GeneralPurpose {
    let config =
        config.with_decode_allow_trailing_bits(true).with_decode_padding_mode(DecodePaddingMode::Indifferent);
    GeneralPurpose::new(symbols, config)
}
