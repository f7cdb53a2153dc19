//! Groth16 in fastcrypto-zkp. The route `unprepared` is its interface of bytes, which Sui's contracts call.

use fastcrypto::error::FastCryptoError;
use fastcrypto::groups::bls12381::{G1Element, Scalar};
use fastcrypto::serde_helpers::ToFromByteArray;
use fastcrypto_zkp::{bls12381, bn254, groth16};

use super::family::{little_endian, prepared, verdict};
use crate::api::{Answer, Refusal, adapter, sized};

adapter! {
    "groth16-bls12-381"(BLS12_381) | "groth16-bn254"(BN254) {
        "prepare-key" => prepare_key(verifying_key),
        "verify" via "unprepared" => verify_in_bytes(verifying_key, proof, inputs),
    }
    "groth16-bls12-381" {
        "verify" => verify_on_bls12_381(verifying_key, proof, inputs),
    }
    "groth16-bn254" {
        "verify" => verify_on_bn254(verifying_key, proof, inputs),
    }
}

type Prepare = fn(&[u8]) -> Result<Vec<Vec<u8>>, FastCryptoError>;
type Verify = fn(&[u8], &[u8], &[u8], &[u8], &[u8], &[u8]) -> Result<bool, FastCryptoError>;

const BLS12_381: (Prepare, Verify) =
    (bls12381::api::prepare_pvk_bytes, bls12381::api::verify_groth16_in_bytes);
const BN254: (Prepare, Verify) = (bn254::api::prepare_pvk_bytes, bn254::api::verify_groth16_in_bytes);

fn prepare_key((prepare, _): (Prepare, Verify), key: &[u8]) -> Answer {
    core::hint::black_box(prepare(key)?);
    Ok(Vec::new())
}

fn verify_in_bytes(
    (prepare, verify): (Prepare, Verify),
    key: &[u8],
    proof: &[u8],
    inputs: Vec<&[u8]>,
) -> Answer {
    let (key, inputs) = (prepare(key)?, joined(inputs)?);
    verdict(verify(&key[0], &key[1], &key[2], &key[3], &inputs, proof)?)
}

fn verify_on_bls12_381(key: &[u8], proof: &[u8], inputs: Vec<&[u8]>) -> Answer {
    let key = prepared(key, |key| {
        Ok(groth16::PreparedVerifyingKey::from(&groth16::VerifyingKey::<G1Element>::from_arkworks_format::<
            48,
            96,
        >(key)?))
    })?;
    let inputs = inputs.into_iter().map(|input| Ok(Scalar::from_byte_array(sized(input)?)?));
    key.verify(&inputs.collect::<Result<Vec<_>, Refusal>>()?, &bcs::from_bytes(proof)?)?;
    Ok(Vec::new())
}

fn verify_on_bn254(key: &[u8], proof: &[u8], inputs: Vec<&[u8]>) -> Answer {
    let key = prepared(key, |key| {
        Ok(bn254::verifier::PreparedVerifyingKey::from(&bn254::VerifyingKey::deserialize(key)?))
    })?;
    verdict(bn254::api::verify_groth16(&key, &joined(inputs)?, proof)?)
}

fn joined(inputs: Vec<&[u8]>) -> Result<Vec<u8>, Refusal> {
    let words = inputs.into_iter().map(|input| Ok(little_endian(sized::<&[u8; 32]>(input)?)));
    Ok(words.collect::<Result<Vec<_>, Refusal>>()?.concat())
}
