//! Kyber-768 in pqc_kyber. It is only timed, as its answers are not those of ML-KEM.

use crate::api::{Answer, adapter};

adapter! {
    "ml-kem-768" {
        "decapsulate" => decapsulate(secret_key, ciphertext),
    }
}

fn decapsulate(secret_key: &[u8], ciphertext: &[u8]) -> Answer {
    Ok(pqc_kyber::decapsulate(ciphertext, secret_key)?.to_vec())
}
