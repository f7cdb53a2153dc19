//! ed25519-zebra, which verifies by the rules of ZIP 215.

#[cfg(not(target_os = "none"))]
use ed25519_zebra::batch;
use ed25519_zebra::{Signature, SigningKey, VerificationKey, VerificationKeyBytes};
#[cfg(not(target_os = "none"))]
use rand::rngs::ThreadRng;

use crate::api::{Answer, adapter};

adapter! {
    "ed25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "sign" via "keypair" => sign_keypair(secret_key, message),
        "verify" => verify(public_key, message, signature),
        #[cfg(not(target_os = "none"))]
        "verify-batch" => verify_batch(public_keys, messages, signatures),
    }
    "ed25519" in "parsing" {
        "sign" => derive_public_key(secret_key),
        "verify" => parse(public_key, signature),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    let key = SigningKey::try_from(secret_key)?;
    Ok(<[u8; 32]>::from(VerificationKey::from(&key)).to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    let key = SigningKey::try_from(secret_key)?;
    Ok(<[u8; 64]>::from(key.sign(message)).to_vec())
}

fn sign_keypair(secret_key: &[u8], message: &[u8]) -> Answer {
    let exported = <[u8; 32]>::from(SigningKey::try_from(secret_key)?);
    let key = SigningKey::from(exported);
    Ok(<[u8; 64]>::from(key.sign(message)).to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = VerificationKey::try_from(public_key)?;
    key.verify(&Signature::try_from(signature)?, message)?;
    Ok(Vec::new())
}

#[cfg(not(target_os = "none"))]
fn verify_batch(public_keys: Vec<&[u8]>, messages: Vec<&[u8]>, signatures: Vec<&[u8]>) -> Answer {
    let mut verifier = batch::Verifier::new();
    for ((key, message), signature) in public_keys.into_iter().zip(messages).zip(signatures) {
        let key = VerificationKeyBytes::try_from(key)?;
        verifier.queue((key, Signature::try_from(signature)?, message));
    }
    verifier.verify(ThreadRng::default())?;
    Ok(Vec::new())
}

fn parse(public_key: &[u8], signature: &[u8]) -> Answer {
    core::hint::black_box(VerificationKey::try_from(public_key)?);
    core::hint::black_box(Signature::try_from(signature)?);
    Ok(Vec::new())
}
