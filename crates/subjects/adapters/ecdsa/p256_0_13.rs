//! ECDSA in p256.

use super::family::{Format, calls_of};
use crate::api::adapter;

calls_of!(p256, from_slice, to_encoded_point, with prehashes);

adapter! {
    "ecdsa-p256" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "sign-prehash" => sign_prehash(secret_key, digest),
        "verify" => verify(public_key, message, signature, format),
        "verify-prehash" => verify_prehash(public_key, digest, signature, format),
        "recover" => recover(digest, signature, recovery_id),
    }
}
