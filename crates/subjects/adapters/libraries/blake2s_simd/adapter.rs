//! blake2s_simd in each of its modes.

use super::family::calls_of;
use crate::api::adapter;

calls_of!(blake2s_simd);

adapter! {
    "blake2s" {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "keyed" => mac(key, message),
        "keyed" via "stream" => mac_stream(key, message, chunks),
        "sized" => sized(message, length),
        "salted" => salted(key, message, salt, personal),
    }
}
