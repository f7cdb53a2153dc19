//! RustCrypto's AES-GCM-SIV.

use aes_gcm_siv::aead::*;
use aes_gcm_siv::{Aes128GcmSiv, Aes256GcmSiv};

use super::family::*;
use crate::api::{Refusal, adapter};

adapter! {
    "aes-gcm-siv"(cipher) {
        "encrypt" => encrypt(key, nonce, aad, plaintext, tag_length),
        "encrypt" via "in-place" => encrypt_in_place(key, nonce, aad, plaintext, tag_length),
        "encrypt" via "detached" => encrypt_detached(key, nonce, aad, plaintext, tag_length),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag_length, tag),
        "decrypt" via "in-place" => decrypt_in_place(key, nonce, aad, ciphertext, tag_length, tag),
        "decrypt" via "detached" => decrypt_detached(key, nonce, aad, ciphertext, tag_length, tag),
    }
}

fn cipher(key: &[u8], _nonce: &[u8], tag: TagLength) -> core::result::Result<Box<dyn Cipher>, Refusal> {
    match (key.len(), tag.0) {
        (16, 16) => Ok(Box::new(Aes128GcmSiv::new_from_slice(key)?)),
        (_, 16) => Ok(Box::new(Aes256GcmSiv::new_from_slice(key)?)),
        _ => Err(Refusal::Unsupported),
    }
}
