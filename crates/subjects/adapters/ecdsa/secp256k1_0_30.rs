//! ECDSA in secp256k1, now that a recovery id is an enum.

use std::sync::LazyLock;

use secp256k1::ecdsa::{RecoverableSignature, RecoveryId, Signature};
use secp256k1::{All, Message, PublicKey, Secp256k1, SecretKey};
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

static CONTEXT: LazyLock<Secp256k1<All>> = LazyLock::new(Secp256k1::new);

fn derive_public_key(secret_key: &[u8]) -> Answer {
    let key = SecretKey::from_slice(secret_key)?;
    Ok(PublicKey::from_secret_key(&CONTEXT, &key).serialize_uncompressed().to_vec())
}

fn sign_prehash(secret_key: &[u8], digest: &[u8]) -> Answer {
    let (key, message) = (SecretKey::from_slice(secret_key)?, Message::from_digest_slice(digest)?);
    Ok(CONTEXT.sign_ecdsa(&message, &key).serialize_compact().to_vec())
}

fn verify_prehash(public_key: &[u8], digest: &[u8], signature: &[u8], format: Format) -> Answer {
    let (key, message) = (PublicKey::from_slice(public_key)?, Message::from_digest_slice(digest)?);
    let signature = match format {
        Format::Fixed => Signature::from_compact(signature)?,
        Format::Der => Signature::from_der(signature)?,
    };
    CONTEXT.verify_ecdsa(&message, &signature, &key)?;
    Ok(Vec::new())
}

fn recover(digest: &[u8], signature: &[u8], recovery_id: usize) -> Answer {
    let (message, id) = (Message::from_digest_slice(digest)?, RecoveryId::try_from(recovery_id as i32)?);
    let signature = RecoverableSignature::from_compact(signature, id)?;
    Ok(CONTEXT.recover_ecdsa(&message, &signature)?.serialize_uncompressed().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    sign_prehash(secret_key, &Sha256::digest(message))
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8], format: Format) -> Answer {
    verify_prehash(public_key, &Sha256::digest(message), signature, format)
}
