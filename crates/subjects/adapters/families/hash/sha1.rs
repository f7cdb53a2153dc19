//! RustCrypto's SHA-1, and HMAC over it.

use hmac::*;
use sha1::Sha1;

use super::family::*;
use crate::api::adapter;

adapter! {
    "sha1"(Sha1::default) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "digest" via "reset" => hash_reset(message, earlier),
        "digest" via "reuse" => hash_reuse(message, earlier),
    }
    "hmac-sha1"(Hmac::<Sha1>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
    }
}
