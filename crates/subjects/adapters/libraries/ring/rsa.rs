//! RSA signatures in ring. It has no encryption.

use super::family::{Hash, calls_of};
use crate::api::adapter;

calls_of!(ring);

adapter! {
    "rsa" {
        "verify-pkcs1" => verify_pkcs1(modulus, exponent, message, signature, hash),
        "verify-pss" => verify_pss(modulus, exponent, message, signature, salt_length, hash),
        "sign-pkcs1" => sign_pkcs1(secret_key, message, hash),
        "sign-pss" => sign_pss(secret_key, message, salt_length, hash),
        "load-secret-key" => load_secret_key(secret_key),
    }
}

#[releases("<0.17")]
fn signature_length(pair: &RsaKeyPair) -> usize {
    pair.public_modulus_len()
}

#[releases(">=0.17")]
fn signature_length(pair: &RsaKeyPair) -> usize {
    pair.public().modulus_len()
}
