//! ECDSA in fastcrypto, which reads only signatures of fixed length.

use fastcrypto::secp256k1::Secp256k1KeyPair;
use fastcrypto::secp256r1::Secp256r1KeyPair;
use fastcrypto::traits::{KeyPair, ToFromBytes, VerifyingKey};

use crate::api::{Answer, adapter};

adapter! {
    "ecdsa-p256" {
        "derive-public-key" => derive_on_p256(secret_key),
        "sign" => sign::<Secp256r1KeyPair>(secret_key, message),
        "verify" => verify::<Secp256r1KeyPair>(public_key, message, signature),
    }
    "ecdsa-secp256k1" {
        "derive-public-key" => derive_on_secp256k1(secret_key),
        "sign" => sign::<Secp256k1KeyPair>(secret_key, message),
        "verify" => verify::<Secp256k1KeyPair>(public_key, message, signature),
    }
}

fn derive_on_p256(secret_key: &[u8]) -> Answer {
    Ok(Secp256r1KeyPair::from_bytes(secret_key)?.public().pubkey.to_encoded_point(false).as_bytes().to_vec())
}

fn derive_on_secp256k1(secret_key: &[u8]) -> Answer {
    Ok(Secp256k1KeyPair::from_bytes(secret_key)?.public().pubkey.serialize_uncompressed().to_vec())
}

fn sign<K: KeyPair + ToFromBytes>(secret_key: &[u8], message: &[u8]) -> Answer {
    Ok(K::from_bytes(secret_key)?.sign(message).as_bytes().to_vec())
}

fn verify<K: KeyPair>(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    K::PubKey::from_bytes(public_key)?.verify(message, &K::Sig::from_bytes(signature)?)?;
    Ok(Vec::new())
}
