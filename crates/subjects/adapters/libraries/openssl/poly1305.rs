//! Poly1305 in the system's OpenSSL.

use openssl::pkey::{Id, PKey};
use openssl::sign::Signer;

use crate::api::{Answer, Chunks, adapter};

adapter! {
    "poly1305" {
        "mac" => mac(key, message),
        "mac" via "stream" => stream(key, message, chunks),
    }
}

fn mac(key: &[u8], message: &[u8]) -> Answer {
    feed(key, [message])
}

fn stream(key: &[u8], message: &[u8], chunks: Chunks) -> Answer {
    feed(key, chunks.split(message))
}

fn feed<'a>(key: &[u8], pieces: impl IntoIterator<Item = &'a [u8]>) -> Answer {
    let key = PKey::private_key_from_raw_bytes(key, Id::POLY1305)?;
    let mut state = Signer::new_without_digest(&key)?;
    for piece in pieces {
        state.update(piece)?;
    }
    Ok(state.sign_to_vec()?)
}
