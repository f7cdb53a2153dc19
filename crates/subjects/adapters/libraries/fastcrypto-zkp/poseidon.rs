//! Poseidon in fastcrypto-zkp, whose bytes are little-endian.

use fastcrypto_zkp::bn254::poseidon::poseidon_bytes;

use crate::api::{Answer, adapter};

adapter! {
    "poseidon" {
        "hash" => hash(inputs, byte_order),
    }
}

fn hash(inputs: Vec<&[u8]>, byte_order: usize) -> Answer {
    let ordered = |bytes: &[u8]| -> Vec<u8> {
        if byte_order == 0 { bytes.iter().rev().copied().collect() } else { bytes.to_vec() }
    };
    Ok(ordered(&poseidon_bytes(&inputs.into_iter().map(ordered).collect::<Vec<_>>())?))
}
