//! RustCrypto's BLAKE2, whose keyed mode is on an older `Mac` trait than HMAC is.

use blake2::crypto_mac::{Mac as Keyed, NewMac as NewKeyed};
use blake2::digest::{Update, VariableOutput};
use blake2::{Blake2b, Blake2s, VarBlake2b, VarBlake2s};
use hmac::*;

use super::family::*;
use crate::api::{Answer, adapter};

adapter! {
    "blake2b"(Blake2b::default) | "blake2s"(Blake2s::default) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "digest" via "reset" => hash_reset(message, earlier),
        "digest" via "reuse" => hash_reuse(message, earlier),
    }
    "hmac-blake2b"(Hmac::<Blake2b>::new_from_slice) | "hmac-blake2s"(Hmac::<Blake2s>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
    }
    "blake2b" {
        "keyed" => keyed::<Blake2b>(key, message),
        "sized" => sized::<VarBlake2b>(message, length),
    }
    "blake2s" {
        "keyed" => keyed::<Blake2s>(key, message),
        "sized" => sized::<VarBlake2s>(message, length),
    }
}

fn keyed<M: Keyed + NewKeyed>(key: &[u8], message: &[u8]) -> Answer {
    let mut state = M::new_varkey(key)?;
    state.update(message);
    Ok(state.finalize().into_bytes().to_vec())
}

fn sized<V: Update + VariableOutput>(message: &[u8], length: usize) -> Answer {
    Ok(V::new(length)?.chain(message).finalize_boxed().into())
}
