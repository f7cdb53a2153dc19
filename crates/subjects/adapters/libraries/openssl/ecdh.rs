//! Diffie-Hellman in the system's OpenSSL.

use openssl::bn::{BigNum, BigNumContext};
use openssl::derive::Deriver;
use openssl::ec::{EcGroup, EcKey, EcPoint, PointConversionForm};
use openssl::nid::Nid;
use openssl::pkey::{PKey, Private};

use crate::api::{Answer, Refusal, adapter};

adapter! {
    "ecdh-p256"(Nid::X9_62_PRIME256V1) | "ecdh-p384"(Nid::SECP384R1) | "ecdh-secp256k1"(Nid::SECP256K1) {
        "derive-public-key" => derive_public_key(secret_key),
        "agree" => agree(secret_key, public_key),
    }
}

fn derive_public_key(curve: Nid, secret_key: &[u8]) -> Answer {
    let (key, mut context) = (load(curve, secret_key)?, BigNumContext::new()?);
    Ok(key.public_key().to_bytes(key.group(), PointConversionForm::UNCOMPRESSED, &mut context)?)
}

fn agree(curve: Nid, secret_key: &[u8], public_key: &[u8]) -> Answer {
    let key = load(curve, secret_key)?;
    let point = EcPoint::from_bytes(key.group(), public_key, &mut *BigNumContext::new()?)?;
    let peer = PKey::from_ec_key(EcKey::from_public_key(key.group(), &point)?)?;
    let key = PKey::from_ec_key(key)?;
    let mut deriver = Deriver::new(&key)?;
    deriver.set_peer(&peer)?;
    Ok(deriver.derive_to_vec()?)
}

/// OpenSSL takes the secret as an integer, so it can't be shown that one has too many bytes.
fn load(curve: Nid, secret_key: &[u8]) -> Result<EcKey<Private>, Refusal> {
    let (group, secret) = (EcGroup::from_curve_name(curve)?, BigNum::from_slice(secret_key)?);
    if 8 * secret_key.len() > group.degree() as usize {
        return Err(Refusal::Unsupported);
    }
    let mut point = EcPoint::new(&group)?;
    #[releases("<0.10.79")]
    point.mul_generator(&group, &secret, &*BigNumContext::new()?)?;
    #[releases(">=0.10.79")]
    point.mul_generator2(&group, &secret, &mut *BigNumContext::new()?)?;
    let key = EcKey::from_private_components(&group, &secret, &point)?;
    key.check_key()?;
    Ok(key)
}
