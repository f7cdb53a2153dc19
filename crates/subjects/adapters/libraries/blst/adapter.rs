//! blst, with its groups, which have only the C interface.

#![allow(unsafe_code)]

use blst::*;

use super::family::*;
use crate::api::{Answer, Entry, Refusal, adapter, sized};

pub const ENTRIES: &[&[&[Entry]]] = &[
    groups::ENTRIES[0],
    keys_in_g1::ENTRIES[0],
    keys_in_g1::ENTRIES[1],
    keys_in_g2::ENTRIES[0],
    keys_in_g2::ENTRIES[1],
];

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
                    by_status($uncompress(&mut affine, bytes.as_ptr()))?;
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
