//! The primitives over pairing-friendly curves, and what they share: encodings, a reader that notes
//! what is odd, and generators of odd points and scalars.

pub mod bls;
pub mod bls12_381;
pub mod bn254;
mod form;
pub mod groth16;
mod points;
pub mod poseidon;
mod reader;
mod scalars;

use crate::{Class, Field, FieldKind, Operation};

const fn bytes(name: &'static str) -> Field {
    Field::new(name, FieldKind::Bytes)
}

const fn list(name: &'static str) -> Field {
    Field::new(name, FieldKind::List)
}

/// An operation with no route but the plain one.
const fn plain(name: &'static str, fields: &'static [Field], weight: u8) -> Operation {
    Operation { name, fields, routes: &["plain"], weight }
}

const VALID: Class =
    Class::ordinary("valid", "The input is valid, so a wrong answer splits two nodes on ordinary traffic.");
const WRONG_LENGTH: Class = Class::odd(
    "wrong-length",
    "A value has the wrong length. Accepting it gives one value several encodings.",
);
const WRONG_FLAGS: Class =
    Class::odd("wrong-flags", "A point's flag bits contradict each other, or the length of its encoding.");
const DIRTY_INFINITY: Class = Class::odd(
    "dirty-infinity",
    "The flag for infinity is set, and so are other bits. Accepting that gives the identity many encodings.",
);
const NON_CANONICAL: Class = Class::odd(
    "non-canonical-coordinate",
    "A coordinate is p or more. Reducing it gives one point a second encoding.",
);
const OFF_CURVE: Class = Class::odd(
    "off-curve",
    "The point isn't on the curve, so no result that is computed from it means anything.",
);
const OUTSIDE_SUBGROUP: Class = Class::odd(
    "outside-subgroup",
    "The point is on the curve and outside the subgroup of prime order. Accepting it makes signatures and proofs malleable, and can expose a secret scalar.",
);
const INFINITY: Class =
    Class::odd("point-at-infinity", "A point is the identity, for which the usual formulas don't hold.");
const RELATED_POINTS: Class = Class::odd(
    "equal-or-opposite-points",
    "Two points are equal or opposite, for which the usual formula of addition doesn't hold.",
);
const EMPTY: Class =
    Class::odd("empty-list", "There is nothing to work on, which libraries treat in their own ways.");
