//! Ed25519 in ring.

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};

use crate::api::{Answer, adapter};

adapter! {
    "ed25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "sign" via "keypair" => sign_keypair(secret_key, message),
        "sign-with-public-key" => sign_with_public_key(secret_key, public_key, message),
        "verify" => verify(public_key, message, signature),
    }
    "ed25519" in "parsing" {
        "sign" => derive_public_key(secret_key),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    let keypair = Ed25519KeyPair::from_seed_unchecked(secret_key)?;
    Ok(keypair.public_key().as_ref().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    let keypair = Ed25519KeyPair::from_seed_unchecked(secret_key)?;
    Ok(keypair.sign(message).as_ref().to_vec())
}

fn sign_keypair(secret_key: &[u8], message: &[u8]) -> Answer {
    // ring never gives a seed back, so only the public half is exported.
    let keypair = Ed25519KeyPair::from_seed_unchecked(secret_key)?;
    sign_with_public_key(secret_key, keypair.public_key().as_ref(), message)
}

fn sign_with_public_key(secret_key: &[u8], public_key: &[u8], message: &[u8]) -> Answer {
    let keypair = Ed25519KeyPair::from_seed_and_public_key(secret_key, public_key)?;
    Ok(keypair.sign(message).as_ref().to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    UnparsedPublicKey::new(&ED25519, public_key).verify(message, signature)?;
    Ok(Vec::new())
}
