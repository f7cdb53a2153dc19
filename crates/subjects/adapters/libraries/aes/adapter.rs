//! RustCrypto's AES. Counter mode has it encrypt many blocks at once, and CBC one at a time, and decrypt.

use aes::{Aes128, Aes192, Aes256};
use ctr::Ctr128BE;

use super::family::*;
use crate::api::{Refusal, adapter};

adapter! {
    "aes-ctr"(cipher) {
        "apply" => apply(key, nonce, position, data, counter),
        "apply" via "stream" => stream(key, nonce, position, data, counter, chunks),
        #[releases(">=0.8")]
        "apply" via "two-buffers" => apply_apart(key, nonce, position, data, counter),
    }
    #[releases(">=0.8")]
    "aes-cbc"(ENCRYPT) {
        "encrypt" => chain(key, iv, plaintext, padding),
        "encrypt" via "stream" => chain_stream(key, iv, plaintext, padding, chunks),
        "encrypt" via "slice" => chain_into(key, iv, plaintext, padding, capacity),
    }
    #[releases(">=0.8")]
    "aes-cbc"(DECRYPT) {
        "decrypt" => chain(key, iv, ciphertext, padding),
        "decrypt" via "stream" => chain_stream(key, iv, ciphertext, padding, chunks),
        "decrypt" via "slice" => chain_into(key, iv, ciphertext, padding, capacity),
    }
}

#[releases(">=0.8, <0.9")]
const ENCRYPT: Mode = mode!(Encryptor, encrypt_blocks_inout_mut, encrypt_padded_b2b_mut);
#[releases(">=0.8, <0.9")]
const DECRYPT: Mode = mode!(Decryptor, decrypt_blocks_inout_mut, decrypt_padded_b2b_mut);
#[releases(">=0.9")]
const ENCRYPT: Mode = mode!(Encryptor, encrypt_blocks_inout, encrypt_padded_b2b);
#[releases(">=0.9")]
const DECRYPT: Mode = mode!(Decryptor, decrypt_blocks_inout, decrypt_padded_b2b);

fn cipher(key: &[u8], nonce: &[u8], counter: usize) -> Made {
    match (key.len(), counter) {
        (16, 0) => boxed::<Ctr128BE<Aes128>>(key, nonce),
        (24, 0) => boxed::<Ctr128BE<Aes192>>(key, nonce),
        (_, 0) => boxed::<Ctr128BE<Aes256>>(key, nonce),
        _ => Err(Refusal::Unsupported),
    }
}
