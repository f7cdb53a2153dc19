//! halo2curves, which calls this curve bn256.

use halo2curves::CurveAffine;
use halo2curves::bn256::{Bn256, Fq, Fq2, Fr, G1, G1Affine, G2, G2Affine, Gt};
use halo2curves::group::cofactor::CofactorGroup;
use halo2curves::pairing::{Engine, MillerLoopResult, MultiMillerLoop};

use super::family::*;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "bn254" {
        "add" => add::<Halo2>(input),
        "multiply" => multiply::<Halo2>(input),
        "pairing-check" => pair::<Halo2>(input),
        "pairing-check" via "one-by-one" => pair_one_by_one::<Halo2>(input),
        "three-party-exchange" => exchange::<Halo2>(secret_a, secret_b, secret_c),
    }
}

struct Halo2;

impl Library for Halo2 {
    type G1 = G1Affine;
    type G2 = G2Affine;
    type Gt = Gt;

    fn g1(bytes: &[u8; 64]) -> Result<G1Affine, Refusal> {
        some(G1Affine::from_xy(element(bytes, 0)?, element(bytes, 1)?))
    }

    fn g2(bytes: &[u8; 128]) -> Result<G2Affine, Refusal> {
        let (x, y) = (
            Fq2::new(element(bytes, 1)?, element(bytes, 0)?),
            Fq2::new(element(bytes, 3)?, element(bytes, 2)?),
        );
        let point: G2Affine = some(G2Affine::from_xy(x, y))?;
        Ok(bool::from(G2::from(point).is_torsion_free()).then_some(point).ok_or("outside the subgroup")?)
    }

    fn sum(left: G1Affine, right: G1Affine) -> Answer {
        Ok(encode(left + right))
    }

    fn product(point: G1Affine, bytes: &[u8; 32]) -> Answer {
        Ok(encode(point * scalar(bytes)))
    }

    fn pairs_to_one(pairs: &[(G1Affine, G2Affine)], one_by_one: bool) -> bool {
        if one_by_one {
            return pairs.iter().map(|(p, q)| Bn256::pairing(p, q)).sum::<Gt>() == Gt::identity();
        }
        let prepared: Vec<<Bn256 as MultiMillerLoop>::G2Prepared> =
            pairs.iter().map(|pair| pair.1.into()).collect();
        let terms: Vec<_> = pairs.iter().map(|pair| &pair.0).zip(&prepared).collect();
        Bn256::multi_miller_loop(&terms).final_exponentiation() == Gt::identity()
    }

    fn public_key(secret: &[u8; 32]) -> (G1Affine, G2Affine) {
        ((G1::generator() * scalar(secret)).into(), (G2::generator() * scalar(secret)).into())
    }

    fn shared_key(left: G1Affine, right: G2Affine, secret: &[u8; 32]) -> Gt {
        Bn256::pairing(&left, &right) * scalar(secret)
    }

    fn one() -> Gt {
        Gt::identity()
    }
}

fn some<T>(value: impl Into<Option<T>>) -> Result<T, Refusal> {
    Ok(value.into().ok_or("invalid")?)
}

fn element(bytes: &[u8], at: usize) -> Result<Fq, Refusal> {
    some(Fq::from_bytes(&core::array::from_fn(|byte| bytes[32 * at + 31 - byte])))
}

fn scalar(bytes: &[u8; 32]) -> Fr {
    halo2curves::ff::FromUniformBytes::<64>::from_uniform_bytes(&core::array::from_fn(|at| {
        if at < 32 { bytes[31 - at] } else { 0 }
    }))
}

fn encode(point: G1) -> Vec<u8> {
    let point = G1Affine::from(point);
    [point.y.to_bytes(), point.x.to_bytes()].concat().into_iter().rev().collect()
}
