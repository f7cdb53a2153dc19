//! Hashes and HMAC in the system's OpenSSL.

use openssl::hash::{Hasher, MessageDigest, hash_xof};
use openssl::pkey::PKey;
use openssl::sign::Signer;

use crate::api::{Answer, Chunks, Refusal, adapter};

adapter! {
    "md5"("MD5")
    | "sha1"("SHA1")
    | "sha224"("SHA224")
    | "sha256"("SHA256")
    | "sha384"("SHA384")
    | "sha512"("SHA512")
    | "sha512-224"("SHA512-224")
    | "sha512-256"("SHA512-256")
    | "sha3-224"("SHA3-224")
    | "sha3-256"("SHA3-256")
    | "sha3-384"("SHA3-384")
    | "sha3-512"("SHA3-512")
    | "blake2b"("BLAKE2b512")
    | "blake2s"("BLAKE2s256") {
        "digest" => hash(message),
        "digest" via "stream" => hash_stream(message, chunks),
        "digest" via "clone" => hash_clone(message, chunks),
        "digest" via "reuse" => hash_reuse(message, earlier),
    }
    "shake128"("SHAKE128", 32) | "shake256"("SHAKE256", 64) {
        "digest" => xof(message),
        "squeeze" => squeeze(message, length),
    }
    "hmac-md5"("MD5")
    | "hmac-sha1"("SHA1")
    | "hmac-sha224"("SHA224")
    | "hmac-sha256"("SHA256")
    | "hmac-sha384"("SHA384")
    | "hmac-sha512"("SHA512")
    | "hmac-sha512-224"("SHA512-224")
    | "hmac-sha512-256"("SHA512-256")
    | "hmac-sha3-224"("SHA3-224")
    | "hmac-sha3-256"("SHA3-256")
    | "hmac-sha3-384"("SHA3-384")
    | "hmac-sha3-512"("SHA3-512")
    | "hmac-blake2b"("BLAKE2b512")
    | "hmac-blake2s"("BLAKE2s256") {
        "mac" => mac(key, message),
        "mac" via "stream" => mac_stream(key, message, chunks),
    }
}

fn hash(name: &str, message: &[u8]) -> Answer {
    Ok(openssl::hash::hash(named(name)?, message)?.to_vec())
}

fn hash_stream(name: &str, message: &[u8], chunks: Chunks) -> Answer {
    Ok(chunks.feed(Hasher::new(named(name)?)?, message, update).finish()?.to_vec())
}

fn hash_clone(name: &str, message: &[u8], chunks: Chunks) -> Answer {
    Ok(chunks.feed_clones(Hasher::new(named(name)?)?, message, update).finish()?.to_vec())
}

fn hash_reuse(name: &str, message: &[u8], earlier: &[u8]) -> Answer {
    let mut state = Hasher::new(named(name)?)?;
    state.update(earlier)?;
    state.finish()?;
    state.update(message)?;
    Ok(state.finish()?.to_vec())
}

fn xof(name: &str, size: usize, message: &[u8]) -> Answer {
    squeeze(name, size, message, size)
}

fn squeeze(name: &str, _size: usize, message: &[u8], length: usize) -> Answer {
    let mut output = vec![0; length];
    hash_xof(named(name)?, message, &mut output)?;
    Ok(output)
}

fn mac(name: &str, key: &[u8], message: &[u8]) -> Answer {
    let key = PKey::hmac(key)?;
    Ok(Signer::new(named(name)?, &key)?.sign_oneshot_to_vec(message)?)
}

fn mac_stream(name: &str, key: &[u8], message: &[u8], chunks: Chunks) -> Answer {
    let key = PKey::hmac(key)?;
    let mut signer = Signer::new(named(name)?, &key)?;
    chunks.split(message).try_for_each(|piece| signer.update(piece))?;
    Ok(signer.sign_to_vec()?)
}

fn named(name: &str) -> Result<MessageDigest, Refusal> {
    MessageDigest::from_name(name).ok_or(Refusal::Unsupported)
}

fn update(state: &mut Hasher, piece: &[u8]) {
    state.update(piece).expect("a hash takes any bytes");
}
