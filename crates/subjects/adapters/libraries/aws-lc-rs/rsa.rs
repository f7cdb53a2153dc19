//! RSA in aws-lc-rs.

use aws_lc_rs::rsa::{
    self, OaepAlgorithm, OaepPrivateDecryptingKey, OaepPublicEncryptingKey, Pkcs1PrivateDecryptingKey,
    Pkcs1PublicEncryptingKey, PrivateDecryptingKey, PublicEncryptingKey,
};

use super::family::{Hash, calls_of};
use crate::api::adapter;

calls_of!(aws_lc_rs);

adapter! {
    "rsa" {
        "verify-pkcs1" => verify_pkcs1(modulus, exponent, message, signature, hash),
        "verify-pss" => verify_pss(modulus, exponent, message, signature, salt_length, hash),
        "sign-pkcs1" => sign_pkcs1(secret_key, message, hash),
        "sign-pss" => sign_pss(secret_key, message, salt_length, hash),
        "decrypt-pkcs1" => decrypt_pkcs1(secret_key, ciphertext),
        "decrypt-oaep" => decrypt_oaep(secret_key, ciphertext, label, hash),
        "encrypt-pkcs1" => encrypt_pkcs1(modulus, exponent, message),
        "encrypt-oaep" => encrypt_oaep(modulus, exponent, message, label, hash),
        "load-secret-key" => load_secret_key(secret_key),
    }
}

fn decrypt_pkcs1(secret_key: &[u8], ciphertext: &[u8]) -> Answer {
    let key = Pkcs1PrivateDecryptingKey::new(PrivateDecryptingKey::from_pkcs8(secret_key)?)?;
    Ok(key.decrypt(ciphertext, &mut vec![0; key.min_output_size()])?.to_vec())
}

fn decrypt_oaep(secret_key: &[u8], ciphertext: &[u8], label: &[u8], hash: Hash) -> Answer {
    let algorithm = oaep(hash)?;
    let key = OaepPrivateDecryptingKey::new(PrivateDecryptingKey::from_pkcs8(secret_key)?)?;
    Ok(key.decrypt(algorithm, ciphertext, &mut vec![0; key.min_output_size()], Some(label))?.to_vec())
}

fn encrypt_pkcs1(modulus: &[u8], exponent: &[u8], message: &[u8]) -> Answer {
    let key = Pkcs1PublicEncryptingKey::new(load(modulus, exponent)?)?;
    Ok(key.encrypt(message, &mut vec![0; key.ciphertext_size()])?.to_vec())
}

fn encrypt_oaep(modulus: &[u8], exponent: &[u8], message: &[u8], label: &[u8], hash: Hash) -> Answer {
    let algorithm = oaep(hash)?;
    let key = OaepPublicEncryptingKey::new(load(modulus, exponent)?)?;
    Ok(key.encrypt(algorithm, message, &mut vec![0; key.ciphertext_size()], Some(label))?.to_vec())
}

fn load(modulus: &[u8], exponent: &[u8]) -> Result<PublicEncryptingKey, Refusal> {
    Ok(RsaPublicKeyComponents { n: modulus, e: exponent }.try_into()?)
}

fn oaep(hash: Hash) -> Result<&'static OaepAlgorithm, Refusal> {
    match hash {
        Hash::Sha1 => Ok(&rsa::OAEP_SHA1_MGF1SHA1),
        Hash::Sha256 => Ok(&rsa::OAEP_SHA256_MGF1SHA256),
        Hash::Sha384 => Ok(&rsa::OAEP_SHA384_MGF1SHA384),
        Hash::Sha512 => Ok(&rsa::OAEP_SHA512_MGF1SHA512),
        _ => Err(Refusal::Unsupported),
    }
}

fn signature_length(pair: &RsaKeyPair) -> usize {
    pair.public_modulus_len()
}
