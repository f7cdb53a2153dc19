//! Base64 in data-encoding.

use data_encoding::Encoding;

use super::family::{Alphabet, Padding};
#[releases(">=2.5")]
use crate::api::Chunks;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "base64" {
        "encode" => encode(data, alphabet, padding),
        "encode" via "exact-slice" => encode_exact_slice(data, alphabet, padding),
        "encode" via "append" => encode_append(data, alphabet, padding),
        #[releases(">=2.5")]
        "encode" via "stream" => encode_stream(data, alphabet, padding, chunks),
        #[releases(">=2.7")]
        "encode" via "display" => encode_display(data, alphabet, padding),
        "decode" => decode(text, alphabet, padding),
        "decode" via "exact-slice" => decode_exact_slice(text, alphabet, padding),
    }
    "base64" in "mime" {
        "decode" => mime_decode(text, alphabet, padding),
        "decode" via "exact-slice" => mime_decode_exact_slice(text, alphabet, padding),
    }
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(encoding(alphabet, padding).encode(data).into_bytes())
}

fn encode_exact_slice(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let encoding = encoding(alphabet, padding);
    let mut buffer = vec![0xA5; encoding.encode_len(data.len())];
    encoding.encode_mut(data, &mut buffer);
    Ok(buffer)
}

fn encode_append(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut text = String::from("prefix");
    encoding(alphabet, padding).encode_append(data, &mut text);
    Ok(text.strip_prefix("prefix").expect("prefix lost").into())
}

#[releases(">=2.5")]
fn encode_stream(data: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    let encoding = encoding(alphabet, padding);
    let mut text = String::new();
    let mut encoder = encoding.new_encoder(&mut text);
    for piece in chunks.split(data) {
        encoder.append(piece);
    }
    encoder.finalize();
    Ok(text.into_bytes())
}

#[releases(">=2.7")]
fn encode_display(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let encoding = encoding(alphabet, padding);
    Ok(encoding.encode_display(data).to_string().into())
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(encoding(alphabet, padding).decode(text)?)
}

fn decode_exact_slice(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    decode_mut(&encoding(alphabet, padding), text)
}

fn mime_decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    Ok(mime(alphabet, padding)?.decode(text)?)
}

fn mime_decode_exact_slice(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    decode_mut(&mime(alphabet, padding)?, text)
}

fn decode_mut(encoding: &Encoding, text: &[u8]) -> Answer {
    let mut buffer = vec![0xA5; encoding.decode_len(text.len())?];
    let written = encoding.decode_mut(text, &mut buffer)?;
    Ok(buffer[..written].to_vec())
}

fn encoding(alphabet: Alphabet, padding: Padding) -> Encoding {
    match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => data_encoding::BASE64,
        (Alphabet::Standard, Padding::No) => data_encoding::BASE64_NOPAD,
        (Alphabet::Url, Padding::Yes) => data_encoding::BASE64URL,
        (Alphabet::Url, Padding::No) => data_encoding::BASE64URL_NOPAD,
    }
}

fn mime(alphabet: Alphabet, padding: Padding) -> Result<Encoding, Refusal> {
    match (alphabet, padding) {
        (Alphabet::Standard, Padding::Yes) => Ok(data_encoding::BASE64_MIME),
        _ => Err(Refusal::Unsupported),
    }
}
