//! RustCrypto's ChaCha20-Poly1305 and XChaCha20-Poly1305.

use chacha20poly1305::aead::*;
use chacha20poly1305::{ChaCha20Poly1305, XChaCha20Poly1305};

use super::family::*;
use crate::api::{Refusal, adapter};

adapter! {
    "chacha20-poly1305"(cipher) | "xchacha20-poly1305"(extended) {
        "encrypt" => encrypt(key, nonce, aad, plaintext, tag_length),
        "encrypt" via "in-place" => encrypt_in_place(key, nonce, aad, plaintext, tag_length),
        "encrypt" via "detached" => encrypt_detached(key, nonce, aad, plaintext, tag_length),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag_length, tag),
        "decrypt" via "in-place" => decrypt_in_place(key, nonce, aad, ciphertext, tag_length, tag),
        "decrypt" via "detached" => decrypt_detached(key, nonce, aad, ciphertext, tag_length, tag),
    }
}

fn cipher(key: &[u8], _nonce: &[u8], tag: TagLength) -> core::result::Result<Box<dyn Cipher>, Refusal> {
    match tag.0 {
        16 => Ok(Box::new(ChaCha20Poly1305::new_from_slice(key)?)),
        _ => Err(Refusal::Unsupported),
    }
}

fn extended(key: &[u8], _nonce: &[u8], tag: TagLength) -> core::result::Result<Box<dyn Cipher>, Refusal> {
    match tag.0 {
        16 => Ok(Box::new(XChaCha20Poly1305::new_from_slice(key)?)),
        _ => Err(Refusal::Unsupported),
    }
}
