//! What is asked of a group of BLS12-381, and the operations in those terms.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use crate::api::{Answer, Refusal};

pub trait Group: Copy {
    /// The tags of the cipher suites that hash to this group, in the order of the field `suite`.
    const SUITES: [&[u8]; 2];

    fn from_compressed(bytes: &[u8]) -> Result<Self, Refusal>;
    fn encode(self) -> Vec<u8>;
    fn plus(self, other: Self) -> Self;
    fn times(self, scalar: &[u8]) -> Result<Self, Refusal>;
    fn hash(message: &[u8], dst: &[u8]) -> Result<Self, Refusal>;

    fn from_uncompressed(_bytes: &[u8]) -> Result<Self, Refusal> {
        Err(Refusal::Unsupported)
    }

    fn sum_of_products(_scalars: &[&[u8]], _points: &[Self]) -> Result<Self, Refusal> {
        Err(Refusal::Unsupported)
    }
}

pub const G1_SUITES: [&[u8]; 2] =
    [b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_", b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_POP_"];
pub const G2_SUITES: [&[u8]; 2] =
    [b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_NUL_", b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_"];

/// Reads each item of a list.
pub fn each<T, E>(items: &[&[u8]], read: impl Fn(&[u8]) -> Result<T, E>) -> Result<Vec<T>, E> {
    items.iter().map(|item| read(item)).collect()
}

/// The points of a pairing check, side by side.
pub fn pairs<P: Group, Q: Group>(g1: &[&[u8]], g2: &[&[u8]]) -> Result<Vec<(P, Q)>, Refusal> {
    Ok(each(g1, P::from_compressed)?.into_iter().zip(each(g2, Q::from_compressed)?).collect())
}

pub fn decode<G: Group>(point: &[u8], form: usize) -> Answer {
    Ok([G::from_compressed, G::from_uncompressed][form](point)?.encode())
}

pub fn add<G: Group>(left: &[u8], right: &[u8]) -> Answer {
    Ok(G::from_compressed(left)?.plus(G::from_compressed(right)?).encode())
}

pub fn multiply<G: Group>(scalar: &[u8], point: &[u8]) -> Answer {
    Ok(G::from_compressed(point)?.times(scalar)?.encode())
}

pub fn multi_multiply<G: Group>(scalars: Vec<&[u8]>, points: Vec<&[u8]>) -> Answer {
    Ok(G::sum_of_products(&scalars, &each(&points, G::from_compressed)?)?.encode())
}

pub fn hash<G: Group>(message: &[u8], dst: &[u8]) -> Answer {
    Ok(G::hash(message, dst)?.encode())
}
