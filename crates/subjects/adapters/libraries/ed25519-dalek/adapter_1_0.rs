//! ed25519-dalek with `Keypair`, whose halves are loaded independently.

use ed25519_dalek::{ExpandedSecretKey, Keypair, PublicKey, SecretKey, Signature, Signer, Verifier};

use crate::api::{Answer, adapter};

adapter! {
    "ed25519" {
        "derive-public-key" => derive_public_key(secret_key),
        "sign" => sign(secret_key, message),
        "sign" via "keypair" => sign_keypair(secret_key, message),
        "sign-with-public-key" => sign_with_public_key(secret_key, public_key, message),
        "verify" => verify(public_key, message, signature),
        "verify-batch" => verify_batch(public_keys, messages, signatures),
    }
    "ed25519" in "strict" {
        "verify" => strict_verify(public_key, message, signature),
    }
    "ed25519" in "hazmat" {
        "derive-public-key" => hazmat_derive_public_key(secret_key),
        "sign" => hazmat_sign(secret_key, message),
        "sign-with-public-key" => hazmat_sign_with_public_key(secret_key, public_key, message),
    }
    "ed25519" in "parsing" {
        "sign" => derive_public_key(secret_key),
        "verify" => parse(public_key, signature),
    }
}

fn derive_public_key(secret_key: &[u8]) -> Answer {
    let secret = SecretKey::from_bytes(secret_key)?;
    Ok(PublicKey::from(&secret).to_bytes().to_vec())
}

fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
    let secret = SecretKey::from_bytes(secret_key)?;
    let public = PublicKey::from(&secret);
    let keypair = Keypair { secret, public };
    Ok(keypair.sign(message).to_bytes().to_vec())
}

fn sign_keypair(secret_key: &[u8], message: &[u8]) -> Answer {
    let secret = SecretKey::from_bytes(secret_key)?;
    let public = PublicKey::from(&secret);
    let keypair = Keypair::from_bytes(&Keypair { secret, public }.to_bytes())?;
    Ok(keypair.sign(message).to_bytes().to_vec())
}

fn sign_with_public_key(secret_key: &[u8], public_key: &[u8], message: &[u8]) -> Answer {
    let halves: [[u8; 32]; 2] = [secret_key.try_into()?, public_key.try_into()?];
    let keypair = Keypair::from_bytes(halves.as_flattened())?;
    Ok(keypair.sign(message).to_bytes().to_vec())
}

fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = PublicKey::from_bytes(public_key)?;
    key.verify(message, &Signature::try_from(signature)?)?;
    Ok(Vec::new())
}

fn verify_batch(public_keys: Vec<&[u8]>, messages: Vec<&[u8]>, signatures: Vec<&[u8]>) -> Answer {
    let keys = public_keys.into_iter().map(PublicKey::from_bytes);
    let keys = keys.collect::<Result<Vec<_>, _>>()?;
    let signatures = signatures.into_iter().map(Signature::try_from);
    let signatures = signatures.collect::<Result<Vec<_>, _>>()?;
    ed25519_dalek::verify_batch(&messages, &signatures, &keys)?;
    Ok(Vec::new())
}

fn strict_verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
    let key = PublicKey::from_bytes(public_key)?;
    key.verify_strict(message, &Signature::try_from(signature)?)?;
    Ok(Vec::new())
}

fn hazmat_derive_public_key(secret_key: &[u8]) -> Answer {
    let expanded = ExpandedSecretKey::from(&SecretKey::from_bytes(secret_key)?);
    Ok(PublicKey::from(&expanded).to_bytes().to_vec())
}

fn hazmat_sign(secret_key: &[u8], message: &[u8]) -> Answer {
    let expanded = ExpandedSecretKey::from(&SecretKey::from_bytes(secret_key)?);
    let public = PublicKey::from(&expanded);
    Ok(expanded.sign(message, &public).to_bytes().to_vec())
}

fn hazmat_sign_with_public_key(secret_key: &[u8], public_key: &[u8], message: &[u8]) -> Answer {
    let expanded = ExpandedSecretKey::from(&SecretKey::from_bytes(secret_key)?);
    let public = PublicKey::from_bytes(public_key)?;
    Ok(expanded.sign(message, &public).to_bytes().to_vec())
}

fn parse(public_key: &[u8], signature: &[u8]) -> Answer {
    core::hint::black_box(PublicKey::from_bytes(public_key)?);
    core::hint::black_box(Signature::try_from(signature)?);
    Ok(Vec::new())
}
