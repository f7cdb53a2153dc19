//! ECDSA in p384.

use super::family::{Format, calls_of};
use crate::api::adapter;

#[releases("<0.14")]
calls_of!(p384, from_slice, to_encoded_point, with prehashes);
#[releases(">=0.14")]
calls_of!(p384, from_slice, to_sec1_point, with prehashes);

adapter! {
    "ecdsa-p384" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "sign-prehash" => sign_prehash(secret_key, digest),
        "verify" => verify(public_key, message, signature, format),
        "verify-prehash" => verify_prehash(public_key, digest, signature, format),
        "recover" => recover(digest, signature, recovery_id),
    }
}
