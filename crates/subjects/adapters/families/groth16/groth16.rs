//! The groth16 crate, or an older bellman, over bls12_381.

use bls12_381::Bls12;

use super::family::{prepare_key, prove, verify, verify_afresh};
use crate::api::adapter;

adapter! {
    "groth16-bls12-381" {
        "prepare-key" => prepare_key::<Bls12>(verifying_key),
        "verify" => verify::<Bls12>(verifying_key, proof, inputs),
        "verify" via "unprepared" => verify_afresh::<Bls12>(verifying_key, proof, inputs),
        "prove" => prove(witness, r, s),
    }
}
