//! ECDSA in p256.

use super::family::{Format, calls_of};
use crate::api::adapter;

calls_of!(p256, from_bytes, to_encoded_point);

adapter! {
    "ecdsa-p256" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "verify" => verify(public_key, message, signature, format),
    }
}
