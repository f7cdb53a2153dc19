//! RustCrypto's SHA-3 and Keccak, and HMAC over SHA-3. From 0.12, SHAKE has a crate of its own.

#[releases("<0.12")]
use hmac::Hmac as Sha3Hmac;
#[releases(">=0.12")]
use hmac::SimpleHmac as Sha3Hmac;
use hmac::*;
use sha3::{Keccak224, Keccak256, Keccak384, Keccak512, Sha3_224, Sha3_256, Sha3_384, Sha3_512};
#[releases("<0.12")]
use sha3::{Shake128, Shake256};

use super::family::*;
use crate::api::adapter;

adapter! {
    "sha3-224"(Sha3_224::default)
    | "sha3-256"(Sha3_256::default)
    | "sha3-384"(Sha3_384::default)
    | "sha3-512"(Sha3_512::default)
    | "keccak224"(Keccak224::default)
    | "keccak256"(Keccak256::default)
    | "keccak384"(Keccak384::default)
    | "keccak512"(Keccak512::default) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "digest" via "reset" => hash_reset(message, earlier),
        "digest" via "reuse" => hash_reuse(message, earlier),
    }
    #[releases("<0.12")]
    "shake128"(Shake128::default, 32) | "shake256"(Shake256::default, 64) {
        "digest" => xof(message),
        "digest" via "stream" => xof_stream(message, chunks),
        "digest" via "clone" => xof_clone(message, chunks),
        "digest" via "reset" => xof_reset(message, earlier),
        "squeeze" => squeeze(message, length),
        "squeeze" via "pieces" => squeeze_pieces(message, length, reads),
    }
    "hmac-sha3-224"(Sha3Hmac::<Sha3_224>::new_from_slice)
    | "hmac-sha3-256"(Sha3Hmac::<Sha3_256>::new_from_slice)
    | "hmac-sha3-384"(Sha3Hmac::<Sha3_384>::new_from_slice)
    | "hmac-sha3-512"(Sha3Hmac::<Sha3_512>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
    }
}
