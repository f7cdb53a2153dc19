//! The classes that several of these primitives have.

use crate::spec::Class;

pub fn valid() -> Class {
    Class::ordinary("valid", "The input is valid, so a wrong answer splits two nodes on ordinary traffic.")
}

pub fn wrong_length() -> Class {
    Class::odd(
        "wrong-length",
        "A value has the wrong length. Accepting it gives one value several encodings.",
    )
}

pub fn wrong_flags() -> Class {
    Class::odd("wrong-flags", "A point's flag bits contradict each other, or the length of its encoding.")
}

pub fn dirty_infinity() -> Class {
    Class::odd(
        "dirty-infinity",
        "The flag for infinity is set, and so are other bits. Accepting that gives the identity many encodings.",
    )
}

pub fn non_canonical() -> Class {
    Class::odd(
        "non-canonical-coordinate",
        "A coordinate is p or more. Reducing it gives one point a second encoding.",
    )
}

pub fn off_curve() -> Class {
    Class::odd(
        "off-curve",
        "The point isn't on the curve, so no result that is computed from it means anything.",
    )
}

pub fn outside_subgroup() -> Class {
    Class::odd(
        "outside-subgroup",
        "The point is on the curve and outside the subgroup of prime order. Accepting it makes signatures and proofs malleable, and can expose a secret scalar.",
    )
}

pub fn infinity() -> Class {
    Class::odd("point-at-infinity", "A point is the identity, for which the usual formulas don't hold.")
}

pub fn related_points() -> Class {
    Class::odd(
        "equal-or-opposite-points",
        "Two points are equal or opposite, for which the usual formula of addition doesn't hold.",
    )
}

pub fn empty() -> Class {
    Class::odd("empty-list", "There is nothing to work on, which libraries treat in their own ways.")
}
