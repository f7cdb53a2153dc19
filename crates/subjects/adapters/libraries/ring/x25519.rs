//! X25519 in ring. It only generates keys, so ours is given to it as entropy.

// That source of entropy is for tests, and nothing takes its place.
#![allow(deprecated)]

use ring::agreement::{EphemeralPrivateKey, UnparsedPublicKey, X25519, agree_ephemeral};
use ring::test::rand::FixedSliceRandom;

use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "x25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "agree" => agree(secret_key, public_key),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(load(secret_key)?.compute_public_key()?.as_ref().to_vec())
}

fn agree(secret_key: &[u8], public_key: &[u8]) -> Answer {
    let peer = UnparsedPublicKey::new(&X25519, public_key);
    let key = load(secret_key)?;
    #[releases("<0.17")]
    let shared = agree_ephemeral(key, &peer, ring::error::Unspecified, |shared| Ok(shared.to_vec()))?;
    #[releases(">=0.17")]
    let shared = agree_ephemeral(key, &peer, <[u8]>::to_vec)?;
    Ok(shared)
}

fn load(secret_key: &[u8]) -> Result<EphemeralPrivateKey, Refusal> {
    let bytes: &[u8; 32] = sized(secret_key)?;
    Ok(EphemeralPrivateKey::generate(&X25519, &FixedSliceRandom { bytes })?)
}
