//! AES in counter mode and in CBC mode, in aws-lc-rs.

use aws_lc_rs::cipher::*;

use super::family::counter_block_at;
#[releases(">=1.8.1")]
use crate::api::Chunks;
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "aes-ctr" {
        "apply" => apply(key, nonce, position, data),
        #[releases(">=1.8.1")]
        "apply" via "stream" => apply_stream(key, nonce, position, data, chunks),
    }
    "aes-cbc" {
        "encrypt" => encrypt(key, iv, plaintext, padding),
        #[releases(">=1.8.1")]
        "encrypt" via "stream" => encrypt_stream(key, iv, plaintext, chunks),
        "decrypt" => decrypt(key, iv, ciphertext, padding),
        #[releases(">=1.8.1")]
        "decrypt" via "stream" => decrypt_stream(key, iv, ciphertext, chunks),
    }
}

fn load(key: &[u8]) -> Result<UnboundCipherKey, Refusal> {
    let algorithm = match key.len() {
        16 => &AES_128,
        #[releases("<1.12")]
        24 => return Err(Refusal::Unsupported),
        #[releases(">=1.12")]
        24 => &AES_192,
        _ => &AES_256,
    };
    Ok(UnboundCipherKey::new(algorithm, key)?)
}

fn to_encrypt(iv: &[u8]) -> Result<EncryptionContext, Refusal> {
    Ok(EncryptionContext::Iv128(sized::<[u8; 16]>(iv)?.into()))
}

fn to_decrypt(iv: &[u8]) -> Result<DecryptionContext, Refusal> {
    Ok(DecryptionContext::Iv128(sized::<[u8; 16]>(iv)?.into()))
}

fn apply(key: &[u8], nonce: &[u8], position: &[u8], data: &[u8]) -> Answer {
    let (counter, skipped) = counter_block_at(nonce, position)?;
    let mut buffer = [&[0; 16][..skipped], data].concat();
    EncryptingKey::ctr(load(key)?)?.less_safe_encrypt(&mut buffer, to_encrypt(&counter)?)?;
    Ok(buffer.split_off(skipped))
}

fn encrypt(key: &[u8], iv: &[u8], text: &[u8], padding: usize) -> Answer {
    let (key, context, mut buffer) = (load(key)?, to_encrypt(iv)?, text.to_vec());
    match padding {
        0 => PaddedBlockEncryptingKey::cbc_pkcs7(key)?.less_safe_encrypt(&mut buffer, context)?,
        #[releases("<1.15")]
        _ => return Err(Refusal::Unsupported),
        #[releases(">=1.15")]
        _ => EncryptingKey::cbc(key)?.less_safe_encrypt(&mut buffer, context)?,
    };
    Ok(buffer)
}

fn decrypt(key: &[u8], iv: &[u8], text: &[u8], padding: usize) -> Answer {
    let (key, context, mut buffer) = (load(key)?, to_decrypt(iv)?, text.to_vec());
    let plaintext = match padding {
        0 => PaddedBlockDecryptingKey::cbc_pkcs7(key)?.decrypt(&mut buffer, context)?,
        #[releases("<1.15")]
        _ => return Err(Refusal::Unsupported),
        #[releases(">=1.15")]
        _ => DecryptingKey::cbc(key)?.decrypt(&mut buffer, context)?,
    };
    Ok(plaintext.to_vec())
}

#[releases(">=1.8.1")]
fn apply_stream(key: &[u8], nonce: &[u8], position: &[u8], data: &[u8], chunks: Chunks) -> Answer {
    let (counter, skipped) = counter_block_at(nonce, position)?;
    let state = StreamingEncryptingKey::less_safe_ctr(load(key)?, to_encrypt(&counter)?)?;
    Ok(feed(state, &[&[0; 16][..skipped], data].concat(), chunks)?.split_off(skipped))
}

#[releases(">=1.8.1")]
fn encrypt_stream(key: &[u8], iv: &[u8], text: &[u8], chunks: Chunks) -> Answer {
    feed(StreamingEncryptingKey::less_safe_cbc_pkcs7(load(key)?, to_encrypt(iv)?)?, text, chunks)
}

#[releases(">=1.8.1")]
fn feed(mut state: StreamingEncryptingKey, text: &[u8], chunks: Chunks) -> Answer {
    let (mut output, mut length) = (vec![0; text.len() + 32], 0);
    for piece in chunks.split(text) {
        length += state.update(piece, &mut output[length..])?.written().len();
    }
    length += state.finish(&mut output[length..])?.1.written().len();
    output.truncate(length);
    Ok(output)
}

#[releases(">=1.8.1")]
fn decrypt_stream(key: &[u8], iv: &[u8], text: &[u8], chunks: Chunks) -> Answer {
    let mut state = StreamingDecryptingKey::cbc_pkcs7(load(key)?, to_decrypt(iv)?)?;
    let (mut output, mut length) = (vec![0; text.len() + 32], 0);
    for piece in chunks.split(text) {
        length += state.update(piece, &mut output[length..])?.written().len();
    }
    length += state.finish(&mut output[length..])?.written().len();
    output.truncate(length);
    Ok(output)
}
