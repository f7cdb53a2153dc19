//! The hmac crate over each hash.

use blake2::{Blake2b512, Blake2s256};
use hmac::*;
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
    | "hmac-sha3-224"(Hmac::<Sha3_224>::new_from_slice)
    | "hmac-sha3-256"(Hmac::<Sha3_256>::new_from_slice)
    | "hmac-sha3-384"(Hmac::<Sha3_384>::new_from_slice)
    | "hmac-sha3-512"(Hmac::<Sha3_512>::new_from_slice)
    | "hmac-blake2b"(SimpleHmac::<Blake2b512>::new_from_slice)
    | "hmac-blake2s"(SimpleHmac::<Blake2s256>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
        "mac" via "clone" => mac_clone(key, message, chunks),
        "mac" via "reset" => mac_reset(key, message, earlier),
        "mac" via "reuse" => mac_reuse(key, message, earlier),
        "verify" => verify(key, message, tag),
        "verify-truncated" => verify_truncated(key, message, tag),
    }
}
