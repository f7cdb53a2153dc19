//! RustCrypto's ChaCha, in each of its variants.

use super::family::*;
use crate::api::{Refusal, adapter};

adapter! {
    "chacha20"(cipher) {
        "apply" => apply(key, nonce, position, data, rounds),
        "apply" via "stream" => stream(key, nonce, position, data, rounds, chunks),
        "apply" via "resume" => resume(key, nonce, position, data, rounds, chunks),
        "apply" via "reseek" => reseek(key, nonce, position, data, rounds, earlier),
        #[releases(">=0.9")]
        "apply" via "two-buffers" => apply_apart(key, nonce, position, data, rounds),
    }
}

fn cipher(key: &[u8], nonce: &[u8], rounds: usize) -> Made {
    match (nonce.len(), [20, 12, 8][rounds]) {
        (8, 20) => boxed::<chacha20::ChaCha20Legacy>(key, nonce),
        (24, 20) => boxed::<chacha20::XChaCha20>(key, nonce),
        #[releases(">=0.7.1")]
        (24, 12) => boxed::<chacha20::XChaCha12>(key, nonce),
        #[releases(">=0.7.1")]
        (24, 8) => boxed::<chacha20::XChaCha8>(key, nonce),
        (_, 20) => boxed::<chacha20::ChaCha20>(key, nonce),
        #[releases(">=0.3.4")]
        (12, 12) => boxed::<chacha20::ChaCha12>(key, nonce),
        #[releases(">=0.3.4")]
        (12, 8) => boxed::<chacha20::ChaCha8>(key, nonce),
        _ => Err(Refusal::Unsupported),
    }
}
