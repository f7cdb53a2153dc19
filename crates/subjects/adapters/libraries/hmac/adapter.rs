//! The hmac crate over each hash.

use blake2::{Blake2b512, Blake2s256};
use hmac::*;
// From 0.13 a state that can be reset is a type of its own, and SHA-3 needs the simple kind.
#[releases("<0.13")]
use hmac::{Hmac as HmacReset, Hmac as Sha3Hmac, Hmac as Sha3HmacReset, SimpleHmac as SimpleHmacReset};
#[releases(">=0.13")]
use hmac::{SimpleHmac as Sha3Hmac, SimpleHmacReset as Sha3HmacReset};
use md5::Md5;
use sha1::Sha1;
use sha2::{Sha224, Sha256, Sha384, Sha512, Sha512_224, Sha512_256};
use sha3::{Sha3_224, Sha3_256, Sha3_384, Sha3_512};

use super::family::*;
use crate::api::adapter;

adapter! {
    "hmac-md5"(Hmac::<Md5>::new_from_slice)
    | "hmac-sha1"(Hmac::<Sha1>::new_from_slice)
    | "hmac-sha224"(Hmac::<Sha224>::new_from_slice)
    | "hmac-sha256"(Hmac::<Sha256>::new_from_slice)
    | "hmac-sha384"(Hmac::<Sha384>::new_from_slice)
    | "hmac-sha512"(Hmac::<Sha512>::new_from_slice)
    | "hmac-sha512-224"(Hmac::<Sha512_224>::new_from_slice)
    | "hmac-sha512-256"(Hmac::<Sha512_256>::new_from_slice)
    | "hmac-sha3-224"(Sha3Hmac::<Sha3_224>::new_from_slice)
    | "hmac-sha3-256"(Sha3Hmac::<Sha3_256>::new_from_slice)
    | "hmac-sha3-384"(Sha3Hmac::<Sha3_384>::new_from_slice)
    | "hmac-sha3-512"(Sha3Hmac::<Sha3_512>::new_from_slice)
    | "hmac-blake2b"(SimpleHmac::<Blake2b512>::new_from_slice)
    | "hmac-blake2s"(SimpleHmac::<Blake2s256>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
        "mac" via "clone" => mac_clone(key, message, chunks),
        "verify" => verify(key, message, tag),
        "verify-truncated" => verify_truncated(key, message, tag),
    }
    "hmac-md5"(HmacReset::<Md5>::new_from_slice)
    | "hmac-sha1"(HmacReset::<Sha1>::new_from_slice)
    | "hmac-sha224"(HmacReset::<Sha224>::new_from_slice)
    | "hmac-sha256"(HmacReset::<Sha256>::new_from_slice)
    | "hmac-sha384"(HmacReset::<Sha384>::new_from_slice)
    | "hmac-sha512"(HmacReset::<Sha512>::new_from_slice)
    | "hmac-sha512-224"(HmacReset::<Sha512_224>::new_from_slice)
    | "hmac-sha512-256"(HmacReset::<Sha512_256>::new_from_slice)
    | "hmac-sha3-224"(Sha3HmacReset::<Sha3_224>::new_from_slice)
    | "hmac-sha3-256"(Sha3HmacReset::<Sha3_256>::new_from_slice)
    | "hmac-sha3-384"(Sha3HmacReset::<Sha3_384>::new_from_slice)
    | "hmac-sha3-512"(Sha3HmacReset::<Sha3_512>::new_from_slice)
    | "hmac-blake2b"(SimpleHmacReset::<Blake2b512>::new_from_slice)
    | "hmac-blake2s"(SimpleHmacReset::<Blake2s256>::new_from_slice) {
        "mac" via "reset" => mac_reset(key, message, earlier),
        "mac" via "reuse" => mac_reuse(key, message, earlier),
    }
}
