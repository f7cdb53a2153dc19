//! Schnorr signatures in k256, on messages of any length.

use k256::schnorr::{Signature, SigningKey, VerifyingKey};

use crate::api::{Answer, adapter, sized};

adapter! {
    "schnorr" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message, aux),
        "verify" => verify(public_key, message, signature),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(SigningKey::from_bytes(secret_key)?.verifying_key().to_bytes().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8], aux: &[u8]) -> Answer {
    Ok(SigningKey::from_bytes(secret_key)?.sign_raw(message, sized(aux)?)?.to_bytes().to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    VerifyingKey::from_bytes(public_key)?.verify_raw(message, &Signature::try_from(signature)?)?;
    Ok(Vec::new())
}
