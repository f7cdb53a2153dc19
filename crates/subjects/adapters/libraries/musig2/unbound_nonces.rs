//! Secret nonces that hold only their two halves.

use musig2::secp::{Point, Scalar};
use musig2::{SecNonce, SecNonceBuilder};

use crate::api::{Refusal, sized};

pub fn builder_for_secret_key<'a>(seed: [u8; 32], key: Scalar) -> SecNonceBuilder<'a> {
    SecNonceBuilder::new(seed).with_seckey(key)
}

pub fn builder_for_public_key<'a>(seed: [u8; 32], key: Point) -> SecNonceBuilder<'a> {
    SecNonceBuilder::new(seed).with_pubkey(key)
}

/// The key that ends BIP 327's form has nowhere to go.
pub fn read_secret_nonce(bytes: &[u8]) -> Result<SecNonce, Refusal> {
    Ok(SecNonce::from_bytes(&sized::<&[u8; 97]>(bytes)?[..64])?)
}
