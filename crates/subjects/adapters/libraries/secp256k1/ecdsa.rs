//! ECDSA in secp256k1, the bindings to the C library.

#[releases("<0.33")]
use std::sync::LazyLock;

#[releases(">=0.21")]
use secp256k1::ecdsa::{RecoverableSignature, RecoveryId, Signature};
#[releases("<0.33")]
use secp256k1::{All, Secp256k1};
use secp256k1::{Message, PublicKey, SecretKey};
#[releases("<0.21")]
use secp256k1::{Signature, recovery::RecoverableSignature, recovery::RecoveryId};
use sha2::{Digest, Sha256};

use super::family::Format;
#[releases(">=0.33")]
use crate::api::sized;
use crate::api::{Answer, Refusal, adapter};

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

#[releases("<0.33")]
static CONTEXT: LazyLock<Secp256k1<All>> = LazyLock::new(Secp256k1::new);

fn derive_public_key(secret_key: &[u8]) -> Answer {
    #[releases("<0.33")]
    let public = PublicKey::from_secret_key(&CONTEXT, &SecretKey::from_slice(secret_key)?);
    #[releases(">=0.33")]
    let public = PublicKey::from_secret_key(&SecretKey::from_secret_bytes(sized(secret_key)?)?);
    Ok(public.serialize_uncompressed().to_vec())
}

fn sign_prehash(secret_key: &[u8], digest: &[u8]) -> Answer {
    #[releases("<0.33")]
    let key = SecretKey::from_slice(secret_key)?;
    #[releases(">=0.33")]
    let key = SecretKey::from_secret_bytes(sized(secret_key)?)?;
    let message = message_of(digest)?;
    #[releases("<0.21")]
    let signature = CONTEXT.sign(&message, &key);
    #[releases(">=0.21, <0.31")]
    let signature = CONTEXT.sign_ecdsa(&message, &key);
    #[releases(">=0.31, <0.33")]
    let signature = CONTEXT.sign_ecdsa(message, &key);
    #[releases(">=0.33")]
    let signature = secp256k1::ecdsa::sign(message, &key);
    Ok(signature.serialize_compact().to_vec())
}

fn verify_prehash(public_key: &[u8], digest: &[u8], signature: &[u8], format: Format) -> Answer {
    let (key, message) = (PublicKey::from_slice(public_key)?, message_of(digest)?);
    let signature = match format {
        Format::Fixed => Signature::from_compact(signature)?,
        Format::Der => Signature::from_der(signature)?,
    };
    #[releases("<0.21")]
    CONTEXT.verify(&message, &signature, &key)?;
    #[releases(">=0.21, <0.31")]
    CONTEXT.verify_ecdsa(&message, &signature, &key)?;
    #[releases(">=0.31, <0.33")]
    CONTEXT.verify_ecdsa(message, &signature, &key)?;
    #[releases(">=0.33")]
    secp256k1::ecdsa::verify(&signature, message, &key)?;
    Ok(Vec::new())
}

fn recover(digest: &[u8], signature: &[u8], recovery_id: usize) -> Answer {
    let message = message_of(digest)?;
    #[releases("<0.30")]
    let id = RecoveryId::from_i32(recovery_id as i32)?;
    #[releases(">=0.30")]
    let id = RecoveryId::try_from(recovery_id as i32)?;
    let signature = RecoverableSignature::from_compact(signature, id)?;
    #[releases("<0.21")]
    let key = CONTEXT.recover(&message, &signature)?;
    #[releases(">=0.21, <0.31")]
    let key = CONTEXT.recover_ecdsa(&message, &signature)?;
    #[releases(">=0.31, <0.33")]
    let key = CONTEXT.recover_ecdsa(message, &signature)?;
    #[releases(">=0.33")]
    let key = signature.recover_ecdsa(message)?;
    Ok(key.serialize_uncompressed().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    sign_prehash(secret_key, &Sha256::digest(message))
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8], format: Format) -> Answer {
    verify_prehash(public_key, &Sha256::digest(message), signature, format)
}

fn message_of(digest: &[u8]) -> Result<Message, Refusal> {
    #[releases("<0.30")]
    let message = Message::from_slice(digest)?;
    #[releases(">=0.30, <0.33")]
    let message = Message::from_digest_slice(digest)?;
    #[releases(">=0.33")]
    let message = Message::from_digest(sized(digest)?);
    Ok(message)
}
