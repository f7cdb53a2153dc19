//! Groth16 as bellman has it, and from bellman 0.15 the groth16 crate. `scheme` is the one or the other.

use std::sync::OnceLock;

use bellman::{Circuit, ConstraintSystem, SynthesisError};
use bls12_381::{Bls12, G1Projective, G2Projective, Scalar};
use ff::PrimeField;
use group::GroupEncoding;
use pairing::MultiMillerLoop;

use super::scheme::{self, Parameters, PreparedVerifyingKey, Proof, VerifyingKey};
use super::{little_endian, prepared, whole};
use crate::api::{Answer, Refusal, sized};

/// How the points of our encoding reach the library.
pub trait Points: MultiMillerLoop + 'static {
    fn g1(stream: &mut &[u8]) -> Result<Self::G1Affine, Refusal>;
    fn g2(stream: &mut &[u8]) -> Result<Self::G2Affine, Refusal>;
    fn proof(stream: &mut &[u8]) -> Result<Proof<Self>, Refusal>;
}

impl Points for Bls12 {
    fn g1(stream: &mut &[u8]) -> Result<Self::G1Affine, Refusal> {
        next(stream)
    }

    fn g2(stream: &mut &[u8]) -> Result<Self::G2Affine, Refusal> {
        next(stream)
    }

    fn proof(stream: &mut &[u8]) -> Result<Proof<Self>, Refusal> {
        Ok(Proof::read(stream)?)
    }
}

pub fn next<P: GroupEncoding>(stream: &mut &[u8]) -> Result<P, Refusal> {
    let mut bytes = P::Repr::default();
    std::io::Read::read_exact(stream, bytes.as_mut())?;
    Ok(Option::from(P::from_bytes(&bytes)).ok_or("no point")?)
}

pub fn prepare_key<E: Points>(key: &[u8]) -> Answer {
    core::hint::black_box(prepare::<E>(key)?);
    Ok(Vec::new())
}

pub fn verify<E: Points>(key: &[u8], proof: &[u8], inputs: Vec<&[u8]>) -> Answer {
    check(&*prepared(key, prepare::<E>)?, proof, inputs)
}

pub fn verify_afresh<E: Points>(key: &[u8], proof: &[u8], inputs: Vec<&[u8]>) -> Answer {
    check(&prepare::<E>(key)?, proof, inputs)
}

/// All threads prove with one key.
pub fn prove(witness: &[u8], r: &[u8], s: &[u8]) -> Answer {
    static KEY: OnceLock<Parameters<Bls12>> = OnceLock::new();
    let parameters = KEY.get_or_init(|| {
        let [alpha, beta, gamma, delta, tau] =
            [2, 3, 5, 7, 11].map(|small| Scalar::from(small).invert().unwrap());
        let (g1, g2) = (G1Projective::generator(), G2Projective::generator());
        scheme::generate_parameters(Cubic(Scalar::zero()), g1, g2, alpha, beta, gamma, delta, tau)
            .expect("the circuit is well formed")
    });
    let proof = scheme::create_proof(Cubic(scalar(witness)?), parameters, scalar(r)?, scalar(s)?)?;
    let key = &parameters.vk;
    let mut bytes = key.alpha_g1.to_compressed().to_vec();
    bytes.extend([key.beta_g2, key.gamma_g2, key.delta_g2].iter().flat_map(|point| point.to_compressed()));
    bytes.extend((key.ic.len() as u64).to_le_bytes());
    bytes.extend(key.ic.iter().flat_map(|point| point.to_compressed()));
    proof.write(&mut bytes)?;
    Ok(bytes)
}

fn scalar<F: PrimeField>(bytes: &[u8]) -> Result<F, Refusal> {
    let mut word = F::Repr::default();
    word.as_mut().copy_from_slice(&little_endian(sized::<&[u8; 32]>(bytes)?));
    Ok(Option::from(F::from_repr(word)).ok_or("no scalar")?)
}

/// bellman's own format has two more points, which only a prover uses.
fn prepare<E: Points>(key: &[u8]) -> Result<PreparedVerifyingKey<E>, Refusal> {
    let key = whole(key, |stream| {
        let (alpha_g1, beta_g2, gamma_g2, delta_g2) =
            (E::g1(stream)?, E::g2(stream)?, E::g2(stream)?, E::g2(stream)?);
        let count = u64::from_le_bytes(sized(stream.split_off(..8).ok_or("too short")?)?);
        let ic = (0..count).map(|_| E::g1(stream)).collect::<Result<_, _>>()?;
        Ok(VerifyingKey { alpha_g1, beta_g1: alpha_g1, beta_g2, gamma_g2, delta_g1: alpha_g1, delta_g2, ic })
    })?;
    Ok(scheme::prepare_verifying_key(&key))
}

fn check<E: Points>(key: &PreparedVerifyingKey<E>, proof: &[u8], inputs: Vec<&[u8]>) -> Answer {
    let inputs = inputs.into_iter().map(scalar).collect::<Result<Vec<_>, _>>()?;
    scheme::verify_proof(key, &whole(proof, E::proof)?, &inputs)?;
    Ok(Vec::new())
}

/// The public inputs are w² and w³ + w + 5.
struct Cubic(Scalar);

impl Circuit<Scalar> for Cubic {
    fn synthesize<S: ConstraintSystem<Scalar>>(self, system: &mut S) -> Result<(), SynthesisError> {
        let (value, five) = (self.0, Scalar::from(5));
        let w = system.alloc(|| "w", || Ok(value))?;
        let x = system.alloc_input(|| "x", || Ok(value.square()))?;
        let y = system.alloc_input(|| "y", || Ok(value.square() * value + value + five))?;
        system.enforce(|| "square", |sum| sum + w, |sum| sum + w, |sum| sum + x);
        system.enforce(|| "cube", |sum| sum + x, |sum| sum + w, |sum| sum + y - w - (five, S::one()));
        Ok(())
    }
}
