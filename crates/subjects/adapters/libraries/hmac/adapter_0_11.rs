//! The hmac crate over SHA-2.

use hmac::*;
use sha2::{Sha224, Sha256, Sha384, Sha512};

use super::family::*;
use crate::api::{Answer, adapter};

adapter! {
    "hmac-sha224"(Hmac::<Sha224>::new_from_slice)
    | "hmac-sha256"(Hmac::<Sha256>::new_from_slice)
    | "hmac-sha384"(Hmac::<Sha384>::new_from_slice)
    | "hmac-sha512"(Hmac::<Sha512>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
        "mac" via "clone" => mac_clone(key, message, chunks),
        "verify" => verify(key, message, tag),
    }
}

fn verify<M: Mac>(
    new: New<M, crypto_mac::InvalidKeyLength>,
    key: &[u8],
    message: &[u8],
    tag: &[u8],
) -> Answer {
    let mut state = new(key)?;
    state.update(message);
    state.verify(tag)?;
    Ok(Vec::new())
}
