//! RSA in rsa. Its typed keys, and the methods that take a padding, have separate code for PSS and OAEP.

// 0.10 renames the keys, and its pre-releases have only the old names.
#![allow(deprecated)]

#[releases("<0.10")]
use rsa::BigUint;
#[releases(">=0.10")]
use rsa::BoxedUint;
use rsa::pkcs8::DecodePrivateKey;
use rsa::rand_core::CryptoRng;
#[releases("<0.10")]
use rsa::rand_core::{OsRng, RngCore};
use rsa::signature::{RandomizedSigner, SignatureEncoding, Signer, Verifier};
use rsa::traits::Decryptor;
use rsa::{Oaep, Pkcs1v15Encrypt, Pkcs1v15Sign, Pss, RsaPrivateKey, RsaPublicKey, oaep, pkcs1v15, pss};
use sha2::Digest;

use super::family::{Hash, MaskHash};
#[releases("<0.10")]
use crate::api::utf8;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "rsa" {
        "verify-pkcs1" => verify_pkcs1(modulus, exponent, message, signature, hash),
        "verify-pkcs1" via "prehash" => verify_pkcs1_prehash(modulus, exponent, message, signature, hash),
        "verify-pss" => verify_pss(modulus, exponent, message, signature, salt_length, hash),
        "verify-pss" via "prehash" => verify_pss_prehash(modulus, exponent, message, signature, salt_length, hash),
        "sign-pkcs1" => sign_pkcs1(secret_key, message, hash),
        "sign-pkcs1" via "prehash" => sign_pkcs1_prehash(secret_key, message, hash),
        "sign-pss" => sign_pss(secret_key, message, salt_length, hash),
        "sign-pss" via "prehash" => sign_pss_prehash(secret_key, message, salt_length, hash),
        "decrypt-pkcs1" => decrypt_pkcs1(secret_key, ciphertext),
        "decrypt-pkcs1" via "typed-key" => decrypt_pkcs1_typed(secret_key, ciphertext),
        "decrypt-oaep" => decrypt_oaep(secret_key, ciphertext, label, hash, mask_hash),
        "decrypt-oaep" via "typed-key" => decrypt_oaep_typed(secret_key, ciphertext, label, hash, mask_hash),
        "encrypt-pkcs1" => encrypt_pkcs1(modulus, exponent, message),
        "encrypt-oaep" => encrypt_oaep(modulus, exponent, message, label, hash, mask_hash),
        "load-secret-key" => load_secret_key(secret_key),
    }
}

/// Evaluates the code with `$name` as the type of the hash function. With a mask, that is the same function
/// or SHA-1, which is Java's default: every pair would be compiled apart.
macro_rules! with_hash {
    ($hash:expr => $name:ident, $mask:expr => $mask_name:ident, $code:expr) => {
        match $mask.beside($hash) {
            mask if mask == $hash => with_hash!($hash => $name, { type $mask_name = $name; $code }),
            Hash::Sha1 => with_hash!($hash => $name, { type $mask_name = sha1::Sha1; $code }),
            _ => return Err(Refusal::Unsupported),
        }
    };
    ($hash:expr => $name:ident, $code:expr) => {
        match $hash {
            Hash::Sha1 => { type $name = sha1::Sha1; $code }
            Hash::Sha224 => { type $name = sha2::Sha224; $code }
            Hash::Sha256 => { type $name = sha2::Sha256; $code }
            Hash::Sha384 => { type $name = sha2::Sha384; $code }
            Hash::Sha512 => { type $name = sha2::Sha512; $code }
            Hash::Sha512_224 => { type $name = sha2::Sha512_224; $code }
            Hash::Sha512_256 => { type $name = sha2::Sha512_256; $code }
            _ => return Err(Refusal::Unsupported),
        }
    };
}

// 0.10 moves the hash functions from the constructors to the types.
#[releases("<0.10")]
macro_rules! padding {
    (Pss<$hash:ty>, $salt_length:expr) => {
        Pss::new_with_salt::<$hash>($salt_length)
    };
    (Oaep<$hash:ty, $mask:ty>, $label:expr) => {
        Oaep::new_with_mgf_hash_and_label::<$hash, $mask, _>($label)
    };
}
#[releases(">=0.10")]
macro_rules! padding {
    (Pss<$hash:ty>, $salt_length:expr) => {
        Pss::<$hash>::new_with_salt($salt_length)
    };
    (Oaep<$hash:ty, $mask:ty>, $label:expr) => {
        Oaep::<$hash, $mask>::new_with_mgf_hash_and_label($label)
    };
}

fn verify_pkcs1(modulus: &[u8], exponent: &[u8], message: &[u8], signature: &[u8], hash: Hash) -> Answer {
    with_hash!(hash => H, {
        pkcs1v15::VerifyingKey::<H>::new(public(modulus, exponent)?).verify(message, &signature.try_into()?)?
    });
    Ok(Vec::new())
}

fn verify_pkcs1_prehash(
    modulus: &[u8],
    exponent: &[u8],
    message: &[u8],
    signature: &[u8],
    hash: Hash,
) -> Answer {
    let (padding, digest) = with_hash!(hash => H, (Pkcs1v15Sign::new::<H>(), H::digest(message).to_vec()));
    public(modulus, exponent)?.verify(padding, &digest, signature)?;
    Ok(Vec::new())
}

fn verify_pss(
    modulus: &[u8],
    exponent: &[u8],
    message: &[u8],
    signature: &[u8],
    salt_length: usize,
    hash: Hash,
) -> Answer {
    with_hash!(hash => H, {
        let key = pss::VerifyingKey::<H>::new_with_salt_len(public(modulus, exponent)?, salt_length);
        key.verify(message, &signature.try_into()?)?
    });
    Ok(Vec::new())
}

fn verify_pss_prehash(
    modulus: &[u8],
    exponent: &[u8],
    message: &[u8],
    signature: &[u8],
    salt_length: usize,
    hash: Hash,
) -> Answer {
    with_hash!(hash => H, {
        public(modulus, exponent)?.verify(padding!(Pss<H>, salt_length), &H::digest(message), signature)?
    });
    Ok(Vec::new())
}

fn sign_pkcs1(secret_key: &[u8], message: &[u8], hash: Hash) -> Answer {
    Ok(with_hash!(hash => H, pkcs1v15::SigningKey::<H>::new(secret(secret_key)?).try_sign(message)?.to_vec()))
}

fn sign_pkcs1_prehash(secret_key: &[u8], message: &[u8], hash: Hash) -> Answer {
    let (padding, digest) = with_hash!(hash => H, (Pkcs1v15Sign::new::<H>(), H::digest(message).to_vec()));
    Ok(secret(secret_key)?.sign(padding, &digest)?)
}

fn sign_pss(secret_key: &[u8], message: &[u8], salt_length: usize, hash: Hash) -> Answer {
    with_hash!(hash => H, {
        let key = pss::SigningKey::<H>::new_with_salt_len(secret(secret_key)?, salt_length);
        Ok(key.try_sign_with_rng(&mut entropy(), message)?.to_vec())
    })
}

fn sign_pss_prehash(secret_key: &[u8], message: &[u8], salt_length: usize, hash: Hash) -> Answer {
    with_hash!(hash => H, {
        let padding = padding!(Pss<H>, salt_length);
        Ok(secret(secret_key)?.sign_with_rng(&mut entropy(), padding, &H::digest(message))?)
    })
}

fn decrypt_pkcs1(secret_key: &[u8], ciphertext: &[u8]) -> Answer {
    Ok(secret(secret_key)?.decrypt(Pkcs1v15Encrypt, ciphertext)?)
}

fn decrypt_pkcs1_typed(secret_key: &[u8], ciphertext: &[u8]) -> Answer {
    Ok(pkcs1v15::DecryptingKey::new(secret(secret_key)?).decrypt(ciphertext)?)
}

fn decrypt_oaep(
    secret_key: &[u8],
    ciphertext: &[u8],
    label: &[u8],
    hash: Hash,
    mask_hash: MaskHash,
) -> Answer {
    #[releases("<0.10")]
    let label = utf8(label)?;
    with_hash!(hash => H, mask_hash => M, {
        Ok(secret(secret_key)?.decrypt(padding!(Oaep<H, M>, label), ciphertext)?)
    })
}

fn decrypt_oaep_typed(
    secret_key: &[u8],
    ciphertext: &[u8],
    label: &[u8],
    hash: Hash,
    mask_hash: MaskHash,
) -> Answer {
    #[releases("<0.10")]
    let label = utf8(label)?;
    with_hash!(hash => H, mask_hash => M, {
        Ok(oaep::DecryptingKey::<H, M>::new_with_label(secret(secret_key)?, label).decrypt(ciphertext)?)
    })
}

fn encrypt_pkcs1(modulus: &[u8], exponent: &[u8], message: &[u8]) -> Answer {
    Ok(public(modulus, exponent)?.encrypt(&mut entropy(), Pkcs1v15Encrypt, message)?)
}

fn encrypt_oaep(
    modulus: &[u8],
    exponent: &[u8],
    message: &[u8],
    label: &[u8],
    hash: Hash,
    mask_hash: MaskHash,
) -> Answer {
    #[releases("<0.10")]
    let label = utf8(label)?;
    with_hash!(hash => H, mask_hash => M, {
        Ok(public(modulus, exponent)?.encrypt(&mut entropy(), padding!(Oaep<H, M>, label), message)?)
    })
}

fn load_secret_key(secret_key: &[u8]) -> Answer {
    secret(secret_key)?;
    Ok(Vec::new())
}

fn secret(secret_key: &[u8]) -> Result<RsaPrivateKey, Refusal> {
    Ok(RsaPrivateKey::from_pkcs8_der(secret_key)?)
}

fn public(modulus: &[u8], exponent: &[u8]) -> Result<RsaPublicKey, Refusal> {
    #[releases("<0.10")]
    let integer = BigUint::from_bytes_be;
    #[releases(">=0.10")]
    let integer = BoxedUint::from_be_slice_vartime;
    Ok(RsaPublicKey::new(integer(modulus), integer(exponent))?)
}

#[releases("<0.10")]
fn entropy() -> impl CryptoRng + RngCore {
    OsRng
}

#[releases(">=0.10")]
fn entropy() -> impl CryptoRng {
    rsa::rand_core::UnwrapErr(getrandom::SysRng)
}
