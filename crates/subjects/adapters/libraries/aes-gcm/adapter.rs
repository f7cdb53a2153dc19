//! RustCrypto's AES-GCM.

use aes_gcm::AesGcm;
use aes_gcm::aead::consts::{U8, U12, U16};
use aes_gcm::aead::*;
use aes_gcm::aes::{Aes128, Aes192, Aes256};

use super::family::*;
use crate::api::{Refusal, adapter};

adapter! {
    "aes-gcm"(cipher) {
        "encrypt" => encrypt(key, nonce, aad, plaintext, tag_length),
        "encrypt" via "in-place" => encrypt_in_place(key, nonce, aad, plaintext, tag_length),
        "encrypt" via "detached" => encrypt_detached(key, nonce, aad, plaintext, tag_length),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag_length, tag),
        "decrypt" via "in-place" => decrypt_in_place(key, nonce, aad, ciphertext, tag_length, tag),
        "decrypt" via "detached" => decrypt_detached(key, nonce, aad, ciphertext, tag_length, tag),
    }
}

fn cipher(key: &[u8], nonce: &[u8], tag: TagLength) -> core::result::Result<Box<dyn Cipher>, Refusal> {
    Ok(match (key.len(), nonce.len(), tag.0) {
        (16, 8, 16) => Box::new(AesGcm::<Aes128, U8>::new_from_slice(key)?),
        (32, 16, 16) => Box::new(AesGcm::<Aes256, U16>::new_from_slice(key)?),
        #[releases(">=0.10.2")]
        (16, _, 12) => Box::new(AesGcm::<Aes128, U12, U12>::new_from_slice(key)?),
        (16, _, 16) => Box::new(AesGcm::<Aes128, U12>::new_from_slice(key)?),
        (24, _, 16) => Box::new(AesGcm::<Aes192, U12>::new_from_slice(key)?),
        (_, _, 16) => Box::new(AesGcm::<Aes256, U12>::new_from_slice(key)?),
        _ => return Err(Refusal::Unsupported),
    })
}
