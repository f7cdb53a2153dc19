//! ECDSA in the system's OpenSSL. DER goes to its EVP calls, and two integers to those on an `EcKey`.

use openssl::bn::{BigNum, BigNumContext};
use openssl::ec::{EcGroup, EcKey, EcPoint};
use openssl::ecdsa::EcdsaSig;
use openssl::hash::{MessageDigest, hash};
use openssl::nid::Nid;
use openssl::pkey::{PKey, Public};
use openssl::sign::Verifier;

use super::family::Format;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "ecdsa-p256"(Nid::X9_62_PRIME256V1) | "ecdsa-secp256k1"(Nid::SECP256K1) | "ecdsa-p384"(Nid::SECP384R1) {
        "sign-randomised" => sign_randomised(secret_key, message, public_key),
        "verify" => verify(public_key, message, signature, format),
        "verify-prehash" => verify_prehash(public_key, digest, signature),
    }
}

fn sign_randomised(curve: Nid, secret_key: &[u8], message: &[u8], public_key: &[u8]) -> Answer {
    let (public, secret) = (load(curve, public_key)?, BigNum::from_slice(secret_key)?);
    let key = EcKey::from_private_components(public.group(), &secret, public.public_key())?;
    let signature = EcdsaSig::sign(&hash(digest_of(curve), message)?, &key)?;
    let width = digest_of(curve).size() as i32;
    Ok([signature.r().to_vec_padded(width)?, signature.s().to_vec_padded(width)?].concat())
}

fn verify(curve: Nid, public_key: &[u8], message: &[u8], signature: &[u8], format: Format) -> Answer {
    if let Format::Fixed = format {
        return verify_prehash(curve, public_key, &hash(digest_of(curve), message)?, signature);
    }
    let key = PKey::from_ec_key(load(curve, public_key)?)?;
    let is_valid = Verifier::new(digest_of(curve), &key)?.verify_oneshot(signature, message)?;
    Ok(is_valid.then(Vec::new).ok_or("false")?)
}

fn verify_prehash(curve: Nid, public_key: &[u8], digest: &[u8], signature: &[u8]) -> Answer {
    let width = digest_of(curve).size();
    if signature.len() != 2 * width {
        return Err(Refusal::Unsupported);
    }
    let (r, s) = signature.split_at(width);
    let signature = EcdsaSig::from_private_components(BigNum::from_slice(r)?, BigNum::from_slice(s)?)?;
    Ok(signature.verify(digest, &*load(curve, public_key)?)?.then(Vec::new).ok_or("false")?)
}

/// Its digests are as wide as the curve.
fn digest_of(curve: Nid) -> MessageDigest {
    if curve == Nid::SECP384R1 { MessageDigest::sha384() } else { MessageDigest::sha256() }
}

/// As the example on `EcKey::from_public_key` has it, with the check.
fn load(curve: Nid, public_key: &[u8]) -> Result<EcKey<Public>, Refusal> {
    let group = EcGroup::from_curve_name(curve)?;
    let point = EcPoint::from_bytes(&group, public_key, &mut *BigNumContext::new()?)?;
    let key = EcKey::from_public_key(&group, &point)?;
    key.check_key()?;
    Ok(key)
}
