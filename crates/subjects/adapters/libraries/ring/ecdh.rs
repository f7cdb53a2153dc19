//! Diffie-Hellman in ring. It only generates keys, so ours is given to it as entropy.

// That source of entropy is for tests, and nothing takes its place.
#![allow(deprecated)]

use ring::agreement::{
    Algorithm, ECDH_P256, ECDH_P384, EphemeralPrivateKey, UnparsedPublicKey, agree_ephemeral,
};
use ring::test::rand::FixedSliceRandom;

use crate::api::{Answer, Refusal, adapter};

adapter! {
    "ecdh-p256"(&ECDH_P256, 32) | "ecdh-p384"(&ECDH_P384, 48) {
        "derive-public-key" => derive_public_key(secret_key),
        "agree" => agree(secret_key, public_key),
    }
}

fn derive_public_key(curve: &'static Algorithm, width: usize, secret_key: &[u8]) -> Answer {
    Ok(load(curve, width, secret_key)?.compute_public_key()?.as_ref().to_vec())
}

fn agree(curve: &'static Algorithm, width: usize, secret_key: &[u8], public_key: &[u8]) -> Answer {
    let peer = UnparsedPublicKey::new(curve, public_key);
    let key = load(curve, width, secret_key)?;
    #[releases("<0.17")]
    let shared = agree_ephemeral(key, &peer, ring::error::Unspecified, |shared| Ok(shared.to_vec()))?;
    #[releases(">=0.17")]
    let shared = agree_ephemeral(key, &peer, <[u8]>::to_vec)?;
    Ok(shared)
}

fn load(curve: &'static Algorithm, width: usize, secret_key: &[u8]) -> Result<EphemeralPrivateKey, Refusal> {
    if secret_key.len() != width {
        return Err(Refusal::Unsupported);
    }
    Ok(EphemeralPrivateKey::generate(curve, &FixedSliceRandom { bytes: secret_key })?)
}
