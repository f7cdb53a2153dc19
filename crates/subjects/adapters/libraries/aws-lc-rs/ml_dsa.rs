//! ML-DSA in aws-lc-rs. Its stable API takes no context, and no randomness from its caller.

use aws_lc_rs::encoding::AsRawBytes;
use aws_lc_rs::signature::{
    KeyPair, PqdsaKeyPair, PqdsaSigningAlgorithm, PqdsaVerificationAlgorithm, UnparsedPublicKey,
};
use aws_lc_rs::signature::{
    ML_DSA_44, ML_DSA_44_SIGNING, ML_DSA_65, ML_DSA_65_SIGNING, ML_DSA_87, ML_DSA_87_SIGNING,
};

use super::family::KeyForm;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "ml-dsa-44"(&ML_DSA_44_SIGNING) | "ml-dsa-65"(&ML_DSA_65_SIGNING) | "ml-dsa-87"(&ML_DSA_87_SIGNING) {
        "generate-key" => generate_key(seed),
        "sign-randomised" => sign(secret_key, message, context, key_form),
    }
    "ml-dsa-44"(&ML_DSA_44) | "ml-dsa-65"(&ML_DSA_65) | "ml-dsa-87"(&ML_DSA_87) {
        "verify" => verify(public_key, message, context, signature),
    }
}

fn generate_key(algorithm: &'static PqdsaSigningAlgorithm, seed: &[u8]) -> Answer {
    let keys = PqdsaKeyPair::from_seed(algorithm, seed)?;
    Ok([keys.public_key().as_ref(), keys.private_key().as_raw_bytes()?.as_ref()].concat())
}

fn sign(
    algorithm: &'static PqdsaSigningAlgorithm,
    secret_key: &[u8],
    message: &[u8],
    context: &[u8],
    key_form: KeyForm,
) -> Answer {
    if !context.is_empty() {
        return Err(Refusal::Unsupported);
    }
    let keys = match key_form {
        // This function takes 32 bytes for a seed, so it can't be told that they are an expanded key.
        KeyForm::Expanded if secret_key.len() == 32 => return Err(Refusal::Unsupported),
        KeyForm::Expanded => PqdsaKeyPair::from_raw_private_key(algorithm, secret_key)?,
        KeyForm::Seed => PqdsaKeyPair::from_seed(algorithm, secret_key)?,
    };
    let mut signature = vec![0; algorithm.signature_len()];
    let length = keys.sign(message, &mut signature)?;
    signature.truncate(length);
    Ok(signature)
}

fn verify(
    algorithm: &'static PqdsaVerificationAlgorithm,
    public_key: &[u8],
    message: &[u8],
    context: &[u8],
    signature: &[u8],
) -> Answer {
    if !context.is_empty() {
        return Err(Refusal::Unsupported);
    }
    UnparsedPublicKey::new(algorithm, public_key).verify(message, signature)?;
    Ok(Vec::new())
}
