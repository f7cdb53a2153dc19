//! ark-bn254.

use ark_bn254::{Bn254, Fq, Fq2, Fr, G1Affine, G1Projective, G2Affine};
use ark_ec::pairing::{Pairing, PairingOutput};
use ark_ec::short_weierstrass::{Affine, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, PrimeField, Zero};
use ark_serialize::{CanonicalDeserialize, Valid};

use super::family::*;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "bn254" {
        "add" => add::<Arkworks>(input),
        "multiply" => multiply::<Arkworks>(input),
        "pairing-check" => pair::<Arkworks>(input),
        "pairing-check" via "one-by-one" => pair_one_by_one::<Arkworks>(input),
        "three-party-exchange" => exchange::<Arkworks>(secret_a, secret_b, secret_c),
    }
}

struct Arkworks;

impl Library for Arkworks {
    type G1 = G1Affine;
    type G2 = G2Affine;
    type Gt = PairingOutput<Bn254>;

    fn g1(bytes: &[u8; 64]) -> Result<G1Affine, Refusal> {
        point(read::<Fq>(&bytes[..32])?, read(&bytes[32..])?)
    }

    fn g2(bytes: &[u8; 128]) -> Result<G2Affine, Refusal> {
        point(read::<Fq2>(&bytes[..64])?, read(&bytes[64..])?)
    }

    fn sum(left: G1Affine, right: G1Affine) -> Answer {
        Ok(encode(left + right))
    }

    fn product(point: G1Affine, bytes: &[u8; 32]) -> Answer {
        Ok(encode(point.into_group() * Fr::from_be_bytes_mod_order(bytes)))
    }

    fn pairs_to_one(pairs: &[(G1Affine, G2Affine)], one_by_one: bool) -> bool {
        match one_by_one {
            true => pairs.iter().map(|(p, q)| Bn254::pairing(p, q)).sum(),
            false => Bn254::multi_pairing(pairs.iter().map(|pair| pair.0), pairs.iter().map(|pair| pair.1)),
        }
        .is_zero()
    }

    fn public_key(secret: &[u8; 32]) -> (G1Affine, G2Affine) {
        let secret = Fr::from_be_bytes_mod_order(secret);
        ((G1Affine::generator() * secret).into(), (G2Affine::generator() * secret).into())
    }

    fn shared_key(left: G1Affine, right: G2Affine, secret: &[u8; 32]) -> Self::Gt {
        Bn254::pairing(left, right) * Fr::from_be_bytes_mod_order(secret)
    }

    fn one() -> Self::Gt {
        PairingOutput::zero()
    }
}

fn read<F: CanonicalDeserialize>(bytes: &[u8]) -> Result<F, Refusal> {
    Ok(F::deserialize_uncompressed(&*bytes.iter().rev().copied().collect::<Vec<u8>>())?)
}

fn point<C: SWCurveConfig>(x: C::BaseField, y: C::BaseField) -> Result<Affine<C>, Refusal> {
    let point = if x.is_zero() && y.is_zero() { Affine::identity() } else { Affine::new_unchecked(x, y) };
    Ok(point.check().map(|()| point)?)
}

fn encode(point: G1Projective) -> Vec<u8> {
    let point = point.into_affine();
    point
        .xy()
        .map_or(vec![0; 64], |(x, y)| [x.into_bigint().to_bytes_be(), y.into_bigint().to_bytes_be()].concat())
}
