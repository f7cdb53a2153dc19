//! X25519 in aws-lc-rs.

use aws_lc_rs::agreement::{self, PrivateKey, UnparsedPublicKey, X25519};
use aws_lc_rs::error::Unspecified;

use crate::api::{Answer, adapter};

adapter! {
    "x25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "agree" => agree(secret_key, public_key),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(PrivateKey::from_private_key(&X25519, secret_key)?.compute_public_key()?.as_ref().to_vec())
}

fn agree(secret_key: &[u8], public_key: &[u8]) -> Answer {
    let (key, peer) =
        (PrivateKey::from_private_key(&X25519, secret_key)?, UnparsedPublicKey::new(&X25519, public_key));
    Ok(agreement::agree(&key, &peer, Unspecified, |shared| Ok(shared.to_vec()))?)
}
