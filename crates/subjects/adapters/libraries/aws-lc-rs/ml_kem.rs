//! ML-KEM in aws-lc-rs, which takes no seed and no randomness from its caller.

use aws_lc_rs::kem::{Algorithm, DecapsulationKey, EncapsulationKey, ML_KEM_512, ML_KEM_768, ML_KEM_1024};

use crate::api::{Answer, adapter};

adapter! {
    "ml-kem-512"(&ML_KEM_512) | "ml-kem-768"(&ML_KEM_768) | "ml-kem-1024"(&ML_KEM_1024) {
        "decapsulate" => decapsulate(secret_key, ciphertext),
        "encapsulate-randomised" => encapsulate(public_key),
    }
}

fn encapsulate(algorithm: &'static Algorithm, public_key: &[u8]) -> Answer {
    let (ciphertext, shared) = EncapsulationKey::new(algorithm, public_key)?.encapsulate()?;
    Ok([ciphertext.as_ref(), shared.as_ref()].concat())
}

fn decapsulate(algorithm: &'static Algorithm, secret_key: &[u8], ciphertext: &[u8]) -> Answer {
    Ok(DecapsulationKey::new(algorithm, secret_key)?.decapsulate(ciphertext.into())?.as_ref().to_vec())
}
