//! RustCrypto's BLAKE2 on digest 0.8, and HMAC over it.

use blake2::{Blake2b, Blake2s, Digest};
use hmac::{Hmac, Mac};

use crate::api::{Answer, Chunks, adapter};

adapter! {
    "blake2b" {
        "digest" => hash::<Blake2b>(message),
        "digest" via "stream" => hash_stream::<Blake2b>(message, chunks),
        "keyed" => mac::<Blake2b>(key, message),
    }
    "hmac-blake2b" {
        "mac" => mac::<Hmac<Blake2b>>(key, message),
    }
    "blake2s" {
        "digest" => hash::<Blake2s>(message),
        "digest" via "stream" => hash_stream::<Blake2s>(message, chunks),
        "keyed" => mac::<Blake2s>(key, message),
    }
    "hmac-blake2s" {
        "mac" => mac::<Hmac<Blake2s>>(key, message),
    }
}

fn hash<D: Digest>(message: &[u8]) -> Answer {
    Ok(D::digest(message).to_vec())
}

fn hash_stream<D: Digest>(message: &[u8], chunks: Chunks) -> Answer {
    Ok(chunks.feed(D::new(), message, |state, piece| state.input(piece)).result().to_vec())
}

fn mac<M: Mac>(key: &[u8], message: &[u8]) -> Answer {
    let mut state = M::new_varkey(key)?;
    state.input(message);
    Ok(state.result().code().to_vec())
}
