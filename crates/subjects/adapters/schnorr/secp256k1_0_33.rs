//! Schnorr signatures in secp256k1, now that they need no context.

use secp256k1::schnorr::{self, Signature};
use secp256k1::{Keypair, XOnlyPublicKey};

use crate::api::{Answer, adapter, sized};

adapter! {
    "schnorr" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message, aux),
        "verify" => verify(public_key, message, signature),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    Ok(Keypair::from_secret_bytes(sized(secret_key)?)?.x_only_public_key().0.to_byte_array().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8], aux: &[u8]) -> Answer {
    let pair = Keypair::from_secret_bytes(sized(secret_key)?)?;
    Ok(schnorr::sign_with_aux_rand(message, &pair, sized(aux)?).to_byte_array().to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = XOnlyPublicKey::from_byte_array(sized(public_key)?)?;
    schnorr::verify(&Signature::from_byte_array(sized(signature)?), message, &key)?;
    Ok(Vec::new())
}
