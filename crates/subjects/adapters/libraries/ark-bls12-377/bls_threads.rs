//! BLS verification on BLS12-377, with signatures in G1 and the key kept. The two modes differ only in their build.
//!
//! No model signs on this curve. So the input is a message, the answer is whether one fixed signature is good
//! for it, and the work is the same either way.

use std::sync::LazyLock;

use ark_bls12_377::{Bls12_377, Fr, G1Affine, G1Projective, G2Affine, g1};
use ark_ec::hashing::HashToCurve;
use ark_ec::hashing::curve_maps::wb::WBMap;
use ark_ec::hashing::map_to_curve_hasher::MapToCurveBasedHasher;
use ark_ec::pairing::Pairing;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::Zero;
use ark_ff::field_hashers::DefaultFieldHasher;

use crate::api::{Answer, adapter};

adapter! {
    "bytes" { "call" => verify(input) }
    "bytes" in "parallel" { "call" => verify(input) }
}

const SUITE: &[u8] = b"BLS_SIG_BLS12377G1_XMD:SHA-256_SSWU_RO_NUL_";

struct Signed {
    key: G2Affine,
    signature: G1Affine,
}

static SIGNED: LazyLock<Signed> = LazyLock::new(|| {
    let secret = Fr::from(u128::MAX / 7) * Fr::from(u128::MAX / 11);
    let key = (G2Affine::generator() * secret).into_affine();
    let signed = Signed { key, signature: (hash(b"signed") * secret).into_affine() };
    assert!(holds(&signed, b"signed"), "an honest signature must verify, or the study times something else");
    signed
});

fn verify(input: &[u8]) -> Answer {
    Ok(vec![holds(&SIGNED, input).into()])
}

fn holds(signed: &Signed, message: &[u8]) -> bool {
    Bls12_377::multi_pairing([signed.signature, hash(message)], [-G2Affine::generator(), signed.key])
        .is_zero()
}

fn hash(message: &[u8]) -> G1Affine {
    type Hasher =
        MapToCurveBasedHasher<G1Projective, DefaultFieldHasher<sha256::Sha256, 128>, WBMap<g1::Config>>;
    Hasher::new(SUITE).and_then(|hasher| hasher.hash(message)).expect("the map is defined on the whole field")
}
