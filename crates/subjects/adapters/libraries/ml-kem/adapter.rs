//! ML-KEM in ml-kem, since 0.3.

// Expanded keys are deprecated, and still the only form that some peers store.
#![allow(deprecated)]

use ml_kem::{Decapsulate, ExpandedKeyEncoding, KeyExport, ml_kem_512, ml_kem_768, ml_kem_1024};

use super::family::KeyForm;
use crate::api::{Answer, adapter, sized};

adapter! {
    "ml-kem-512"(calls!(ml_kem_512)) | "ml-kem-768"(calls!(ml_kem_768)) | "ml-kem-1024"(calls!(ml_kem_1024)) {
        "generate-key" => generate_key(seed),
        "encapsulate" => encapsulate(public_key, randomness),
        "decapsulate" => decapsulate(secret_key, ciphertext, key_form),
    }
}

/// The trait of the parameter sets is private, so no function here can be generic over them.
struct Calls {
    generate_key: fn(&[u8]) -> Answer,
    encapsulate: fn(&[u8], &[u8]) -> Answer,
    decapsulate: fn(&[u8], &[u8], KeyForm) -> Answer,
}

macro_rules! calls {
    ($set:ident) => {
        Calls {
            generate_key: |seed| {
                let key = $set::DecapsulationKey::from_seed(sized(seed)?);
                Ok([&key.encapsulation_key().to_bytes()[..], &key.to_expanded_bytes()[..]].concat())
            },
            encapsulate: |public_key, randomness| {
                let (public_key, randomness) = (sized(public_key)?, sized(randomness)?);
                let key = $set::EncapsulationKey::new(&public_key)?;
                let (ciphertext, shared) = key.encapsulate_deterministic(&randomness);
                Ok([&ciphertext[..], &shared[..]].concat())
            },
            decapsulate: |secret_key, ciphertext, key_form| {
                let ciphertext = sized(ciphertext)?;
                let key = match key_form {
                    KeyForm::Expanded => $set::DecapsulationKey::from_expanded(&sized(secret_key)?)?,
                    KeyForm::Seed => $set::DecapsulationKey::from_seed(sized(secret_key)?),
                };
                Ok(key.decapsulate(&ciphertext).to_vec())
            },
        }
    };
}
use calls;

fn generate_key(calls: Calls, seed: &[u8]) -> Answer {
    (calls.generate_key)(seed)
}

fn encapsulate(calls: Calls, public_key: &[u8], randomness: &[u8]) -> Answer {
    (calls.encapsulate)(public_key, randomness)
}

fn decapsulate(calls: Calls, secret_key: &[u8], ciphertext: &[u8], key_form: KeyForm) -> Answer {
    (calls.decapsulate)(secret_key, ciphertext, key_form)
}
