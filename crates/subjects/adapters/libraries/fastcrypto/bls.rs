//! BLS12-381 in fastcrypto, which has one cipher suite for each group, and one tag to hash with.

use fastcrypto::groups::bls12381::{G1Element as G1, G2Element as G2, GTElement, Scalar};
use fastcrypto::groups::{GroupElement, HashToGroupElement, MultiScalarMul, Pairing};
use fastcrypto::serde_helpers::ToFromByteArray;

use super::family::*;
use crate::api::{Answer, Entry, Refusal, adapter, sized};

pub const ENTRIES: &[&[&[Entry]]] =
    &[groups::ENTRIES[0], min_pk::ENTRIES[0], min_pk::ENTRIES[1], min_sig::ENTRIES[0], min_sig::ENTRIES[1]];

mod groups {
    use super::*;

    adapter! {
        "bls12-381" {
            "decode-g1" => decode::<G1>(point, form),
            "decode-g2" => decode::<G2>(point, form),
            "add-g1" => add::<G1>(left, right),
            "add-g2" => add::<G2>(left, right),
            "multiply-g1" => multiply::<G1>(scalar, point),
            "multiply-g2" => multiply::<G2>(scalar, point),
            "multi-multiply-g1" => multi_multiply::<G1>(scalars, points),
            "multi-multiply-g2" => multi_multiply::<G2>(scalars, points),
            "hash-to-g1" => hash::<G1>(message, dst),
            "hash-to-g2" => hash::<G2>(message, dst),
            "pairing-check" => pair(g1, g2),
            "pairing-check" via "one-by-one" => pair_one_by_one(g1, g2),
        }
    }
}

macro_rules! group {
    ($group:ident, $suites:ident) => {
        impl Group for $group {
            const SUITES: [&[u8]; 2] = $suites;

            fn from_compressed(bytes: &[u8]) -> Result<Self, Refusal> {
                Ok(Self::from_byte_array(sized(bytes)?)?)
            }

            fn encode(self) -> Vec<u8> {
                self.to_byte_array().to_vec()
            }

            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn times(self, bytes: &[u8]) -> Result<Self, Refusal> {
                Ok(self * scalar(bytes)?)
            }

            fn sum_of_products(scalars: &[&[u8]], points: &[Self]) -> Result<Self, Refusal> {
                Ok(Self::multi_scalar_mul(&each(scalars, scalar)?, points)?)
            }

            fn hash(message: &[u8], dst: &[u8]) -> Result<Self, Refusal> {
                (dst == $suites[0]).then(|| Self::hash_to_group_element(message)).ok_or(Refusal::Unsupported)
            }
        }
    };
}

group!(G1, G1_SUITES);
group!(G2, G2_SUITES);

fn scalar(bytes: &[u8]) -> Result<Scalar, Refusal> {
    Ok(Scalar::from_byte_array(sized(bytes)?)?)
}

fn pair(g1: Vec<&[u8]>, g2: Vec<&[u8]>) -> Answer {
    let product = G1::multi_pairing(&each(&g1, G1::from_compressed)?, &each(&g2, G2::from_compressed)?)?;
    Ok(vec![(product == GTElement::zero()).into()])
}

fn pair_one_by_one(g1: Vec<&[u8]>, g2: Vec<&[u8]>) -> Answer {
    let product =
        pairs::<G1, G2>(&g1, &g2)?.iter().fold(GTElement::zero(), |product, (p, q)| product + p.pairing(q));
    Ok(vec![(product == GTElement::zero()).into()])
}

macro_rules! scheme {
    ($variant:ident, $primitive:literal) => {
        mod $variant {
            use fastcrypto::bls12381::$variant::{
                BLS12381AggregateSignature as Aggregate, BLS12381PrivateKey as PrivateKey,
                BLS12381PublicKey as PublicKey, BLS12381Signature as Signature,
            };
            use fastcrypto::traits::{AggregateAuthenticator, Signer, ToFromBytes, VerifyingKey};

            use super::{Answer, Refusal, adapter, each};

            adapter! {
                $primitive {
                    "derive-public-key" => derive_public_key(secret_key),
                    "sign" => sign(secret_key, message),
                    "verify" => verify(public_key, message, signature),
                    "aggregate" => aggregate(signatures),
                    "aggregate" via "one-by-one" => aggregate_one_by_one(signatures),
                    "fast-aggregate-verify" => fast_aggregate_verify(public_keys, message, signature),
                    "aggregate-verify" => aggregate_verify(public_keys, messages, signature),
                }
                $primitive in "parsing" {
                    "verify" => parse_one(public_key, signature),
                    "fast-aggregate-verify" => parse(public_keys, signature),
                    "aggregate-verify" => parse(public_keys, signature),
                }
            }

            fn key(bytes: &[u8]) -> Result<PublicKey, Refusal> {
                let key = PublicKey::from_bytes(bytes)?;
                Ok(key.validate().map(|()| key)?)
            }

            fn derive_public_key(secret_key: &[u8]) -> Answer {
                Ok(PublicKey::from(&PrivateKey::from_bytes(secret_key)?).as_bytes().to_vec())
            }

            fn sign(secret_key: &[u8], message: &[u8]) -> Answer {
                Ok(PrivateKey::from_bytes(secret_key)?.sign(message).as_bytes().to_vec())
            }

            fn verify(public_key: &[u8], message: &[u8], signature: &[u8]) -> Answer {
                key(public_key)?.verify(message, &Signature::from_bytes(signature)?)?;
                Ok(Vec::new())
            }

            fn aggregate(signatures: Vec<&[u8]>) -> Answer {
                Ok(Aggregate::aggregate(&each(&signatures, Signature::from_bytes)?)?.as_bytes().to_vec())
            }

            fn aggregate_one_by_one(signatures: Vec<&[u8]>) -> Answer {
                let mut shares = each(&signatures, Signature::from_bytes)?.into_iter();
                let mut sum = Aggregate::from(shares.next().ok_or(Refusal::Unsupported)?);
                shares.try_for_each(|share| sum.add_signature(share))?;
                Ok(sum.as_bytes().to_vec())
            }

            fn fast_aggregate_verify(keys: Vec<&[u8]>, message: &[u8], signature: &[u8]) -> Answer {
                Aggregate::from_bytes(signature)?.verify(&each(&keys, key)?, message)?;
                Ok(Vec::new())
            }

            fn aggregate_verify(keys: Vec<&[u8]>, messages: Vec<&[u8]>, signature: &[u8]) -> Answer {
                Aggregate::from_bytes(signature)?.verify_different_msg(&each(&keys, key)?, &messages)?;
                Ok(Vec::new())
            }

            fn parse_one(public_key: &[u8], signature: &[u8]) -> Answer {
                parse(vec![public_key], signature)
            }

            fn parse(keys: Vec<&[u8]>, signature: &[u8]) -> Answer {
                core::hint::black_box((each(&keys, key)?, Aggregate::from_bytes(signature)?));
                Ok(Vec::new())
            }
        }
    };
}

scheme!(min_pk, "bls-min-pk");
scheme!(min_sig, "bls-min-sig");
