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

use crate::Class;

fn valid_class() -> Class {
    Class::ordinary("valid", "The input is valid, so a wrong answer splits two nodes on ordinary traffic.")
}

fn wrong_length_class() -> Class {
    Class::odd(
        "wrong-length",
        "A value has the wrong length. Accepting it gives one value several encodings.",
    )
}

fn wrong_flags_class() -> Class {
    Class::odd("wrong-flags", "A point's flag bits contradict each other, or the length of its encoding.")
}

fn dirty_infinity_class() -> Class {
    Class::odd(
        "dirty-infinity",
        "The flag for infinity is set, and so are other bits. Accepting that gives the identity many encodings.",
    )
}

fn non_canonical_class() -> Class {
    Class::odd(
        "non-canonical-coordinate",
        "A coordinate is p or more. Reducing it gives one point a second encoding.",
    )
}

fn off_curve_class() -> Class {
    Class::odd(
        "off-curve",
        "The point isn't on the curve, so no result that is computed from it means anything.",
    )
}

fn outside_subgroup_class() -> Class {
    Class::odd(
        "outside-subgroup",
        "The point is on the curve and outside the subgroup of prime order. Accepting it makes signatures and proofs malleable, and can expose a secret scalar.",
    )
}

fn infinity_class() -> Class {
    Class::odd("point-at-infinity", "A point is the identity, for which the usual formulas don't hold.")
}

fn related_points_class() -> Class {
    Class::odd(
        "equal-or-opposite-points",
        "Two points are equal or opposite, for which the usual formula of addition doesn't hold.",
    )
}

fn empty_class() -> Class {
    Class::odd("empty-list", "There is nothing to work on, which libraries treat in their own ways.")
}
