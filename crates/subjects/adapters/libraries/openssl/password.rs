//! PBKDF2 and scrypt in the system's OpenSSL.

use openssl::hash::MessageDigest;
use openssl::pkcs5;

use crate::api::{Answer, Refusal, adapter};

adapter! {
    "pbkdf2-sha1"(MessageDigest::sha1())
    | "pbkdf2-sha224"(MessageDigest::sha224())
    | "pbkdf2-sha256"(MessageDigest::sha256())
    | "pbkdf2-sha384"(MessageDigest::sha384())
    | "pbkdf2-sha512"(MessageDigest::sha512()) {
        "derive" => pbkdf2(password, salt, iterations, length),
    }
    "scrypt" {
        "derive" => scrypt(password, salt, length, log_n, r, p),
    }
}

/// The caller must say how much memory scrypt may take.
const MOST_MEMORY: u64 = 1 << 31;

fn pbkdf2(hash: MessageDigest, password: &[u8], salt: &[u8], iterations: usize, length: usize) -> Answer {
    let mut key = vec![0xaa; length];
    pkcs5::pbkdf2_hmac(password, salt, iterations, hash, &mut key)?;
    Ok(key)
}

fn scrypt(password: &[u8], salt: &[u8], length: usize, log_n: usize, r: usize, p: usize) -> Answer {
    let n = 1u64.checked_shl(log_n as u32).ok_or(Refusal::Unsupported)?;
    let mut key = vec![0xaa; length];
    pkcs5::scrypt(password, salt, n, r as u64, p as u64, MOST_MEMORY, &mut key)?;
    Ok(key)
}
