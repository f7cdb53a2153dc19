//! tiny-keccak, whose caller says how long a digest is.

use tiny_keccak::{Hasher, Keccak, Sha3, Shake, Xof};

use crate::api::{Answer, Chunks, adapter};

adapter! {
    "sha3-224"(Sha3::v224, 28)
    | "sha3-256"(Sha3::v256, 32)
    | "sha3-384"(Sha3::v384, 48)
    | "sha3-512"(Sha3::v512, 64)
    | "keccak224"(Keccak::v224, 28)
    | "keccak256"(Keccak::v256, 32)
    | "keccak384"(Keccak::v384, 48)
    | "keccak512"(Keccak::v512, 64)
    | "shake128"(Shake::v128, 32)
    | "shake256"(Shake::v256, 64) {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
    }
    "shake128"(Shake::v128) | "shake256"(Shake::v256) {
        "squeeze" => squeeze(message, length),
        "squeeze" via "pieces" => squeeze_pieces(message, length, reads),
    }
}

fn hash<H: Hasher>(new: fn() -> H, size: usize, message: &[u8]) -> Answer {
    let mut state = new();
    state.update(message);
    finish(state, size)
}

fn hash_stream<H: Hasher>(new: fn() -> H, size: usize, message: &[u8], chunks: Chunks) -> Answer {
    finish(chunks.feed(new(), message, H::update), size)
}

fn hash_clone<H: Hasher + Clone>(new: fn() -> H, size: usize, message: &[u8], chunks: Chunks) -> Answer {
    finish(chunks.feed_clones(new(), message, H::update), size)
}

fn squeeze(new: fn() -> Shake, message: &[u8], length: usize) -> Answer {
    hash(new, length, message)
}

fn squeeze_pieces(new: fn() -> Shake, message: &[u8], length: usize, reads: Chunks) -> Answer {
    let mut state = new();
    state.update(message);
    Ok(reads.fill(length, |piece| state.squeeze(piece)))
}

fn finish(state: impl Hasher, size: usize) -> Answer {
    let mut output = vec![0; size];
    state.finalize(&mut output);
    Ok(output)
}
