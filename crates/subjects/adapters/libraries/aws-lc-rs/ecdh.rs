//! Diffie-Hellman in aws-lc-rs.

use aws_lc_rs::agreement::{self, Algorithm, ECDH_P256, ECDH_P384, PrivateKey, UnparsedPublicKey};
use aws_lc_rs::error::Unspecified;

use crate::api::{Answer, adapter};

adapter! {
    "ecdh-p256"(&ECDH_P256) | "ecdh-p384"(&ECDH_P384) {
        "derive-public-key" => derive_public_key(secret_key),
        "agree" => agree(secret_key, public_key),
    }
}

fn derive_public_key(curve: &'static Algorithm, secret_key: &[u8]) -> Answer {
    Ok(PrivateKey::from_private_key(curve, secret_key)?.compute_public_key()?.as_ref().to_vec())
}

fn agree(curve: &'static Algorithm, secret_key: &[u8], public_key: &[u8]) -> Answer {
    let (key, peer) =
        (PrivateKey::from_private_key(curve, secret_key)?, UnparsedPublicKey::new(curve, public_key));
    Ok(agreement::agree(&key, &peer, Unspecified, |shared| Ok(shared.to_vec()))?)
}
