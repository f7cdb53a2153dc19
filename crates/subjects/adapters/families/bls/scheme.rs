//! BLS signatures for a library that has only their parts. Decoding and the subgroup check are the
//! library's. Refusing the identity as a key, and an empty list, are the scheme's, and so are here.

use super::{Group, each};
use crate::api::{Answer, Refusal};

/// A group of keys, with the group that it is paired with.
pub trait Keys: Group + PartialEq + core::ops::Neg<Output = Self> {
    type Signature: Group + PartialEq;

    fn base() -> Self;
    fn pairs_to_one(pairs: &[(Self, Self::Signature)]) -> bool;
}

pub fn derive_public_key<K: Keys>(secret_key: &[u8]) -> Answer {
    Ok(not_identity(K::base().times(secret_key)?)?.encode())
}

pub fn sign<K: Keys>(secret_key: &[u8], message: &[u8], suite: usize) -> Answer {
    Ok(not_identity(hashed::<K>(message, suite)?.times(secret_key)?)?.encode())
}

pub fn verify<K: Keys>(public_key: &[u8], message: &[u8], signature: &[u8], suite: usize) -> Answer {
    check(vec![(key::<K>(public_key)?, hashed::<K>(message, suite)?)], Group::from_compressed(signature)?)
}

pub fn aggregate<K: Keys>(signatures: Vec<&[u8]>) -> Answer {
    Ok(sum(each(&signatures, K::Signature::from_compressed)?)?.encode())
}

pub fn fast_aggregate_verify<K: Keys>(
    keys: Vec<&[u8]>,
    message: &[u8],
    signature: &[u8],
    suite: usize,
) -> Answer {
    let key = not_identity(sum(each(&keys, key::<K>)?)?)?;
    check(vec![(key, hashed::<K>(message, suite)?)], Group::from_compressed(signature)?)
}

pub fn aggregate_verify<K: Keys>(
    keys: Vec<&[u8]>,
    messages: Vec<&[u8]>,
    signature: &[u8],
    suite: usize,
) -> Answer {
    keys.first().ok_or("there is no key")?;
    let hashes = each(&messages, |message| hashed::<K>(message, suite))?;
    check(each(&keys, key::<K>)?.into_iter().zip(hashes).collect(), Group::from_compressed(signature)?)
}

pub fn check_shares<K: Keys>(
    keys: Vec<&[u8]>,
    message: &[u8],
    signatures: Vec<&[u8]>,
    suite: usize,
) -> Answer {
    let (shares, hash) = (each(&signatures, Group::from_compressed)?, hashed::<K>(message, suite)?);
    let is_good = |(key, share)| u8::from(check(vec![(key, hash)], share).is_ok());
    Ok(each(&keys, key::<K>)?.into_iter().zip(shares).map(is_good).collect())
}

fn hashed<K: Keys>(message: &[u8], suite: usize) -> Result<K::Signature, Refusal> {
    Group::hash(message, K::Signature::SUITES[suite])
}

fn key<K: Keys>(bytes: &[u8]) -> Result<K, Refusal> {
    not_identity(K::from_compressed(bytes)?)
}

/// Only the identity is its own double.
fn not_identity<G: Group + PartialEq>(point: G) -> Result<G, Refusal> {
    Ok(Some(point).filter(|&point| point.plus(point) != point).ok_or("the identity")?)
}

fn sum<G: Group>(points: Vec<G>) -> Result<G, Refusal> {
    Ok(points.into_iter().reduce(G::plus).ok_or("an empty list")?)
}

fn check<K: Keys>(mut pairs: Vec<(K, K::Signature)>, signature: K::Signature) -> Answer {
    pairs.push((-K::base(), signature));
    Ok(K::pairs_to_one(&pairs).then(Vec::new).ok_or("the equation doesn't hold")?)
}
