//! Ed25519 in fastcrypto.

use fastcrypto::ed25519::{Ed25519KeyPair, Ed25519PublicKey, Ed25519Signature};
use fastcrypto::traits::{KeyPair, Signer, ToFromBytes, VerifyingKey};

use crate::api::{Answer, adapter};

adapter! {
    "ed25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "verify" => verify(public_key, message, signature),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(Ed25519KeyPair::from_bytes(secret_key)?.public().as_bytes().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    Ok(Ed25519KeyPair::from_bytes(secret_key)?.sign(message).as_bytes().to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    Ed25519PublicKey::from_bytes(public_key)?.verify(message, &Ed25519Signature::from_bytes(signature)?)?;
    Ok(Vec::new())
}
