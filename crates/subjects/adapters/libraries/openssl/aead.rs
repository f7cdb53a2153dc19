//! AES-GCM and ChaCha20-Poly1305 in the system's OpenSSL.

use openssl::symm::{Cipher, decrypt_aead, encrypt_aead};

use super::family::TagLength;
use crate::api::{Answer, adapter};

adapter! {
    "aes-gcm"(&[Cipher::aes_128_gcm(), Cipher::aes_192_gcm(), Cipher::aes_256_gcm()])
    | "chacha20-poly1305"(&[Cipher::chacha20_poly1305()]) {
        "encrypt" => encrypt(key, nonce, aad, plaintext, tag_length),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag_length, tag),
    }
}

fn encrypt(
    choice: &[Cipher],
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    length: TagLength,
) -> Answer {
    let mut tag = vec![0; length.0];
    Ok([encrypt_aead(fitting(choice, key), key, Some(nonce), aad, text, &mut tag)?, tag].concat())
}

/// The call has no place for the agreed length.
fn decrypt(
    choice: &[Cipher],
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    _: TagLength,
    tag: &[u8],
) -> Answer {
    Ok(decrypt_aead(fitting(choice, key), key, Some(nonce), aad, text, tag)?)
}

fn fitting(choice: &[Cipher], key: &[u8]) -> Cipher {
    *choice.iter().find(|cipher| cipher.key_len() == key.len()).unwrap_or(&choice[0])
}
