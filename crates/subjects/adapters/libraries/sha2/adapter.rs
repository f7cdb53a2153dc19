//! RustCrypto's SHA-2, and HMAC over it.

use hmac::*;
use sha2::{Sha224, Sha256, Sha384, Sha512};
#[releases(">=0.10")]
use sha2::{Sha512_224, Sha512_256};
#[releases("<0.10")]
use sha2::{Sha512Trunc224 as Sha512_224, Sha512Trunc256 as Sha512_256};

use super::family::*;
use crate::api::adapter;

adapter! {
    "sha224"(Sha224::default)
    | "sha256"(Sha256::default)
    | "sha384"(Sha384::default)
    | "sha512"(Sha512::default)
    | "sha512-224"(Sha512_224::default)
    | "sha512-256"(Sha512_256::default) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "digest" via "reset" => hash_reset(message, earlier),
        "digest" via "reuse" => hash_reuse(message, earlier),
    }
    "hmac-sha224"(Hmac::<Sha224>::new_from_slice)
    | "hmac-sha256"(Hmac::<Sha256>::new_from_slice)
    | "hmac-sha384"(Hmac::<Sha384>::new_from_slice)
    | "hmac-sha512"(Hmac::<Sha512>::new_from_slice)
    | "hmac-sha512-224"(Hmac::<Sha512_224>::new_from_slice)
    | "hmac-sha512-256"(Hmac::<Sha512_256>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
    }
}
