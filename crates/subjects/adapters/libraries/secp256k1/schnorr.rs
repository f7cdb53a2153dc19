//! Schnorr signatures in secp256k1. Before 0.30 a message has 32 bytes.

#[releases("<0.33")]
use std::sync::LazyLock;

#[releases("<0.28")]
use secp256k1::KeyPair as Keypair;
#[releases(">=0.28")]
use secp256k1::Keypair;
use secp256k1::XOnlyPublicKey;
use secp256k1::schnorr::Signature;
#[releases("<0.33")]
use secp256k1::{All, PublicKey, Secp256k1, SecretKey};

use crate::api::{Answer, adapter, sized};

adapter! {
    "schnorr" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message, aux),
        "verify" => verify(public_key, message, signature),
    }
}

#[releases(">=0.33")]
fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(Keypair::from_secret_bytes(sized(secret_key)?)?.x_only_public_key().0.to_byte_array().to_vec())
}

#[releases(">=0.33")]
fn sign(secret_key: &[u8], message: &[u8], aux: &[u8]) -> Answer {
    let pair = Keypair::from_secret_bytes(sized(secret_key)?)?;
    Ok(secp256k1::schnorr::sign_with_aux_rand(message, &pair, sized(aux)?).to_byte_array().to_vec())
}

#[releases(">=0.33")]
fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = XOnlyPublicKey::from_byte_array(sized(public_key)?)?;
    secp256k1::schnorr::verify(&Signature::from_byte_array(sized(signature)?), message, &key)?;
    Ok(Vec::new())
}

#[releases("<0.33")]
static CONTEXT: LazyLock<Secp256k1<All>> = LazyLock::new(Secp256k1::new);

#[releases("<0.33")]
fn derive_public_key(secret_key: &[u8]) -> Answer {
    let key = PublicKey::from_secret_key(&CONTEXT, &SecretKey::from_slice(secret_key)?);
    Ok(XOnlyPublicKey::from(key).serialize().to_vec())
}

#[releases("<0.33")]
fn sign(secret_key: &[u8], message: &[u8], aux: &[u8]) -> Answer {
    let pair = Keypair::from_seckey_slice(&CONTEXT, secret_key)?;
    #[releases("<0.28")]
    let message = &secp256k1::Message::from_slice(message)?;
    #[releases(">=0.28, <0.30")]
    let message = &secp256k1::Message::from_digest_slice(message)?;
    Ok(CONTEXT.sign_schnorr_with_aux_rand(message, &pair, sized(aux)?)[..].to_vec())
}

#[releases("<0.33")]
fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let (key, signature) = (XOnlyPublicKey::from_slice(public_key)?, Signature::from_slice(signature)?);
    #[releases("<0.28")]
    let message = &secp256k1::Message::from_slice(message)?;
    #[releases(">=0.28, <0.30")]
    let message = &secp256k1::Message::from_digest_slice(message)?;
    CONTEXT.verify_schnorr(&signature, message, &key)?;
    Ok(Vec::new())
}
