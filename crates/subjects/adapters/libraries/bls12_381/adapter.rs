//! The bls12_381 crate.

use bls12_381::hash_to_curve::{ExpandMsgXmd, HashToCurve};
use bls12_381::{G1Affine, G1Projective as G1, G2Affine, G2Prepared, G2Projective as G2, Gt, Scalar};

use super::family::*;
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "bls12-381" {
        "decode-g1" => decode::<G1>(point, form),
        "decode-g2" => decode::<G2>(point, form),
        "add-g1" => add::<G1>(left, right),
        "add-g2" => add::<G2>(left, right),
        "multiply-g1" => multiply::<G1>(scalar, point),
        "multiply-g2" => multiply::<G2>(scalar, point),
        "hash-to-g1" => hash::<G1>(message, dst),
        "hash-to-g2" => hash::<G2>(message, dst),
        "pairing-check" => pair(g1, g2),
        "pairing-check" via "one-by-one" => pair_one_by_one(g1, g2),
    }
    "bls-min-pk" {
        "derive-public-key" => derive_public_key::<G1>(secret_key),
        "sign" => sign::<G1>(secret_key, message, suite),
        "verify" => verify::<G1>(public_key, message, signature, suite),
        "aggregate" => aggregate::<G1>(signatures),
        "fast-aggregate-verify" => fast_aggregate_verify::<G1>(public_keys, message, signature, suite),
        "aggregate-verify" => aggregate_verify::<G1>(public_keys, messages, signature, suite),
        "check-shares" => check_shares::<G1>(public_keys, message, signatures, suite),
    }
    "bls-min-sig" {
        "derive-public-key" => derive_public_key::<G2>(secret_key),
        "sign" => sign::<G2>(secret_key, message, suite),
        "verify" => verify::<G2>(public_key, message, signature, suite),
        "aggregate" => aggregate::<G2>(signatures),
        "fast-aggregate-verify" => fast_aggregate_verify::<G2>(public_keys, message, signature, suite),
        "aggregate-verify" => aggregate_verify::<G2>(public_keys, messages, signature, suite),
        "check-shares" => check_shares::<G2>(public_keys, message, signatures, suite),
    }
}

macro_rules! group {
    ($group:ident, $affine:ident, $suites:ident) => {
        impl Group for $group {
            const SUITES: [&[u8]; 2] = $suites;

            fn from_compressed(bytes: &[u8]) -> Result<Self, Refusal> {
                Ok(Option::<$affine>::from($affine::from_compressed(sized(bytes)?)).ok_or("no point")?.into())
            }

            fn from_uncompressed(bytes: &[u8]) -> Result<Self, Refusal> {
                Ok(Option::<$affine>::from($affine::from_uncompressed(sized(bytes)?))
                    .ok_or("no point")?
                    .into())
            }

            fn encode(self) -> Vec<u8> {
                $affine::from(self).to_compressed().to_vec()
            }

            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn times(self, scalar: &[u8]) -> Result<Self, Refusal> {
                let mut bytes: [u8; 32] = sized(scalar)?;
                bytes.reverse();
                Ok(self * Option::<Scalar>::from(Scalar::from_bytes(&bytes)).ok_or("no scalar")?)
            }

            fn hash(message: &[u8], dst: &[u8]) -> Result<Self, Refusal> {
                Ok(<Self as HashToCurve<ExpandMsgXmd<sha256::Sha256>>>::hash_to_curve(framed(message), dst))
            }
        }
    };
}

group!(G1, G1Affine, G1_SUITES);
group!(G2, G2Affine, G2_SUITES);

impl Keys for G1 {
    type Signature = G2;

    fn base() -> Self {
        G1::generator()
    }

    fn pairs_to_one(pairs: &[(G1, G2)]) -> bool {
        let prepared: Vec<(G1Affine, G2Prepared)> =
            pairs.iter().map(|(p, q)| (p.into(), G2Affine::from(q).into())).collect();
        let terms: Vec<_> = prepared.iter().map(|(p, q)| (p, q)).collect();
        bls12_381::multi_miller_loop(&terms).final_exponentiation() == Gt::identity()
    }
}

impl Keys for G2 {
    type Signature = G1;

    fn base() -> Self {
        G2::generator()
    }

    fn pairs_to_one(pairs: &[(G2, G1)]) -> bool {
        G1::pairs_to_one(&pairs.iter().map(|&(q, p)| (p, q)).collect::<Vec<_>>())
    }
}

fn pair(g1: Vec<&[u8]>, g2: Vec<&[u8]>) -> Answer {
    Ok(vec![G1::pairs_to_one(&pairs(&g1, &g2)?).into()])
}

fn pair_one_by_one(g1: Vec<&[u8]>, g2: Vec<&[u8]>) -> Answer {
    let product: Gt =
        pairs::<G1, G2>(&g1, &g2)?.iter().map(|(p, q)| bls12_381::pairing(&p.into(), &q.into())).sum();
    Ok(vec![(product == Gt::identity()).into()])
}

#[releases("<0.9")]
fn framed(message: &[u8]) -> &[u8] {
    message
}

// From 0.9, a message to hash comes in parts.
#[releases(">=0.9")]
fn framed(message: &[u8]) -> [&[u8]; 1] {
    [message]
}
