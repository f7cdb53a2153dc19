//! base64ct through its `Encoding` trait, and its buffered `Encoder` and `Decoder`.

use base64ct::Encoding;
#[releases(">=1.4.1")]
use base64ct::{Decoder, Encoder};

use super::family::{Alphabet, Padding};
use crate::api::{Answer, adapter, utf8};
#[releases(">=1.4.1")]
use crate::api::{Chunks, Refusal};

adapter! {
    "base64" {
        "encode" => encode(data, alphabet, padding),
        "encode" via "slice" => encode_slice(data, alphabet, padding, capacity),
        "encode" via "exact-slice" => encode_exact_slice(data, alphabet, padding),
        #[releases(">=1.4.1")]
        "encode" via "stream" => encode_stream(data, alphabet, padding, chunks),
        "decode" => decode(text, alphabet, padding),
        "decode" via "slice" => decode_slice(text, alphabet, padding, capacity),
        "decode" via "in-place" => decode_in_place(text, alphabet, padding),
        #[releases(">=1.4.1")]
        "decode" via "stream" => decode_stream(text, alphabet, padding, chunks),
    }
}

/// Runs `$body` with `$name` standing for the chosen encoding, which base64ct makes a type.
macro_rules! with_encoding {
    ($alphabet:ident, $padding:ident, $name:ident, $body:block) => {
        match ($alphabet, $padding) {
            (Alphabet::Standard, Padding::Yes) => {
                type $name = base64ct::Base64;
                $body
            }
            (Alphabet::Standard, Padding::No) => {
                type $name = base64ct::Base64Unpadded;
                $body
            }
            (Alphabet::Url, Padding::Yes) => {
                type $name = base64ct::Base64Url;
                $body
            }
            (Alphabet::Url, Padding::No) => {
                type $name = base64ct::Base64UrlUnpadded;
                $body
            }
        }
    };
}

fn encode(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    with_encoding!(alphabet, padding, E, { Ok(E::encode_string(data).into_bytes()) })
}

fn encode_slice(data: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    with_encoding!(alphabet, padding, E, { Ok(E::encode(data, &mut buffer)?.into()) })
}

fn encode_exact_slice(data: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let capacity = with_encoding!(alphabet, padding, E, { E::encoded_len(data) });
    encode_slice(data, alphabet, padding, capacity)
}

#[releases(">=1.4.1")]
fn encode_stream(data: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    with_encoding!(alphabet, padding, E, {
        // `Encoder::new` refuses an empty buffer, even when there is nothing to write.
        let mut buffer = vec![0xA5; E::encoded_len(data).max(1)];
        let mut encoder = Encoder::<E>::new(&mut buffer)?;
        for piece in chunks.split(data) {
            encoder.encode(piece)?;
        }
        Ok(encoder.finish()?.into())
    })
}

fn decode(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    with_encoding!(alphabet, padding, E, { Ok(E::decode_vec(utf8(text)?)?) })
}

fn decode_slice(text: &[u8], alphabet: Alphabet, padding: Padding, capacity: usize) -> Answer {
    let mut buffer = vec![0xA5; capacity];
    with_encoding!(alphabet, padding, E, { Ok(E::decode(text, &mut buffer)?.to_vec()) })
}

fn decode_in_place(text: &[u8], alphabet: Alphabet, padding: Padding) -> Answer {
    let mut buffer = text.to_vec();
    with_encoding!(alphabet, padding, E, { Ok(E::decode_in_place(&mut buffer)?.to_vec()) })
}

#[releases(">=1.4.1")]
fn decode_stream(text: &[u8], alphabet: Alphabet, padding: Padding, chunks: Chunks) -> Answer {
    // `Decoder::new` is documented to refuse an empty input.
    if text.is_empty() {
        return Err(Refusal::Unsupported);
    }
    with_encoding!(alphabet, padding, E, {
        let mut decoder = Decoder::<E>::new(text)?;
        let mut buffer = vec![0xA5; decoder.remaining_len()];
        let mut data = Vec::with_capacity(buffer.len());
        for size in chunks.sizes() {
            if decoder.remaining_len() == 0 {
                break;
            }
            let size = size.min(decoder.remaining_len());
            data.extend_from_slice(decoder.decode(&mut buffer[..size])?);
        }
        Ok(data)
    })
}
