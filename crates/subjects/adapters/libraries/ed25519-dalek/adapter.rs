//! ed25519-dalek with `SigningKey` and the `hazmat` module.

#[releases(">=2.2")]
use ed25519_dalek::Digest;
use ed25519_dalek::hazmat::{self, ExpandedSecretKey};
use ed25519_dalek::{SecretKey, Sha512, Signature, Signer, SigningKey, Verifier, VerifyingKey};

#[releases(">=2.2")]
use crate::api::Chunks;
use crate::api::{Answer, adapter};

adapter! {
    "ed25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "sign" via "keypair" => sign_keypair(secret_key, message),
        "sign-with-public-key" => sign_with_public_key(secret_key, public_key, message),
        "verify" => verify(public_key, message, signature),
        #[releases(">=2.2")]
        "verify" via "stream" => verify_stream(public_key, message, signature, chunks),
        "verify-batch" => verify_batch(public_keys, messages, signatures),
    }
    "ed25519" in "strict" {
        "verify" => strict_verify(public_key, message, signature),
    }
    "ed25519" in "hazmat" {
        "derive-public-key" => hazmat_derive_public_key(secret_key),
        "sign" => hazmat_sign(secret_key, message),
        #[releases(">=2.2")]
        "sign" via "stream" => hazmat_sign_stream(secret_key, message, chunks),
        "sign-with-public-key" => hazmat_sign_with_public_key(secret_key, public_key, message),
        "verify" => hazmat_verify(public_key, message, signature),
        #[releases(">=2.2")]
        "verify" via "stream" => verify_stream(public_key, message, signature, chunks),
    }
    "ed25519" in "parsing" {
        "sign" => derive_public_key(secret_key),
        "verify" => parse(public_key, signature),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    let key = SigningKey::try_from(secret_key)?;
    Ok(key.verifying_key().to_bytes().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    let key = SigningKey::try_from(secret_key)?;
    Ok(key.sign(message).to_bytes().to_vec())
}

fn sign_keypair(secret_key: &[u8], message: &[u8]) -> Answer {
    let exported = SigningKey::try_from(secret_key)?.to_keypair_bytes();
    let key = SigningKey::from_keypair_bytes(&exported)?;
    Ok(key.sign(message).to_bytes().to_vec())
}

fn sign_with_public_key(secret_key: &[u8], public_key: &[u8], message: &[u8]) -> Answer {
    let halves: [[u8; 32]; 2] = [secret_key.try_into()?, public_key.try_into()?];
    let key = SigningKey::from_keypair_bytes(halves.as_flattened().try_into()?)?;
    Ok(key.sign(message).to_bytes().to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = VerifyingKey::try_from(public_key)?;
    key.verify(message, &Signature::try_from(signature)?)?;
    Ok(Vec::new())
}

#[releases(">=2.2")]
fn verify_stream(public_key: &[u8], message: &[u8], signature: &[u8], chunks: Chunks) -> Answer {
    let key = VerifyingKey::try_from(public_key)?;
    let mut verifier = key.verify_stream(&Signature::try_from(signature)?)?;
    for piece in chunks.split(message) {
        verifier.update(piece);
    }
    verifier.finalize_and_verify()?;
    Ok(Vec::new())
}

fn verify_batch(public_keys: Vec<&[u8]>, messages: Vec<&[u8]>, signatures: Vec<&[u8]>) -> Answer {
    let keys = public_keys.into_iter().map(VerifyingKey::try_from);
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    let signatures = signatures.into_iter().map(Signature::try_from);
    let signatures = signatures.collect::<Result<Vec<_>, _>>()?;
    ed25519_dalek::verify_batch(&messages, &signatures, &keys)?;
    Ok(Vec::new())
}

fn strict_verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = VerifyingKey::try_from(public_key)?;
    key.verify_strict(message, &Signature::try_from(signature)?)?;
    Ok(Vec::new())
}

fn hazmat_derive_public_key(secret_key: &[u8]) -> Answer {
    let expanded = ExpandedSecretKey::from(&SecretKey::try_from(secret_key)?);
    Ok(VerifyingKey::from(&expanded).to_bytes().to_vec())
}

fn hazmat_sign(secret_key: &[u8], message: &[u8]) -> Answer {
    let expanded = ExpandedSecretKey::from(&SecretKey::try_from(secret_key)?);
    let public = VerifyingKey::from(&expanded);
    Ok(hazmat::raw_sign::<Sha512>(&expanded, message, &public).to_vec())
}

#[releases(">=2.2")]
fn hazmat_sign_stream(secret_key: &[u8], message: &[u8], chunks: Chunks) -> Answer {
    let expanded = ExpandedSecretKey::from(&SecretKey::try_from(secret_key)?);
    let public = VerifyingKey::from(&expanded);
    let feed = |hash: &mut Sha512| {
        for piece in chunks.split(message) {
            hash.update(piece);
        }
        Ok(())
    };
    Ok(hazmat::raw_sign_byupdate(&expanded, feed, &public)?.to_vec())
}

fn hazmat_sign_with_public_key(secret_key: &[u8], public_key: &[u8], message: &[u8]) -> Answer {
    let expanded = ExpandedSecretKey::from(&SecretKey::try_from(secret_key)?);
    let public = VerifyingKey::try_from(public_key)?;
    Ok(hazmat::raw_sign::<Sha512>(&expanded, message, &public).to_vec())
}

fn hazmat_verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = VerifyingKey::try_from(public_key)?;
    hazmat::raw_verify::<Sha512>(&key, message, &Signature::try_from(signature)?)?;
    Ok(Vec::new())
}

fn parse(public_key: &[u8], signature: &[u8]) -> Answer {
    core::hint::black_box(VerifyingKey::try_from(public_key)?);
    core::hint::black_box(Signature::try_from(signature)?);
    Ok(Vec::new())
}
