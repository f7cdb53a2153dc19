//! ark-groth16, on both curves.

use std::sync::OnceLock;

use ark_bls12_381::Bls12_381;
use ark_bn254::Bn254;
use ark_ec::pairing::Pairing;
use ark_groth16::{Groth16, PreparedVerifyingKey, ProvingKey, prepare_verifying_key};
use ark_serialize::{CanonicalDeserialize, CanonicalSerialize};
use ark_std::rand::{SeedableRng, rngs::StdRng};

use super::family::{Circuit, little_endian, prepared, verdict, whole};
use crate::api::{Answer, Refusal, adapter};

adapter! {
    "groth16-bls12-381" {
        "prepare-key" => prepare_key::<Bls12_381>(verifying_key),
        "verify" => verify::<Bls12_381>(verifying_key, proof, inputs),
        "verify" via "unprepared" => verify_afresh::<Bls12_381>(verifying_key, proof, inputs),
        "prove" => prove_on_bls12_381(witness, r, s),
    }
    "groth16-bn254" {
        "prepare-key" => prepare_key::<Bn254>(verifying_key),
        "verify" => verify::<Bn254>(verifying_key, proof, inputs),
        "verify" via "unprepared" => verify_afresh::<Bn254>(verifying_key, proof, inputs),
        "prove" => prove_on_bn254(witness, r, s),
    }
}

fn read<T: CanonicalDeserialize>(bytes: &[u8]) -> Result<T, Refusal> {
    whole(bytes, |stream| Ok(T::deserialize_compressed(stream)?))
}

fn scalar<E: Pairing>(bytes: &[u8]) -> Result<E::ScalarField, Refusal> {
    read(&little_endian(bytes))
}

fn prepare<E: Pairing>(key: &[u8]) -> Result<PreparedVerifyingKey<E>, Refusal> {
    Ok(prepare_verifying_key(&read(key)?))
}

fn prepare_key<E: Pairing>(key: &[u8]) -> Answer {
    core::hint::black_box(prepare::<E>(key)?);
    Ok(Vec::new())
}

fn verify<E: Pairing>(key: &[u8], proof: &[u8], inputs: Vec<&[u8]>) -> Answer {
    check(&*prepared(key, prepare::<E>)?, proof, inputs)
}

fn verify_afresh<E: Pairing>(key: &[u8], proof: &[u8], inputs: Vec<&[u8]>) -> Answer {
    check(&prepare::<E>(key)?, proof, inputs)
}

fn check<E: Pairing>(key: &PreparedVerifyingKey<E>, proof: &[u8], inputs: Vec<&[u8]>) -> Answer {
    let inputs = inputs.into_iter().map(scalar::<E>).collect::<Result<Vec<_>, _>>()?;
    verdict(Groth16::<E>::verify_proof(key, &read(proof)?, &inputs)?)
}

fn prove_on_bls12_381(witness: &[u8], r: &[u8], s: &[u8]) -> Answer {
    static KEY: OnceLock<ProvingKey<Bls12_381>> = OnceLock::new();
    prove(&KEY, witness, r, s)
}

fn prove_on_bn254(witness: &[u8], r: &[u8], s: &[u8]) -> Answer {
    static KEY: OnceLock<ProvingKey<Bn254>> = OnceLock::new();
    prove(&KEY, witness, r, s)
}

/// All threads prove with one key.
fn prove<E: Pairing>(key: &OnceLock<ProvingKey<E>>, witness: &[u8], r: &[u8], s: &[u8]) -> Answer {
    let key = key.get_or_init(|| {
        Groth16::<E>::generate_random_parameters_with_reduction(
            Circuit(0u64.into()),
            &mut StdRng::seed_from_u64(0),
        )
        .expect("the circuit is well formed")
    });
    let circuit = Circuit(scalar::<E>(witness)?);
    let proof = Groth16::<E>::create_proof_with_reduction(circuit, key, scalar::<E>(r)?, scalar::<E>(s)?)?;
    let mut bytes = Vec::new();
    key.vk.serialize_compressed(&mut bytes)?;
    proof.serialize_compressed(&mut bytes)?;
    Ok(bytes)
}
