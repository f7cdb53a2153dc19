//! RustCrypto's SHAKE.

use shake::{Shake128, Shake256};

use super::family::*;
use crate::api::adapter;

adapter! {
    "shake128"(Shake128::default, 32) | "shake256"(Shake256::default, 64) {
        "digest" => xof(message),
        "digest" via "stream" => xof_stream(message, chunks),
        "digest" via "clone" => xof_clone(message, chunks),
        "digest" via "reset" => xof_reset(message, earlier),
        "squeeze" => squeeze(message, length),
        "squeeze" via "pieces" => squeeze_pieces(message, length, reads),
    }
}
