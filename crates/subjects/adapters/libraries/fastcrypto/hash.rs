//! Hashes in fastcrypto.

use fastcrypto::hash::{HashFunction, Keccak256, Sha3_256, Sha3_512, Sha256, Sha512};

use crate::api::{Answer, Chunks, adapter};

adapter! {
    "sha256"(Sha256::default)
    | "sha512"(Sha512::default)
    | "sha3-256"(Sha3_256::default)
    | "sha3-512"(Sha3_512::default)
    | "keccak256"(Keccak256::default) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
    }
}

fn hash<const SIZE: usize, H: HashFunction<SIZE>>(_new: fn() -> H, message: &[u8]) -> Answer {
    Ok(H::digest(message).to_vec())
}

fn hash_stream<const SIZE: usize, H: HashFunction<SIZE>>(
    new: fn() -> H,
    message: &[u8],
    chunks: Chunks,
) -> Answer {
    Ok(chunks.feed(new(), message, |state, piece| state.update(piece)).finalize().to_vec())
}
