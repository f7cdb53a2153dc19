//! Schnorr signatures in secp256k1, now that a pair is a `Keypair`.

use std::sync::LazyLock;

use secp256k1::schnorr::Signature;
use secp256k1::{All, Keypair, Message, PublicKey, Secp256k1, SecretKey, XOnlyPublicKey};

use crate::api::{Answer, adapter, sized};

adapter! {
    "schnorr" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message, aux),
        "verify" => verify(public_key, message, signature),
    }
}

static CONTEXT: LazyLock<Secp256k1<All>> = LazyLock::new(Secp256k1::new);

fn derive_public_key(secret_key: &[u8]) -> Answer {
    let key = PublicKey::from_secret_key(&CONTEXT, &SecretKey::from_slice(secret_key)?);
    Ok(XOnlyPublicKey::from(key).serialize().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8], aux: &[u8]) -> Answer {
    let pair = Keypair::from_seckey_slice(&CONTEXT, secret_key)?;
    Ok(CONTEXT.sign_schnorr_with_aux_rand(&Message::from_digest_slice(message)?, &pair, sized(aux)?)[..]
        .to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let (key, signature) = (XOnlyPublicKey::from_slice(public_key)?, Signature::from_slice(signature)?);
    CONTEXT.verify_schnorr(&signature, &Message::from_digest_slice(message)?, &key)?;
    Ok(Vec::new())
}
