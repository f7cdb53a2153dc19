//! RustCrypto's MD5, and HMAC over it.

use hmac::*;
use md5::Md5;

use super::family::*;
use crate::api::adapter;

adapter! {
    "md5"(Md5::default) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "digest" via "reset" => hash_reset(message, earlier),
        "digest" via "reuse" => hash_reuse(message, earlier),
    }
    "hmac-md5"(Hmac::<Md5>::new_from_slice) {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
    }
}
