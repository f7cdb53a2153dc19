//! bellman, on both curves. It can't generate a key over halo2curves, so on BN254 it only verifies.

use bellman::groth16::Proof;
use bls12_381::Bls12;
use group::GroupEncoding;
use group::cofactor::CofactorGroup;
use halo2curves::bn256::{Bn256, G1Affine, G2, G2Affine};

use super::family::{Points, next, prepare_key, prove, verify, verify_afresh};
use crate::api::{Refusal, adapter};

adapter! {
    "groth16-bls12-381" {
        "prepare-key" => prepare_key::<Bls12>(verifying_key),
        "verify" => verify::<Bls12>(verifying_key, proof, inputs),
        "verify" via "unprepared" => verify_afresh::<Bls12>(verifying_key, proof, inputs),
        "prove" => prove(witness, r, s),
    }
    "groth16-bn254" {
        "prepare-key" => prepare_key::<Bn256>(verifying_key),
        "verify" => verify::<Bn256>(verifying_key, proof, inputs),
        "verify" via "unprepared" => verify_afresh::<Bn256>(verifying_key, proof, inputs),
    }
}

/// halo2curves has its flags where arkworks does, but takes the top one for the parity of y and not its size.
impl Points for Bn256 {
    fn g1(stream: &mut &[u8]) -> Result<G1Affine, Refusal> {
        let wants_larger = stream.get(31).is_some_and(|flags| flags >> 7 == 1);
        let point: G1Affine = next(stream)?;
        Ok(if (point.y > -point.y) == wants_larger { point } else { -point })
    }

    fn g2(stream: &mut &[u8]) -> Result<G2Affine, Refusal> {
        let wants_larger = stream.get(63).is_some_and(|flags| flags >> 7 == 1);
        let point: G2Affine = next(stream)?;
        bool::from(G2::from(point).is_torsion_free()).then_some(()).ok_or("outside the subgroup")?;
        Ok(if (point.y > -point.y) == wants_larger { point } else { -point })
    }

    fn proof(stream: &mut &[u8]) -> Result<Proof<Self>, Refusal> {
        let (a, b, c) =
            (Self::g1(stream)?.to_bytes(), Self::g2(stream)?.to_bytes(), Self::g1(stream)?.to_bytes());
        Ok(Proof::read(&*[a.as_ref(), b.as_ref(), c.as_ref()].concat())?)
    }
}
