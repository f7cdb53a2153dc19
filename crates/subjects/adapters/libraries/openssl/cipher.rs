//! ChaCha20, AES-CTR and AES-CBC in the system's OpenSSL.

use openssl::symm::{Cipher, Crypter, Mode};

use super::family::{counter_block_at, offset};
use crate::api::{Answer, Chunks, Refusal, adapter};

adapter! {
    "chacha20"(chacha20) | "aes-ctr"(aes_ctr) {
        "apply" => apply(key, nonce, position, data),
        "apply" via "stream" => apply_stream(key, nonce, position, data, chunks),
    }
    "aes-cbc"(Mode::Encrypt) {
        "encrypt" => chain(key, iv, plaintext, padding),
        "encrypt" via "stream" => chain_stream(key, iv, plaintext, padding, chunks),
    }
    "aes-cbc"(Mode::Decrypt) {
        "decrypt" => chain(key, iv, ciphertext, padding),
        "decrypt" via "stream" => chain_stream(key, iv, ciphertext, padding, chunks),
    }
}

/// OpenSSL can't seek. Its caller puts the block's counter in the IV, and passes over the bytes before the data.
type Seek = fn(key: &[u8], nonce: &[u8], position: &[u8]) -> Result<Crypter, Refusal>;

fn chacha20(key: &[u8], nonce: &[u8], position: &[u8]) -> Result<Crypter, Refusal> {
    let position = offset(position)?;
    let counter = (position / 64).to_le_bytes();
    let iv = match nonce.len() {
        8 => [&counter, nonce].concat(),
        12 if position / 64 <= u32::MAX.into() => [&counter[..4], nonce].concat(),
        _ => return Err(Refusal::Unsupported),
    };
    skipping(Cipher::chacha20(), key, &iv, (position % 64) as usize)
}

fn aes_ctr(key: &[u8], nonce: &[u8], position: &[u8]) -> Result<Crypter, Refusal> {
    let (counter, skipped) = counter_block_at(nonce, position)?;
    let cipher = fitting([Cipher::aes_128_ctr(), Cipher::aes_192_ctr(), Cipher::aes_256_ctr()], key);
    skipping(cipher, key, &counter, skipped)
}

fn skipping(cipher: Cipher, key: &[u8], iv: &[u8], skipped: usize) -> Result<Crypter, Refusal> {
    let mut state = Crypter::new(cipher, Mode::Encrypt, key, Some(iv))?;
    state.update(&[0; 64][..skipped], &mut [0; 128])?;
    Ok(state)
}

fn apply(seek: Seek, key: &[u8], nonce: &[u8], position: &[u8], data: &[u8]) -> Answer {
    feed(seek(key, nonce, position)?, data.len(), [data])
}

fn apply_stream(
    seek: Seek,
    key: &[u8],
    nonce: &[u8],
    position: &[u8],
    data: &[u8],
    chunks: Chunks,
) -> Answer {
    feed(seek(key, nonce, position)?, data.len(), chunks.split(data))
}

fn cbc(mode: Mode, key: &[u8], iv: &[u8], padding: usize) -> Result<Crypter, Refusal> {
    let cipher = fitting([Cipher::aes_128_cbc(), Cipher::aes_192_cbc(), Cipher::aes_256_cbc()], key);
    let mut state = Crypter::new(cipher, mode, key, Some(iv))?;
    state.pad(padding == 0);
    Ok(state)
}

fn chain(mode: Mode, key: &[u8], iv: &[u8], text: &[u8], padding: usize) -> Answer {
    feed(cbc(mode, key, iv, padding)?, text.len(), [text])
}

fn chain_stream(mode: Mode, key: &[u8], iv: &[u8], text: &[u8], padding: usize, chunks: Chunks) -> Answer {
    feed(cbc(mode, key, iv, padding)?, text.len(), chunks.split(text))
}

fn feed<'a>(mut state: Crypter, total: usize, pieces: impl IntoIterator<Item = &'a [u8]>) -> Answer {
    let (mut output, mut length) = (vec![0; total + 32], 0);
    for piece in pieces {
        length += state.update(piece, &mut output[length..])?;
    }
    length += state.finalize(&mut output[length..])?;
    output.truncate(length);
    Ok(output)
}

fn fitting(choice: [Cipher; 3], key: &[u8]) -> Cipher {
    choice.into_iter().find(|cipher| cipher.key_len() == key.len()).unwrap_or(choice[0])
}
