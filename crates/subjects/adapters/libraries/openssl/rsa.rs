//! RSA in the system's OpenSSL. Whole messages go to a `Signer` or a `Verifier`, and all else to a `PkeyCtx`.

use openssl::bn::BigNum;
use openssl::hash::{self, MessageDigest};
use openssl::md::{Md, MdRef};
use openssl::pkey::{PKey, Public};
use openssl::pkey_ctx::PkeyCtx;
use openssl::rsa::{Padding, Rsa};
use openssl::sign::{RsaPssSaltlen, Signer, Verifier};

use super::family::{Hash, MaskHash};
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "rsa" {
        "verify-pkcs1" => verify_pkcs1(modulus, exponent, message, signature, hash),
        "verify-pkcs1" via "prehash" => verify_pkcs1_prehash(modulus, exponent, message, signature, hash),
        "verify-pss" => verify_pss(modulus, exponent, message, signature, salt_length, hash, mask_hash),
        "sign-pkcs1" => sign_pkcs1(secret_key, message, hash),
        "sign-pkcs1" via "prehash" => sign_pkcs1_prehash(secret_key, message, hash),
        "sign-pss" => sign_pss(secret_key, message, salt_length, hash, mask_hash),
        "decrypt-pkcs1" => decrypt_pkcs1(secret_key, ciphertext),
        "decrypt-oaep" => decrypt_oaep(secret_key, ciphertext, label, hash, mask_hash),
        "encrypt-pkcs1" => encrypt_pkcs1(modulus, exponent, message),
        "encrypt-oaep" => encrypt_oaep(modulus, exponent, message, label, hash, mask_hash),
        "load-secret-key" => load_secret_key(secret_key),
    }
}

fn verify_pkcs1(modulus: &[u8], exponent: &[u8], message: &[u8], signature: &[u8], hash: Hash) -> Answer {
    let key = load(modulus, exponent)?;
    decided(Verifier::new(digest(hash)?, &key)?.verify_oneshot(signature, message)?)
}

fn verify_pkcs1_prehash(
    modulus: &[u8],
    exponent: &[u8],
    message: &[u8],
    signature: &[u8],
    hash: Hash,
) -> Answer {
    let mut context = PkeyCtx::new(&*load(modulus, exponent)?)?;
    context.verify_init()?;
    context.set_signature_md(md(hash)?)?;
    decided(context.verify(&hash::hash(digest(hash)?, message)?, signature)?)
}

fn verify_pss(
    modulus: &[u8],
    exponent: &[u8],
    message: &[u8],
    signature: &[u8],
    salt_length: usize,
    hash: Hash,
    mask_hash: MaskHash,
) -> Answer {
    let key = load(modulus, exponent)?;
    let mut verifier = Verifier::new(digest(hash)?, &key)?;
    verifier.set_rsa_padding(Padding::PKCS1_PSS)?;
    verifier.set_rsa_pss_saltlen(RsaPssSaltlen::custom(salt_length as i32))?;
    verifier.set_rsa_mgf1_md(digest(mask_hash.beside(hash))?)?;
    decided(verifier.verify_oneshot(signature, message)?)
}

fn sign_pkcs1(secret_key: &[u8], message: &[u8], hash: Hash) -> Answer {
    let key = PKey::private_key_from_pkcs8(secret_key)?;
    Ok(Signer::new(digest(hash)?, &key)?.sign_oneshot_to_vec(message)?)
}

fn sign_pkcs1_prehash(secret_key: &[u8], message: &[u8], hash: Hash) -> Answer {
    let (mut context, mut signature) =
        (PkeyCtx::new(&*PKey::private_key_from_pkcs8(secret_key)?)?, Vec::new());
    context.sign_init()?;
    context.set_signature_md(md(hash)?)?;
    context.sign_to_vec(&hash::hash(digest(hash)?, message)?, &mut signature)?;
    Ok(signature)
}

fn sign_pss(
    secret_key: &[u8],
    message: &[u8],
    salt_length: usize,
    hash: Hash,
    mask_hash: MaskHash,
) -> Answer {
    let key = PKey::private_key_from_pkcs8(secret_key)?;
    let mut signer = Signer::new(digest(hash)?, &key)?;
    signer.set_rsa_padding(Padding::PKCS1_PSS)?;
    signer.set_rsa_pss_saltlen(RsaPssSaltlen::custom(salt_length as i32))?;
    signer.set_rsa_mgf1_md(digest(mask_hash.beside(hash))?)?;
    Ok(signer.sign_oneshot_to_vec(message)?)
}

fn decrypt_pkcs1(secret_key: &[u8], ciphertext: &[u8]) -> Answer {
    let (mut context, mut message) = (PkeyCtx::new(&*PKey::private_key_from_pkcs8(secret_key)?)?, Vec::new());
    context.decrypt_init()?;
    context.set_rsa_padding(Padding::PKCS1)?;
    context.decrypt_to_vec(ciphertext, &mut message)?;
    Ok(message)
}

fn decrypt_oaep(
    secret_key: &[u8],
    ciphertext: &[u8],
    label: &[u8],
    hash: Hash,
    mask_hash: MaskHash,
) -> Answer {
    let (mut context, mut message) = (PkeyCtx::new(&*PKey::private_key_from_pkcs8(secret_key)?)?, Vec::new());
    context.decrypt_init()?;
    set_oaep(&mut context, label, hash, mask_hash)?;
    context.decrypt_to_vec(ciphertext, &mut message)?;
    Ok(message)
}

fn encrypt_pkcs1(modulus: &[u8], exponent: &[u8], message: &[u8]) -> Answer {
    let (mut context, mut ciphertext) = (PkeyCtx::new(&*load(modulus, exponent)?)?, Vec::new());
    context.encrypt_init()?;
    context.set_rsa_padding(Padding::PKCS1)?;
    context.encrypt_to_vec(message, &mut ciphertext)?;
    Ok(ciphertext)
}

fn encrypt_oaep(
    modulus: &[u8],
    exponent: &[u8],
    message: &[u8],
    label: &[u8],
    hash: Hash,
    mask_hash: MaskHash,
) -> Answer {
    let (mut context, mut ciphertext) = (PkeyCtx::new(&*load(modulus, exponent)?)?, Vec::new());
    context.encrypt_init()?;
    set_oaep(&mut context, label, hash, mask_hash)?;
    context.encrypt_to_vec(message, &mut ciphertext)?;
    Ok(ciphertext)
}

fn load_secret_key(secret_key: &[u8]) -> Answer {
    PKey::private_key_from_pkcs8(secret_key)?;
    Ok(Vec::new())
}

fn load(modulus: &[u8], exponent: &[u8]) -> Result<PKey<Public>, Refusal> {
    Ok(PKey::from_rsa(Rsa::from_public_components(
        BigNum::from_slice(modulus)?,
        BigNum::from_slice(exponent)?,
    )?)?)
}

fn set_oaep<T>(
    context: &mut PkeyCtx<T>,
    label: &[u8],
    hash: Hash,
    mask_hash: MaskHash,
) -> Result<(), Refusal> {
    context.set_rsa_padding(Padding::PKCS1_OAEP)?;
    context.set_rsa_oaep_md(md(hash)?)?;
    context.set_rsa_mgf1_md(md(mask_hash.beside(hash))?)?;
    // No label is the default, and OpenSSL can't allocate an empty one.
    if !label.is_empty() {
        context.set_rsa_oaep_label(label)?;
    }
    Ok(())
}

fn digest(hash: Hash) -> Result<MessageDigest, Refusal> {
    let name = match hash {
        Hash::Sha1 => "sha1",
        Hash::Sha224 => "sha224",
        Hash::Sha256 => "sha256",
        Hash::Sha384 => "sha384",
        Hash::Sha512 => "sha512",
        Hash::Sha512_224 => "sha512-224",
        Hash::Sha512_256 => "sha512-256",
        Hash::Sha3_224 => "sha3-224",
        Hash::Sha3_256 => "sha3-256",
        Hash::Sha3_384 => "sha3-384",
        Hash::Sha3_512 => "sha3-512",
    };
    MessageDigest::from_name(name).ok_or(Refusal::Unsupported)
}

fn md(hash: Hash) -> Result<&'static MdRef, Refusal> {
    Md::from_nid(digest(hash)?.type_()).ok_or(Refusal::Unsupported)
}

fn decided(is_valid: bool) -> Answer {
    Ok(is_valid.then(Vec::new).ok_or("false")?)
}
