//! Arithmetic on BLS12-381 and BN254, for the models. It decides nothing about what is valid.
//!
//! No public function here is generic, so the arithmetic is compiled once, in this crate, which even
//! a debug build optimises. This crate is a part of the `dissent` command, and no stable interface.

mod point;
pub mod poseidon;

use std::sync::LazyLock;

use ark_ec::hashing::HashToCurve;
use ark_ec::hashing::curve_maps::wb::{WBConfig, WBMap};
use ark_ec::hashing::map_to_curve_hasher::MapToCurveBasedHasher;
use ark_ec::pairing::Pairing;
use ark_ec::short_weierstrass::{Affine, Projective};
use ark_ff::field_hashers::DefaultFieldHasher;
use ark_ff::{PrimeField, Zero};
pub use num_bigint::BigUint;

pub use self::point::{BlsG1, BlsG2, BnG1, BnG2, Point};

pub trait Curve: Sync + 'static {
    type G1: Point;
    type G2: Point;

    /// Whether the product of the pairings is one.
    fn pairs_to_one(pairs: &[(Self::G1, Self::G2)]) -> bool;
}

/// A group with a suite in RFC 9380: `XMD:SHA-256_SSWU_RO_`.
pub trait Hashed: Point {
    fn hash(message: &[u8], tag: &[u8]) -> Self;
}

pub struct Bls12381;
pub struct Bn254;

static BLS_ORDER: LazyLock<BigUint> = LazyLock::new(|| ark_bls12_381::Fr::MODULUS.into());
static BN_ORDER: LazyLock<BigUint> = LazyLock::new(|| ark_bn254::Fr::MODULUS.into());

impl Curve for Bls12381 {
    type G1 = BlsG1;
    type G2 = BlsG2;

    fn pairs_to_one(pairs: &[(BlsG1, BlsG2)]) -> bool {
        is_one::<ark_bls12_381::Bls12_381>(pairs.iter().map(|(p, q)| (p.0, q.0)).unzip())
    }
}

impl Curve for Bn254 {
    type G1 = BnG1;
    type G2 = BnG2;

    fn pairs_to_one(pairs: &[(BnG1, BnG2)]) -> bool {
        is_one::<ark_bn254::Bn254>(pairs.iter().map(|(p, q)| (p.0, q.0)).unzip())
    }
}

impl Hashed for BlsG1 {
    fn hash(message: &[u8], tag: &[u8]) -> Self {
        BlsG1(hash(message, tag))
    }
}

impl Hashed for BlsG2 {
    fn hash(message: &[u8], tag: &[u8]) -> Self {
        BlsG2(hash(message, tag))
    }
}

/// arkworks writes the target group additively, so its one is called zero.
fn is_one<E: Pairing>((left, right): (Vec<E::G1Affine>, Vec<E::G2Affine>)) -> bool {
    E::final_exponentiation(E::multi_miller_loop(left, right)).is_some_and(|product| product.is_zero())
}

fn hash<C: WBConfig>(message: &[u8], tag: &[u8]) -> Affine<C> {
    MapToCurveBasedHasher::<Projective<C>, DefaultFieldHasher<sha2::Sha256>, WBMap<C>>::new(tag)
        .and_then(|hasher| hasher.hash(message))
        .expect("the map is defined on the whole field")
}
