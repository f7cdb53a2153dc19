//! Ed25519 batch verification. Scaling the whole equation changes nothing, so one random scalar can be one.

use curve25519_dalek::constants::ED25519_BASEPOINT_POINT;
use curve25519_dalek::edwards::{CompressedEdwardsY, EdwardsPoint};
use curve25519_dalek::scalar::Scalar;
use curve25519_dalek::traits::{IsIdentity, VartimeMultiscalarMul};
use sha2::{Digest, Sha512};

use crate::api::{Answer, adapter, sized};

adapter! {
    "ed25519"(0) { "verify-batch" => verify(public_keys, messages, signatures) }
    "ed25519"(1) in "one-fewer" { "verify-batch" => verify(public_keys, messages, signatures) }
}

/// The first `unscaled` signatures get no random scalar, so their R is added and not multiplied.
fn verify(unscaled: usize, keys: Vec<&[u8]>, messages: Vec<&[u8]>, signatures: Vec<&[u8]>) -> Answer {
    let (mut scalars, mut points) = (vec![Scalar::ZERO], vec![ED25519_BASEPOINT_POINT]);
    let mut plain = EdwardsPoint::default();
    for (at, ((key, message), signature)) in keys.into_iter().zip(messages).zip(signatures).enumerate() {
        let (r, s) = sized::<&[u8; 64]>(signature)?.split_at(32);
        let s = Option::<Scalar>::from(Scalar::from_canonical_bytes(sized(s)?)).ok_or("S is out of range")?;
        let challenge =
            Scalar::from_hash(Sha512::new().chain_update(r).chain_update(key).chain_update(message));
        let r = CompressedEdwardsY(sized(r)?).decompress().ok_or("R is no point")?;
        let factor = if at < unscaled { Scalar::ONE } else { Scalar::from(rand::random::<u128>()) };
        if at < unscaled {
            plain += r;
        } else {
            scalars.push(factor);
            points.push(r);
        }
        scalars[0] -= factor * s;
        scalars.push(factor * challenge);
        points.push(CompressedEdwardsY(sized(key)?).decompress().ok_or("the key is no point")?);
    }
    let sum = EdwardsPoint::vartime_multiscalar_mul(scalars, points) + plain;
    Ok(sum.mul_by_cofactor().is_identity().then(Vec::new).ok_or("the equation doesn't hold")?)
}
