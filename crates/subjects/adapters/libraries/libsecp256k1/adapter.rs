//! ECDSA in libsecp256k1, the port to Rust.

#[releases(">=0.5")]
use libsecp256k1::{Message, PublicKey, RecoveryId, SecretKey, Signature};
// Its library was then called secp256k1.
#[releases("<0.5")]
use secp256k1 as libsecp256k1;
#[releases("<0.5")]
use secp256k1::{Message, PublicKey, RecoveryId, SecretKey, Signature};
use sha2::{Digest, Sha256};

use super::family::Format;
use crate::api::{Answer, adapter};

adapter! {
    "ecdsa-secp256k1" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "sign-prehash" => sign_prehash(secret_key, digest),
        "verify" => verify(public_key, message, signature, format),
        "verify-prehash" => verify_prehash(public_key, digest, signature, format),
        "recover" => recover(digest, signature, recovery_id),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(PublicKey::from_secret_key(&SecretKey::parse_slice(secret_key)?).serialize().to_vec())
}

fn sign_prehash(secret_key: &[u8], digest: &[u8]) -> Answer {
    let (signature, _) =
        libsecp256k1::sign(&Message::parse_slice(digest)?, &SecretKey::parse_slice(secret_key)?);
    Ok(signature.serialize().to_vec())
}

fn verify_prehash(public_key: &[u8], digest: &[u8], signature: &[u8], format: Format) -> Answer {
    let signature = match format {
        #[releases("<0.5")]
        Format::Fixed => Signature::parse_slice(signature)?,
        #[releases(">=0.5")]
        Format::Fixed => Signature::parse_standard_slice(signature)?,
        Format::Der => Signature::parse_der(signature)?,
    };
    let key = PublicKey::parse_slice(public_key, None)?;
    Ok(libsecp256k1::verify(&Message::parse_slice(digest)?, &signature, &key)
        .then(Vec::new)
        .ok_or("false")?)
}

fn recover(digest: &[u8], signature: &[u8], recovery_id: usize) -> Answer {
    #[releases("<0.5")]
    let signature = Signature::parse_slice(signature)?;
    #[releases(">=0.5")]
    let signature = Signature::parse_standard_slice(signature)?;
    let id = RecoveryId::parse(recovery_id as u8)?;
    Ok(libsecp256k1::recover(&Message::parse_slice(digest)?, &signature, &id)?.serialize().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    sign_prehash(secret_key, &Sha256::digest(message))
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8], format: Format) -> Answer {
    verify_prehash(public_key, &Sha256::digest(message), signature, format)
}
