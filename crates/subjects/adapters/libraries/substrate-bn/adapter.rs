//! substrate-bn.

use substrate_bn::{AffineG1, AffineG2, Fq, Fq2, Fr, G1, G2, Group, Gt};

use super::family::*;
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "bn254" {
        "add" => add::<Substrate>(input),
        "multiply" => multiply::<Substrate>(input),
        "pairing-check" => pair::<Substrate>(input),
        "pairing-check" via "one-by-one" => pair_one_by_one::<Substrate>(input),
        "three-party-exchange" => exchange::<Substrate>(secret_a, secret_b, secret_c),
    }
}

struct Substrate;

impl Library for Substrate {
    type G1 = G1;
    type G2 = G2;
    type Gt = Gt;

    fn g1(bytes: &[u8; 64]) -> Result<G1, Refusal> {
        let (x, y) = (Fq::from_slice(&bytes[..32])?, Fq::from_slice(&bytes[32..])?);
        Ok(if x.is_zero() && y.is_zero() { G1::zero() } else { AffineG1::new(x, y)?.into() })
    }

    fn g2(bytes: &[u8; 128]) -> Result<G2, Refusal> {
        let part = |at: usize| Fq::from_slice(&bytes[32 * at..][..32]);
        let (x, y) = (Fq2::new(part(1)?, part(0)?), Fq2::new(part(3)?, part(2)?));
        Ok(if x.is_zero() && y.is_zero() { G2::zero() } else { AffineG2::new(x, y)?.into() })
    }

    fn sum(left: G1, right: G1) -> Answer {
        encode(left + right)
    }

    fn product(point: G1, bytes: &[u8; 32]) -> Answer {
        encode(point * Fr::from_slice(bytes)?)
    }

    fn pairs_to_one(pairs: &[(G1, G2)], one_by_one: bool) -> bool {
        let multiply = |product: Gt, &(p, q): &(G1, G2)| product * substrate_bn::pairing(p, q);
        Gt::one()
            == if one_by_one {
                pairs.iter().fold(Gt::one(), multiply)
            } else {
                substrate_bn::pairing_batch(pairs)
            }
    }

    fn public_key(secret: &[u8; 32]) -> (G1, G2) {
        (G1::one() * scalar(secret), G2::one() * scalar(secret))
    }

    fn shared_key(left: G1, right: G2, secret: &[u8; 32]) -> Gt {
        substrate_bn::pairing(left, right).pow(scalar(secret))
    }

    fn one() -> Gt {
        Gt::one()
    }
}

fn scalar(bytes: &[u8; 32]) -> Fr {
    Fr::from_slice(bytes).expect("any 32 bytes are a scalar")
}

fn encode(point: G1) -> Answer {
    let mut bytes = vec![0; 64];
    if let Some(point) = AffineG1::from_jacobian(point) {
        point.x().to_big_endian(&mut bytes[..32])?;
        point.y().to_big_endian(&mut bytes[32..])?;
    }
    Ok(bytes)
}
