//! Secret nonces that hold the signer's key, as in BIP 327.

use musig2::secp::{Point, Scalar};
use musig2::{SecNonce, SecNonceBuilder};

use crate::api::Refusal;

pub fn builder_for_secret_key<'a>(seed: [u8; 32], key: Scalar) -> SecNonceBuilder<'a> {
    SecNonceBuilder::from_seckey(seed, key)
}

pub fn builder_for_public_key<'a>(seed: [u8; 32], key: Point) -> SecNonceBuilder<'a> {
    SecNonceBuilder::from_pubkey(seed, key)
}

pub fn read_secret_nonce(bytes: &[u8]) -> Result<SecNonce, Refusal> {
    Ok(SecNonce::from_bytes(bytes)?)
}
