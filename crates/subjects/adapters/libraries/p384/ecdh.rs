//! Diffie-Hellman in p384.

#[releases("<0.14")]
use p384::elliptic_curve::sec1::ToEncodedPoint;
#[releases(">=0.14")]
use p384::elliptic_curve::sec1::ToSec1Point;

use super::family::calls_of;
use crate::api::adapter;

#[releases("<0.13")]
calls_of!(p384, from_be_bytes, to_encoded_point);
#[releases(">=0.13, <0.14")]
calls_of!(p384, from_slice, to_encoded_point);
#[releases(">=0.14")]
calls_of!(p384, from_slice, to_sec1_point);

adapter! {
    "ecdh-p384" {
        "derive-public-key" => derive_public_key(secret_key),
        "agree" => agree(secret_key, public_key),
    }
}
