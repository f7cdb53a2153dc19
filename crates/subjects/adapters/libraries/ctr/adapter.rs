//! RustCrypto's counter mode, over its AES.

use aes::{Aes128, Aes192, Aes256};
use ctr::{Ctr32BE, Ctr32LE, Ctr64BE, Ctr64LE, Ctr128BE, Ctr128LE};

use super::family::*;
use crate::api::{Refusal, adapter};

adapter! {
    "aes-ctr"(cipher) {
        "apply" => apply(key, nonce, position, data, counter),
        "apply" via "stream" => stream(key, nonce, position, data, counter, chunks),
        "apply" via "resume" => resume(key, nonce, position, data, counter, chunks),
        "apply" via "reseek" => reseek(key, nonce, position, data, counter, earlier),
        #[releases(">=0.9")]
        "apply" via "two-buffers" => apply_apart(key, nonce, position, data, counter),
    }
}

/// Each type is compiled apart, so only the usual counter comes with each size of key.
fn cipher(key: &[u8], nonce: &[u8], counter: usize) -> Made {
    match (key.len(), counter) {
        (24, 0) => boxed::<Ctr128BE<Aes192>>(key, nonce),
        (32, 0) => boxed::<Ctr128BE<Aes256>>(key, nonce),
        (24 | 32, _) => Err(Refusal::Unsupported),
        (_, 0) => boxed::<Ctr128BE<Aes128>>(key, nonce),
        (_, 1) => boxed::<Ctr64BE<Aes128>>(key, nonce),
        (_, 2) => boxed::<Ctr32BE<Aes128>>(key, nonce),
        (_, 3) => boxed::<Ctr128LE<Aes128>>(key, nonce),
        (_, 4) => boxed::<Ctr64LE<Aes128>>(key, nonce),
        _ => boxed::<Ctr32LE<Aes128>>(key, nonce),
    }
}
