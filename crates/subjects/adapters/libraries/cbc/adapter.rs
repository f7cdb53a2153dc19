//! RustCrypto's CBC mode, over its AES.

use super::family::*;
use crate::api::adapter;

adapter! {
    "aes-cbc"(ENCRYPT) {
        "encrypt" => chain(key, iv, plaintext, padding),
        "encrypt" via "stream" => chain_stream(key, iv, plaintext, padding, chunks),
        "encrypt" via "slice" => chain_into(key, iv, plaintext, padding, capacity),
    }
    "aes-cbc"(DECRYPT) {
        "decrypt" => chain(key, iv, ciphertext, padding),
        "decrypt" via "stream" => chain_stream(key, iv, ciphertext, padding, chunks),
        "decrypt" via "slice" => chain_into(key, iv, ciphertext, padding, capacity),
    }
}

#[releases("<0.2")]
const ENCRYPT: Mode = mode!(Encryptor, encrypt_blocks_inout_mut, encrypt_padded_b2b_mut);
#[releases("<0.2")]
const DECRYPT: Mode = mode!(Decryptor, decrypt_blocks_inout_mut, decrypt_padded_b2b_mut);
#[releases(">=0.2")]
const ENCRYPT: Mode = mode!(Encryptor, encrypt_blocks_inout, encrypt_padded_b2b);
#[releases(">=0.2")]
const DECRYPT: Mode = mode!(Decryptor, decrypt_blocks_inout, decrypt_padded_b2b);
