//! base64 on the `Simd` engine, which picks its instruction set at run time.

use std::io::Write;
use std::sync::LazyLock;

use base64::Engine;
use base64::display::Base64Display;
use base64::engine::Simd;
use base64::engine::general_purpose::{NO_PAD, PAD};
use base64::read::DecoderReader;
use base64::write::EncoderWriter;

use super::family::{Alphabet, Padding, in_short_reads, read_in_pieces};
use crate::api::{Answer, Chunks, adapter};

adapter! {
    "base64" in "simd" {
        "encode" => encode(data, alphabet, padding),
        "encode" via "slice" => encode_slice(data, alphabet, padding, capacity),
        "encode" via "exact-slice" => encode_exact_slice(data, alphabet, padding),
        "encode" via "append" => encode_append(data, alphabet, padding),
        "encode" via "stream" => encode_stream(data, alphabet, padding, chunks),
        "encode" via "display" => encode_display(data, alphabet, padding),
        "decode" => decode(text, alphabet, padding),
        "decode" via "slice" => decode_slice(text, alphabet, padding, capacity),
        "decode" via "slice-unchecked" => decode_slice_unchecked(text, alphabet, padding, capacity),
        "decode" via "exact-slice" => decode_exact_slice(text, alphabet, padding),
        "decode" via "append" => decode_append(text, alphabet, padding),
        "decode" via "stream" => decode_stream(text, alphabet, padding, chunks),
    }
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(engine(alphabet, padding).encode(data).into_bytes())
}

fn encode_slice(data: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let written = engine(alphabet, padding).encode_slice(data, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn encode_exact_slice(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = base64::encoded_len(data.len(), padding == Padding::Yes).ok_or("too long")?;
    encode_slice(data, alphabet, padding, capacity)
}

fn encode_append(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut text = String::from("prefix");
    engine(alphabet, padding).encode_string(data, &mut text);
    Ok(text.strip_prefix("prefix").expect("prefix lost").into())
}

fn encode_stream(data: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let mut writer = EncoderWriter::new(Vec::new(), engine(alphabet, padding));
    for piece in chunks.split(data) {
        writer.write_all(piece)?;
    }
    Ok(writer.finish()?)
}

fn encode_display(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let engine = engine(alphabet, padding);
    Ok(Base64Display::new(data, engine).to_string().into())
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(engine(alphabet, padding).decode(text)?)
}

fn decode_slice(text: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let written = engine(alphabet, padding).decode_slice(text, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn decode_slice_unchecked(text: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    let written = engine(alphabet, padding).decode_slice_unchecked(text, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn decode_exact_slice(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = base64::decoded_len_estimate(text.len());
    decode_slice(text, alphabet, padding, capacity)
}

fn decode_append(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut data = b"prefix".to_vec();
    engine(alphabet, padding).decode_vec(text, &mut data)?;
    Ok(data.strip_prefix(b"prefix").expect("prefix lost").into())
}

fn decode_stream(text: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let mut feed = in_short_reads(text, &chunks);
    read_in_pieces(DecoderReader::new(&mut feed, engine(alphabet, padding)), text.len(), &chunks)
}

fn engine(alphabet: Alphabet, padding: Padding) -> &'static Simd {
    static STANDARD: LazyLock<Simd> = LazyLock::new(|| Simd::standard(PAD));
    static STANDARD_NO_PAD: LazyLock<Simd> = LazyLock::new(|| Simd::standard(NO_PAD));
    static URL_SAFE: LazyLock<Simd> = LazyLock::new(|| Simd::url_safe(PAD));
    static URL_SAFE_NO_PAD: LazyLock<Simd> = LazyLock::new(|| Simd::url_safe(NO_PAD));
    match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => &STANDARD,
        (Alphabet::Standard, Padding::No) => &STANDARD_NO_PAD,
        (Alphabet::Url, Padding::Yes) => &URL_SAFE,
        (Alphabet::Url, Padding::No) => &URL_SAFE_NO_PAD,
    }
}
