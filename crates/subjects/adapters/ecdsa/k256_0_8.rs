//! ECDSA in k256.

use k256::elliptic_curve::sec1::ToEncodedPoint;

use super::family::{Format, calls_of};
use crate::api::adapter;

calls_of!(k256, from_bytes, to_encoded_point);

adapter! {
    "ecdsa-secp256k1" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "verify" => verify(public_key, message, signature, format),
    }
}
