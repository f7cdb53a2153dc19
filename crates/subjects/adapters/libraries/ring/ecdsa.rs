//! ECDSA in ring.

use ring::rand::SystemRandom;
use ring::signature::{
    self, EcdsaKeyPair, EcdsaSigningAlgorithm, EcdsaVerificationAlgorithm, UnparsedPublicKey,
};

use super::family::Format;
use crate::api::{Answer, adapter};

adapter! {
    "ecdsa-p256"(&signature::ECDSA_P256_SHA256_FIXED_SIGNING) {
        "sign-randomised" => sign_randomised(secret_key, message, public_key),
    }
    "ecdsa-p256"([&signature::ECDSA_P256_SHA256_FIXED, &signature::ECDSA_P256_SHA256_ASN1]) {
        "verify" => verify(public_key, message, signature, format),
    }
    "ecdsa-p384"(&signature::ECDSA_P384_SHA384_FIXED_SIGNING) {
        "sign-randomised" => sign_randomised(secret_key, message, public_key),
    }
    "ecdsa-p384"([&signature::ECDSA_P384_SHA384_FIXED, &signature::ECDSA_P384_SHA384_ASN1]) {
        "verify" => verify(public_key, message, signature, format),
    }
}

fn sign_randomised(
    algorithm: &'static EcdsaSigningAlgorithm,
    secret_key: &[u8],
    message: &[u8],
    public_key: &[u8],
) -> Answer {
    let entropy = SystemRandom::new();
    #[releases("<0.17")]
    let pair = EcdsaKeyPair::from_private_key_and_public_key(algorithm, secret_key, public_key)?;
    #[releases(">=0.17")]
    let pair = EcdsaKeyPair::from_private_key_and_public_key(algorithm, secret_key, public_key, &entropy)?;
    Ok(pair.sign(&entropy, message)?.as_ref().to_vec())
}

fn verify(
    by_format: [&'static EcdsaVerificationAlgorithm; 2],
    public_key: &[u8],
    message: &[u8],
    signature: &[u8],
    format: Format,
) -> Answer {
    UnparsedPublicKey::new(by_format[format as usize], public_key).verify(message, signature)?;
    Ok(Vec::new())
}
