//! blst's signatures, which have a safe interface in two modules.

use blst::BLST_ERROR;

use super::{G1_SUITES, G2_SUITES, each};
use crate::api::{Answer, adapter};

pub fn by_status(status: BLST_ERROR) -> Answer {
    if status == BLST_ERROR::BLST_SUCCESS { Ok(Vec::new()) } else { Err(status.into()) }
}

/// Keys are validated as they are read, and signatures as they are used, which is what Ethereum's clients do.
macro_rules! scheme {
    ($name:ident, $variant:ident, $primitive:literal, $suites:ident) => {
        pub mod $name {
            use blst::$variant::{AggregateSignature, PublicKey, SecretKey, Signature};

            use super::{Answer, adapter, by_status, each, $suites};

            adapter! {
                $primitive {
                    "derive-public-key" => derive_public_key(secret_key),
                    "sign" => sign(secret_key, message, suite),
                    "verify" => verify(public_key, message, signature, suite),
                    "aggregate" => aggregate(signatures),
                    "aggregate" via "one-by-one" => aggregate_one_by_one(signatures),
                    "fast-aggregate-verify" => fast_aggregate_verify(public_keys, message, signature, suite),
                    "aggregate-verify" => aggregate_verify(public_keys, messages, signature, suite),
                    "check-shares" => check_shares(public_keys, message, signatures, suite),
                }
                $primitive in "parsing" {
                    "verify" => parse_one(public_key, signature),
                    "fast-aggregate-verify" => parse(public_keys, signature),
                    "aggregate-verify" => parse(public_keys, signature),
                }
            }

            fn derive_public_key(secret_key: &[u8]) -> Answer {
                Ok(SecretKey::from_bytes(secret_key)?.sk_to_pk().to_bytes().to_vec())
            }

            fn sign(secret_key: &[u8], message: &[u8], suite: usize) -> Answer {
                Ok(SecretKey::from_bytes(secret_key)?.sign(message, $suites[suite], &[]).to_bytes().to_vec())
            }

            fn verify(public_key: &[u8], message: &[u8], signature: &[u8], suite: usize) -> Answer {
                let key = PublicKey::from_bytes(public_key)?;
                by_status(Signature::from_bytes(signature)?.verify(
                    true,
                    message,
                    $suites[suite],
                    &[],
                    &key,
                    true,
                ))
            }

            fn aggregate(signatures: Vec<&[u8]>) -> Answer {
                Ok(AggregateSignature::aggregate_serialized(&signatures, true)?
                    .to_signature()
                    .to_bytes()
                    .to_vec())
            }

            fn aggregate_one_by_one(signatures: Vec<&[u8]>) -> Answer {
                let shares = each(&signatures, Signature::from_bytes)?;
                let mut sum =
                    AggregateSignature::aggregate(&shares.iter().take(1).collect::<Vec<_>>(), true)?;
                shares[1..].iter().try_for_each(|share| sum.add_signature(share, true))?;
                Ok(sum.to_signature().to_bytes().to_vec())
            }

            fn fast_aggregate_verify(
                keys: Vec<&[u8]>,
                message: &[u8],
                signature: &[u8],
                suite: usize,
            ) -> Answer {
                let (keys, signature) =
                    (each(&keys, PublicKey::key_validate)?, Signature::from_bytes(signature)?);
                by_status(signature.fast_aggregate_verify(
                    true,
                    message,
                    $suites[suite],
                    &Vec::from_iter(&keys),
                ))
            }

            fn aggregate_verify(
                keys: Vec<&[u8]>,
                messages: Vec<&[u8]>,
                signature: &[u8],
                suite: usize,
            ) -> Answer {
                let (keys, signature) =
                    (each(&keys, PublicKey::key_validate)?, Signature::from_bytes(signature)?);
                by_status(signature.aggregate_verify(
                    true,
                    &messages,
                    $suites[suite],
                    &Vec::from_iter(&keys),
                    false,
                ))
            }

            fn check_shares(
                keys: Vec<&[u8]>,
                message: &[u8],
                signatures: Vec<&[u8]>,
                suite: usize,
            ) -> Answer {
                let shares = each(&signatures, |share| Signature::sig_validate(share, false))?;
                let is_good = |(key, share): (&PublicKey, Signature)| {
                    u8::from(by_status(share.verify(false, message, $suites[suite], &[], key, false)).is_ok())
                };
                Ok(each(&keys, PublicKey::key_validate)?.iter().zip(shares).map(is_good).collect())
            }

            fn parse_one(public_key: &[u8], signature: &[u8]) -> Answer {
                core::hint::black_box((
                    PublicKey::from_bytes(public_key)?,
                    Signature::from_bytes(signature)?,
                ));
                Ok(Vec::new())
            }

            fn parse(keys: Vec<&[u8]>, signature: &[u8]) -> Answer {
                core::hint::black_box((
                    each(&keys, PublicKey::key_validate)?,
                    Signature::from_bytes(signature)?,
                ));
                Ok(Vec::new())
            }
        }
    };
}

scheme!(keys_in_g1, min_pk, "bls-min-pk", G2_SUITES);
scheme!(keys_in_g2, min_sig, "bls-min-sig", G1_SUITES);
