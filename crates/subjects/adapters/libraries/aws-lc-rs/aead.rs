//! AES-GCM, AES-GCM-SIV and ChaCha20-Poly1305 in aws-lc-rs.

use super::family::{calls_of, left_in};
use crate::api::adapter;

calls_of!(aws_lc_rs);

adapter! {
    "aes-gcm"(&[&aead::AES_128_GCM, &aead::AES_256_GCM])
    | "chacha20-poly1305"(&[&aead::CHACHA20_POLY1305]) {
        "encrypt" => encrypt(key, nonce, aad, plaintext),
        "encrypt" via "detached" => encrypt_detached(key, nonce, aad, plaintext),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag),
        "decrypt" via "in-place" => decrypt_in_place(key, nonce, aad, ciphertext, tag),
    }
    #[releases(">=1.3")]
    "aes-gcm-siv"(&[&aead::AES_128_GCM_SIV, &aead::AES_256_GCM_SIV]) {
        "encrypt" => encrypt(key, nonce, aad, plaintext),
        "encrypt" via "detached" => encrypt_detached(key, nonce, aad, plaintext),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag),
        "decrypt" via "in-place" => decrypt_in_place(key, nonce, aad, ciphertext, tag),
    }
}
