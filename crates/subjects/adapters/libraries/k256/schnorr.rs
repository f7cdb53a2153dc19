//! Schnorr signatures in k256. Before 0.13.4 a message has 32 bytes.

#[releases(">=0.12, <0.13.4")]
use k256::schnorr::signature::hazmat::PrehashVerifier;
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
    #[releases("<0.14")]
    let key = SigningKey::from_bytes(secret_key)?;
    #[releases(">=0.14")]
    let key = SigningKey::from_slice(secret_key)?;
    Ok(key.verifying_key().to_bytes().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8], aux: &[u8]) -> Answer {
    #[releases("<0.14")]
    let key = SigningKey::from_bytes(secret_key)?;
    #[releases(">=0.14")]
    let key = SigningKey::from_slice(secret_key)?;
    #[releases("<0.12")]
    let signature = *key.try_sign_prehashed(sized(message)?, sized(aux)?)?.as_bytes();
    #[releases(">=0.12, <0.13.4")]
    let signature = key.sign_prehash_with_aux_rand(sized(message)?, sized(aux)?)?.to_bytes();
    #[releases(">=0.13.4")]
    let signature = key.sign_raw(message, sized(aux)?)?.to_bytes();
    Ok(signature.to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    #[releases("<0.14")]
    let key = VerifyingKey::from_bytes(public_key)?;
    #[releases(">=0.14")]
    let key = VerifyingKey::from_slice(public_key)?;
    #[releases("<0.12")]
    key.verify_prehashed(sized(message)?, &Signature::try_from(signature)?)?;
    #[releases(">=0.12, <0.13.4")]
    key.verify_prehash(message, &Signature::try_from(signature)?)?;
    #[releases(">=0.13.4")]
    key.verify_raw(message, &Signature::try_from(signature)?)?;
    Ok(Vec::new())
}
