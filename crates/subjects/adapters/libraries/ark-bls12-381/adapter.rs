//! ark-bls12-381.

use ark_bls12_381::{Bls12_381, Fr, g1, g2};
use ark_ec::hashing::HashToCurve;
use ark_ec::hashing::curve_maps::wb::WBMap;
use ark_ec::hashing::map_to_curve_hasher::MapToCurveBasedHasher;
use ark_ec::pairing::{Pairing, PairingOutput};
use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{CurveGroup, VariableBaseMSM};
use ark_ff::Zero;
use ark_ff::field_hashers::DefaultFieldHasher;
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize, Compress, Validate};

use super::family::*;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "bls12-381" {
        "decode-g1" => decode::<G1>(point, form),
        "decode-g2" => decode::<G2>(point, form),
        "add-g1" => add::<G1>(left, right),
        "add-g2" => add::<G2>(left, right),
        "multiply-g1" => multiply::<G1>(scalar, point),
        "multiply-g2" => multiply::<G2>(scalar, point),
        "multi-multiply-g1" => multi_multiply::<G1>(scalars, points),
        "multi-multiply-g2" => multi_multiply::<G2>(scalars, points),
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

type G1 = Projective<g1::Config>;
type G2 = Projective<g2::Config>;

macro_rules! group {
    ($config:ty, $suites:ident) => {
        impl Group for Projective<$config> {
            const SUITES: [&[u8]; 2] = $suites;

            fn from_compressed(bytes: &[u8]) -> Result<Self, Refusal> {
                Ok(read::<Affine<$config>>(bytes, Compress::Yes)?.into())
            }

            fn from_uncompressed(bytes: &[u8]) -> Result<Self, Refusal> {
                Ok(read::<Affine<$config>>(bytes, Compress::No)?.into())
            }

            fn encode(self) -> Vec<u8> {
                let mut bytes = Vec::new();
                self.into_affine().serialize_compressed(&mut bytes).expect("a vector has room");
                bytes
            }

            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn times(self, bytes: &[u8]) -> Result<Self, Refusal> {
                Ok(self * scalar(bytes)?)
            }

            fn sum_of_products(scalars: &[&[u8]], points: &[Self]) -> Result<Self, Refusal> {
                Ok(<Self as VariableBaseMSM>::msm(&Self::normalize_batch(points), &each(scalars, scalar)?)?)
            }

            fn hash(message: &[u8], dst: &[u8]) -> Result<Self, Refusal> {
                type Hasher = MapToCurveBasedHasher<
                    Projective<$config>,
                    DefaultFieldHasher<sha256::Sha256, 128>,
                    WBMap<$config>,
                >;
                Ok(Hasher::new(dst)?.hash(message)?.into())
            }
        }
    };
}

group!(g1::Config, G1_SUITES);
group!(g2::Config, G2_SUITES);

impl Keys for Projective<g1::Config> {
    type Signature = G2;

    fn base() -> Self {
        g1::Config::GENERATOR.into()
    }

    fn pairs_to_one(pairs: &[(G1, G2)]) -> bool {
        Bls12_381::multi_pairing(pairs.iter().map(|pair| pair.0), pairs.iter().map(|pair| pair.1)).is_zero()
    }
}

impl Keys for Projective<g2::Config> {
    type Signature = G1;

    fn base() -> Self {
        g2::Config::GENERATOR.into()
    }

    fn pairs_to_one(pairs: &[(G2, G1)]) -> bool {
        G1::pairs_to_one(&pairs.iter().map(|&(q, p)| (p, q)).collect::<Vec<_>>())
    }
}

/// It reads from a stream, so what follows a value is never put to it.
fn read<T: CanonicalDeserialize>(mut bytes: &[u8], compress: Compress) -> Result<T, Refusal> {
    let value = T::deserialize_with_mode(&mut bytes, compress, Validate::Yes)?;
    if bytes.is_empty() { Ok(value) } else { Err(Refusal::Unsupported) }
}

fn scalar(bytes: &[u8]) -> Result<Fr, Refusal> {
    read(&bytes.iter().rev().copied().collect::<Vec<u8>>(), Compress::Yes)
}

fn pair(g1: Vec<&[u8]>, g2: Vec<&[u8]>) -> Answer {
    Ok(vec![G1::pairs_to_one(&pairs(&g1, &g2)?).into()])
}

fn pair_one_by_one(g1: Vec<&[u8]>, g2: Vec<&[u8]>) -> Answer {
    let each_pairing = pairs::<G1, G2>(&g1, &g2)?.into_iter().map(|(p, q)| Bls12_381::pairing(p, q));
    Ok(vec![each_pairing.sum::<PairingOutput<Bls12_381>>().is_zero().into()])
}
