//! ed25519-compact. Its incremental signing is randomised, so only verification has a stream.

use ed25519_compact::{KeyPair, PublicKey, Seed, Signature};

#[releases(">=2")]
use crate::api::Chunks;
use crate::api::{Answer, adapter};

adapter! {
    "ed25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "sign" via "keypair" => sign_keypair(secret_key, message),
        "sign-with-public-key" => sign_with_public_key(secret_key, public_key, message),
        "verify" => verify(public_key, message, signature),
        #[releases(">=2")]
        "verify" via "stream" => verify_stream(public_key, message, signature, chunks),
    }
    "ed25519" in "parsing" {
        "sign" => derive_public_key(secret_key),
        "verify" => parse(public_key, signature),
    }
}

// From 2.6 it recommends `try_from_seed` for seeds that may be all zeros.
fn derive_public_key(secret_key: &[u8]) -> Answer {
    #[releases("<2.6")]
    let keypair = KeyPair::from_seed(Seed::from_slice(secret_key)?);
    #[releases(">=2.6")]
    let keypair = KeyPair::try_from_seed(Seed::from_slice(secret_key)?)?;
    Ok(keypair.pk.to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    #[releases("<2.6")]
    let keypair = KeyPair::from_seed(Seed::from_slice(secret_key)?);
    #[releases(">=2.6")]
    let keypair = KeyPair::try_from_seed(Seed::from_slice(secret_key)?)?;
    Ok(keypair.sk.sign(message, None).to_vec())
}

fn sign_keypair(secret_key: &[u8], message: &[u8]) -> Answer {
    #[releases("<2.6")]
    let derived = KeyPair::from_seed(Seed::from_slice(secret_key)?);
    #[releases(">=2.6")]
    let derived = KeyPair::try_from_seed(Seed::from_slice(secret_key)?)?;
    let keypair = KeyPair::from_slice(&derived[..])?;
    Ok(keypair.sk.sign(message, None).to_vec())
}

fn sign_with_public_key(secret_key: &[u8], public_key: &[u8], message: &[u8]) -> Answer {
    let halves: [[u8; 32]; 2] = [secret_key.try_into()?, public_key.try_into()?];
    let keypair = KeyPair::from_slice(halves.as_flattened())?;
    Ok(keypair.sk.sign(message, None).to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = PublicKey::from_slice(public_key)?;
    key.verify(message, &Signature::from_slice(signature)?)?;
    Ok(Vec::new())
}

#[releases(">=2")]
fn verify_stream(public_key: &[u8], message: &[u8], signature: &[u8], chunks: Chunks) -> Answer {
    let key = PublicKey::from_slice(public_key)?;
    let mut verifier = key.verify_incremental(&Signature::from_slice(signature)?)?;
    for piece in chunks.split(message) {
        verifier.absorb(piece);
    }
    verifier.verify()?;
    Ok(Vec::new())
}

fn parse(public_key: &[u8], signature: &[u8]) -> Answer {
    core::hint::black_box(PublicKey::from_slice(public_key)?);
    core::hint::black_box(Signature::from_slice(signature)?);
    Ok(Vec::new())
}
