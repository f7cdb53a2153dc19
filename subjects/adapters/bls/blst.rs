//! blst. Its groups have only the C interface, and its signatures a safe one in two modules.

#![allow(unsafe_code)]

use blst::*;

use super::family::*;
use crate::api::{Answer, Entry, Refusal, adapter, sized};

pub const ENTRIES: &[&[&[Entry]]] =
    &[groups::ENTRIES[0], min_pk::ENTRIES[0], min_pk::ENTRIES[1], min_sig::ENTRIES[0], min_sig::ENTRIES[1]];

type G1 = blst_p1;
type G2 = blst_p2;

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
    ($group:ident, $affine:ident, $many:ident, $size:literal, $suites:ident, $uncompress:ident, $deserialize:ident,
     $in_group:ident, $from_affine:ident, $compress:ident, $add:ident, $mult:ident, $hash:ident) => {
        impl Group for $group {
            const SUITES: [&[u8]; 2] = $suites;

            fn from_compressed(bytes: &[u8]) -> Result<Self, Refusal> {
                let (bytes, mut affine, mut point) =
                    (sized::<[u8; $size]>(bytes)?, $affine::default(), Self::default());
                // SAFETY: each pointer is to a value of the size that blst reads or writes.
                unsafe {
                    check($uncompress(&mut affine, bytes.as_ptr()))?;
                    $from_affine(&mut point, &affine);
                    Ok($in_group(&affine).then_some(point).ok_or(BLST_ERROR::BLST_POINT_NOT_IN_GROUP)?)
                }
            }

            fn from_uncompressed(bytes: &[u8]) -> Result<Self, Refusal> {
                // The C function takes no length. This type's reader matches the length with the flags.
                let point = $deserialize::Signature::deserialize(sized::<&[u8; 2 * $size]>(bytes)?)?;
                point.validate(false)?;
                // Older releases have no other way from that type to this one.
                Self::from_compressed(&point.compress())
            }

            fn encode(self) -> Vec<u8> {
                let mut bytes = vec![0; $size];
                // SAFETY: blst writes that many bytes.
                unsafe { $compress(bytes.as_mut_ptr(), &self) };
                bytes
            }

            fn plus(self, other: Self) -> Self {
                let mut sum = Self::default();
                // SAFETY: all three are points.
                unsafe { $add(&mut sum, &self, &other) };
                sum
            }

            fn times(self, bytes: &[u8]) -> Result<Self, Refusal> {
                let (scalar, mut product) = (scalar(bytes)?, Self::default());
                // SAFETY: the scalar has 256 bits.
                unsafe { $mult(&mut product, &self, scalar.as_ptr(), 255) };
                Ok(product)
            }

            fn sum_of_products(scalars: &[&[u8]], points: &[Self]) -> Result<Self, Refusal> {
                Ok($many::from(points).mult(&each(scalars, scalar)?.concat(), 255))
            }

            fn hash(message: &[u8], dst: &[u8]) -> Result<Self, Refusal> {
                let mut point = Self::default();
                // SAFETY: each string comes with its length, and the last is empty.
                unsafe {
                    $hash(
                        &mut point,
                        message.as_ptr(),
                        message.len(),
                        dst.as_ptr(),
                        dst.len(),
                        [].as_ptr(),
                        0,
                    )
                };
                Ok(point)
            }
        }
    };
}

use blst::{min_pk as signatures_in_g2, min_sig as signatures_in_g1};

group! {
    blst_p1, blst_p1_affine, p1_affines, 48, G1_SUITES, blst_p1_uncompress, signatures_in_g1, blst_p1_affine_in_g1,
    blst_p1_from_affine, blst_p1_compress, blst_p1_add_or_double, blst_p1_mult, blst_hash_to_g1
}
group! {
    blst_p2, blst_p2_affine, p2_affines, 96, G2_SUITES, blst_p2_uncompress, signatures_in_g2, blst_p2_affine_in_g2,
    blst_p2_from_affine, blst_p2_compress, blst_p2_add_or_double, blst_p2_mult, blst_hash_to_g2
}

fn check(status: BLST_ERROR) -> Answer {
    if status == BLST_ERROR::BLST_SUCCESS { Ok(Vec::new()) } else { Err(status.into()) }
}

fn scalar(bytes: &[u8]) -> Result<[u8; 32], Refusal> {
    let (bytes, mut scalar) = (sized::<[u8; 32]>(bytes)?, blst_scalar::default());
    // SAFETY: blst reads 32 bytes.
    let is_in_range = unsafe {
        blst_scalar_from_bendian(&mut scalar, bytes.as_ptr());
        blst_scalar_fr_check(&scalar)
    };
    Ok(is_in_range.then_some(scalar.b).ok_or("no scalar")?)
}

fn miller_loops(g1: &[&[u8]], g2: &[&[u8]]) -> Result<Vec<blst_fp12>, Refusal> {
    let miller_loop = |(p, q): &(G1, G2)| {
        let (mut left, mut right) = (blst_p1_affine::default(), blst_p2_affine::default());
        // SAFETY: all four are points.
        unsafe {
            blst_p1_to_affine(&mut left, p);
            blst_p2_to_affine(&mut right, q);
        }
        blst_fp12::miller_loop(&right, &left)
    };
    Ok(pairs(g1, g2)?.iter().map(miller_loop).collect())
}

// The default element of the target group is one.
fn pair(g1: Vec<&[u8]>, g2: Vec<&[u8]>) -> Answer {
    let product =
        miller_loops(&g1, &g2)?.into_iter().fold(blst_fp12::default(), |product, next| product * next);
    Ok(vec![(product.final_exp() == blst_fp12::default()).into()])
}

fn pair_one_by_one(g1: Vec<&[u8]>, g2: Vec<&[u8]>) -> Answer {
    let product =
        miller_loops(&g1, &g2)?.iter().fold(blst_fp12::default(), |product, next| product * next.final_exp());
    Ok(vec![(product == blst_fp12::default()).into()])
}

/// Keys are validated as they are read, and signatures as they are used, which is what Ethereum's clients do.
macro_rules! scheme {
    ($variant:ident, $primitive:literal, $suites:ident) => {
        mod $variant {
            use blst::$variant::{AggregateSignature, PublicKey, SecretKey, Signature};

            use super::{Answer, adapter, check, each, $suites};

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
                check(Signature::from_bytes(signature)?.verify(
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
                check(signature.fast_aggregate_verify(true, message, $suites[suite], &Vec::from_iter(&keys)))
            }

            fn aggregate_verify(
                keys: Vec<&[u8]>,
                messages: Vec<&[u8]>,
                signature: &[u8],
                suite: usize,
            ) -> Answer {
                let (keys, signature) =
                    (each(&keys, PublicKey::key_validate)?, Signature::from_bytes(signature)?);
                check(signature.aggregate_verify(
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
                    u8::from(check(share.verify(false, message, $suites[suite], &[], key, false)).is_ok())
                };
                Ok(each(&keys, PublicKey::key_validate)?.iter().zip(shares).map(is_good).collect())
            }

            fn parse_one(public_key: &[u8], signature: &[u8]) -> Answer {
                std::hint::black_box((PublicKey::from_bytes(public_key)?, Signature::from_bytes(signature)?));
                Ok(Vec::new())
            }

            fn parse(keys: Vec<&[u8]>, signature: &[u8]) -> Answer {
                std::hint::black_box((
                    each(&keys, PublicKey::key_validate)?,
                    Signature::from_bytes(signature)?,
                ));
                Ok(Vec::new())
            }
        }
    };
}

scheme!(min_pk, "bls-min-pk", G2_SUITES);
scheme!(min_sig, "bls-min-sig", G1_SUITES);
