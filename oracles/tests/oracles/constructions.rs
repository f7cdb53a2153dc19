//! The Ed25519 generator builds every kind of signature on which verifiers are known to differ.
//! The facts about each are worked out here, apart from the model.

use std::collections::BTreeSet;

use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::traits::IsIdentity;
use curve25519_dalek::{EdwardsPoint, Scalar};
use dissent_oracles::Case;
use sha2::{Digest, Sha512};

use self::Holds::*;
use self::Kind::*;
use self::Range::*;
use crate::support::{ed25519, generated};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Prime,
    Identity,
    Small,
    Mixed,
    YNotBelowP,
    NegativeZero,
    OffCurve,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Holds {
    Both,
    CofactoredOnly,
    /// The cofactorless equation holds only if the hash takes the points' canonical encodings.
    WhenReencoded,
    Neither,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Range {
    Reduced,
    MultipleOfOrder,
    Below253Bits,
    Bit253Or254,
    Bit255,
}

/// The key, R, S and the equations.
type Facts = (Kind, Kind, Range, Holds);

fn point(bytes: &[u8]) -> (Kind, EdwardsPoint) {
    let Some(point) = CompressedEdwardsY::from_slice(bytes).unwrap().decompress() else {
        return (OffCurve, EdwardsPoint::default());
    };
    let kind = match point.compress().0 {
        canonical if canonical[..31] != bytes[..31] => YNotBelowP,
        canonical if canonical != bytes => NegativeZero,
        _ if point.is_identity() => Identity,
        _ if point.is_small_order() => Small,
        _ if point.is_torsion_free() => Prime,
        _ => Mixed,
    };
    (kind, point)
}

fn facts(case: &Case) -> Option<Facts> {
    let (key_bytes, signature) = (case.field(0), case.field(2));
    if key_bytes.len() != 32 || signature.len() != 64 {
        return None;
    }
    let (r_bytes, s_bytes) = signature.split_at(32);
    let ((key_kind, key), (r_kind, r)) = (point(key_bytes), point(r_bytes));
    let s = Scalar::from_bytes_mod_order(s_bytes.try_into().unwrap());
    let range = match s_bytes[31] {
        _ if s.as_bytes() == s_bytes => Reduced,
        _ if s == Scalar::ZERO => MultipleOfOrder,
        0..0x20 => Below253Bits,
        0x20..0x80 => Bit253Or254,
        0x80.. => Bit255,
    };
    let residue = |r_bytes: &[u8], key_bytes: &[u8]| {
        let digest = Sha512::digest([r_bytes, key_bytes, case.field(1)].concat());
        EdwardsPoint::mul_base(&s) - r - key * Scalar::from_bytes_mod_order_wide(&digest.into())
    };
    let holds = match residue(r_bytes, key_bytes) {
        given if given.is_identity() => Both,
        _ if residue(&r.compress().0, &key.compress().0).is_identity() => WhenReencoded,
        given if given.is_small_order() => CofactoredOnly,
        _ => Neither,
    };
    Some((key_kind, r_kind, range, holds))
}

fn wanted() -> BTreeSet<Facts> {
    let mut wanted = BTreeSet::from([
        (Prime, Prime, Reduced, Neither),
        (OffCurve, Prime, Reduced, Neither),
        (Prime, OffCurve, Reduced, Neither),
        (Prime, Prime, Bit255, Neither),
        (Identity, Identity, MultipleOfOrder, Both),
        (Prime, YNotBelowP, Reduced, WhenReencoded),
        (YNotBelowP, Mixed, Reduced, WhenReencoded),
    ]);
    wanted.extend([Below253Bits, Bit253Or254, Bit255].map(|range| (Prime, Prime, range, Both)));

    let is_odd = |kind| matches!(kind, YNotBelowP | NegativeZero);
    let may_have_torsion = |kind| !matches!(kind, Prime | Identity);
    let kinds = [Prime, Identity, Small, Mixed, YNotBelowP, NegativeZero];
    for (key, r) in kinds.into_iter().flat_map(|key| kinds.map(|r| (key, r))) {
        // The torsion in R must cancel against a multiple of the key's.
        if may_have_torsion(key) || !matches!(r, Small | Mixed) {
            wanted.insert((key, r, Reduced, Both));
        }
        if may_have_torsion(key) || may_have_torsion(r) {
            wanted.insert((key, r, Reduced, CofactoredOnly));
        }
    }
    // Two odd encodings at once are too rare for a quick test, and say nothing that each doesn't.
    wanted.retain(|&(key, r, ..)| !(is_odd(key) && is_odd(r)));
    wanted
}

#[test]
fn every_possible_combination_of_key_r_and_equation_is_constructed() {
    let mut missing = wanted();
    let mut made = generated(ed25519(), Some("verify")).take(40_000).filter_map(|case| facts(&case));
    while !missing.is_empty() {
        let facts = made.next().unwrap_or_else(|| panic!("never constructed: {missing:?}"));
        missing.remove(&facts);
    }
}

/// blst 0.3.2 takes this for the identity.
#[test]
fn a_short_search_aggregates_an_uncompressed_signature_of_zeros() {
    let bls = dissent_oracles::primitive("bls-min-pk").unwrap();
    let generator = crate::support::generator(bls, Some("aggregate"));
    for seed in 0..5 {
        let (mut dice, mut buffer) = (fastrand::Rng::with_seed(seed), [0; 128]);
        let mut cases = (0..500).map(|_| {
            let length = dissent_oracles::Generator::fresh(&mut buffer, &mut dice);
            generator.case(&buffer[..length])
        });
        assert!(cases.any(|case| case.list_at(0).contains(&[0; 192].as_slice())), "seed {seed}");
    }
}
