//! AES-GCM in libcrux, whose crate libcrux-aesgcm became libcrux-aes.

#[releases(">=0.0.9")]
use libcrux_aes as library;
#[releases("<0.0.9")]
use libcrux_aesgcm as library;
use library::aes_gcm_128::portable::PortableAesGcm128;
use library::aes_gcm_256::portable::PortableAesGcm256;
use library::{Aead, AesGcm128, AesGcm256};

use super::family::left_in;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "aes-gcm"(AesGcm128, AesGcm256) {
        "encrypt" => encrypt(key, nonce, aad, plaintext),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag),
        "decrypt" via "detached" => decrypt_detached(key, nonce, aad, ciphertext, tag),
    }
    "aes-gcm"(PortableAesGcm128, PortableAesGcm256) in "portable" {
        "encrypt" => encrypt(key, nonce, aad, plaintext),
        "decrypt" => decrypt(key, nonce, aad, ciphertext, tag),
        "decrypt" via "detached" => decrypt_detached(key, nonce, aad, ciphertext, tag),
    }
}

fn encrypt(small: impl Aead, large: impl Aead, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8]) -> Answer {
    match key.len() {
        16 => seal(small, key, nonce, aad, text),
        24 => Err(Refusal::Unsupported),
        _ => seal(large, key, nonce, aad, text),
    }
}

fn decrypt(
    small: impl Aead,
    large: impl Aead,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    tag: &[u8],
) -> Answer {
    match decrypt_detached(small, large, key, nonce, aad, text, tag) {
        Err(Refusal::Rejected { error, .. }) => Err(Refusal::Rejected { error, residue: Vec::new() }),
        answer => answer,
    }
}

fn decrypt_detached(
    small: impl Aead,
    large: impl Aead,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    tag: &[u8],
) -> Answer {
    match key.len() {
        16 => open(small, key, nonce, aad, text, tag),
        24 => Err(Refusal::Unsupported),
        _ => open(large, key, nonce, aad, text, tag),
    }
}

fn seal(cipher: impl Aead, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8]) -> Answer {
    let mut sealed = vec![0; text.len() + 16];
    let (ciphertext, tag) = sealed.split_at_mut(text.len());
    cipher.new_key(key)?.encrypt(
        ciphertext,
        cipher.new_tag_mut(tag)?,
        cipher.new_nonce(nonce)?,
        aad,
        text,
    )?;
    Ok(sealed)
}

fn open(cipher: impl Aead, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8], tag: &[u8]) -> Answer {
    let mut plaintext = vec![0; text.len()];
    let result = cipher.new_key(key)?.decrypt(
        &mut plaintext,
        cipher.new_nonce(nonce)?,
        aad,
        text,
        cipher.new_tag(tag)?,
    );
    left_in(plaintext, result)
}
