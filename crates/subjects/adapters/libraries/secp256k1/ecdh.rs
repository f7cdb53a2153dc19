//! Diffie-Hellman in secp256k1. Its `SharedSecret` is a hash of the point, so this asks for the point itself.

use secp256k1::ecdh::shared_secret_point;
use secp256k1::{PublicKey, SecretKey};

#[releases(">=0.33")]
use crate::api::sized;
use crate::api::{Answer, adapter};

adapter! {
    "ecdh-secp256k1" {
        "agree" => agree(secret_key, public_key),
    }
}

fn agree(secret_key: &[u8], public_key: &[u8]) -> Answer {
    #[releases("<0.33")]
    let key = SecretKey::from_slice(secret_key)?;
    #[releases(">=0.33")]
    let key = SecretKey::from_secret_bytes(sized(secret_key)?)?;
    let x_and_y = shared_secret_point(&PublicKey::from_slice(public_key)?, &key);
    Ok(x_and_y[..32].to_vec())
}
