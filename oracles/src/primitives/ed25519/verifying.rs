//! The model of verification: the facts about a signature, and the switches that turn them into a verdict.

use curve25519_dalek::edwards::CompressedEdwardsY;
use curve25519_dalek::traits::IsIdentity;
use curve25519_dalek::{EdwardsPoint, Scalar};

use super::signing::{halves, hash};
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Breach, Reading, Related};
use crate::primitives::settled::Settled;

#[derive(Clone, Copy)]
struct Switches {
    cofactored: bool,
    any_key_encoding: bool,
    any_r_encoding: bool,
    small_order: bool,
}

const RFC8032: Switches =
    Switches { cofactored: true, any_key_encoding: false, any_r_encoding: false, small_order: true };
const ZIP215: Switches = Switches { any_key_encoding: true, any_r_encoding: true, ..RFC8032 };
const STRICT: Switches = Switches { cofactored: false, small_order: false, ..RFC8032 };

/// In the order of the rules in the primitive's `Spec`.
const RULES: [Switches; 8] = [
    RFC8032,
    Switches { cofactored: false, ..RFC8032 },
    ZIP215,
    STRICT,
    Switches { cofactored: false, any_key_encoding: true, ..RFC8032 },
    Switches { small_order: false, ..RFC8032 },
    RFC8032,
    Switches { cofactored: false, ..RFC8032 },
];
const LOOSE_LENGTHS: usize = 7;

pub enum Facts {
    /// Refused under every rule before any equation, with its class.
    Malformed(&'static str),
    Parsed {
        key: Point,
        r: Point,
        cofactorless: bool,
        cofactored: bool,
        key_has_torsion: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Point {
    canonical: bool,
    small: bool,
}

pub fn read(case: &Case) -> Box<dyn Reading> {
    let (key, message) = (case.field(0), case.field(1));
    let loosely = match case.field(2) {
        _ if key.is_empty() => Status::Panic.into(),
        [signature @ .., 0] if signature.len() == 64 => {
            Outcome::decision(Facts::of(key, message, signature).accepted(RULES[LOOSE_LENGTHS]))
        }
        signature => return Box::new(Facts::of(key, message, signature)),
    };
    Box::new(Settled::rejected("wrong-length").but_under(LOOSE_LENGTHS, loosely))
}

impl Facts {
    pub fn of(public_key: &[u8], message: &[u8], signature: &[u8]) -> Self {
        let (Ok(public_key), Ok(signature)) = (public_key.try_into(), signature.try_into()) else {
            return Facts::Malformed("wrong-length");
        };
        let (r_bytes, s) = halves(signature);
        let Some((a, key)) = decompress(public_key) else { return Facts::Malformed("key-off-curve") };
        let Some((r_point, r)) = decompress(r_bytes) else { return Facts::Malformed("r-off-curve") };
        let Some(s) = Scalar::from_canonical_bytes(s).into_option() else {
            return Facts::Malformed("non-canonical-s");
        };

        let k = hash(&[&r_bytes, &public_key, message]);
        let residue = EdwardsPoint::vartime_double_scalar_mul_basepoint(&k, &-a, &s) - r_point;
        let cofactorless = residue.is_identity();
        // This costs a multiplication, and matters only where nothing else is odd.
        let key_has_torsion = cofactorless && !key.small && !r.small && {
            !(EdwardsPoint::vartime_double_scalar_mul_basepoint(&-Scalar::ONE, &a, &Scalar::ZERO) + a)
                .is_identity()
        };
        Facts::Parsed { key, r, cofactorless, cofactored: residue.is_small_order(), key_has_torsion }
    }

    fn accepted(&self, switches: Switches) -> bool {
        let Facts::Parsed { key, r, cofactorless, cofactored, .. } = *self else { return false };
        (if switches.cofactored { cofactored } else { cofactorless })
            && (key.canonical || switches.any_key_encoding)
            && (r.canonical || switches.any_r_encoding)
            && (switches.small_order || !(key.small || r.small))
    }
}

impl Reading for Facts {
    fn class(&self) -> &'static str {
        match *self {
            Facts::Malformed(class) => class,
            Facts::Parsed { key, r, cofactorless, cofactored, key_has_torsion } => {
                match (cofactorless, key.small, r.small) {
                    _ if !r.canonical => "non-canonical-r",
                    (false, ..) if !key.canonical && cofactored => "non-canonical-key-cofactored-only",
                    _ if !key.canonical => "non-canonical-key",
                    _ if !cofactored => "invalid-signature",
                    (false, true, _) => "small-order-key-cofactored-only",
                    (false, false, true) => "small-order-r-cofactored-only",
                    (false, false, false) => "cofactored-only",
                    (true, true, true) => "small-order-key-and-r",
                    (true, true, false) => "small-order-key",
                    (true, false, true) => "small-order-r",
                    (true, false, false) if key_has_torsion => "mixed-order",
                    (true, false, false) => "valid",
                }
            }
        }
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        Some(Outcome::decision(self.accepted(RULES[rule])))
    }
}

/// Decodes as leniently as ZIP-215 does, and notes what a stricter decoder would object to.
fn decompress(bytes: [u8; 32]) -> Option<(EdwardsPoint, Point)> {
    let point = CompressedEdwardsY(bytes).decompress()?;
    let small = point.is_small_order();
    // Only y ≥ p, or x = 0 (which has small order), leaves room for a second encoding.
    let may_be_odd = small || bytes[1..31] == [0xff; 30];
    Some((point, Point { canonical: !may_be_odd || point.compress().0 == bytes, small }))
}

pub struct Batch {
    shares: Vec<(Case, Facts)>,
    class: &'static str,
}

impl Batch {
    pub fn of(case: &Case) -> Self {
        let [keys, messages, signatures] = [0, 1, 2].map(|index| case.list_at(index));
        let share = |at: usize| {
            (
                super::spec::verification(keys[at], messages[at], signatures[at]),
                Facts::of(keys[at], messages[at], signatures[at]),
            )
        };
        let shares: Vec<(Case, Facts)> = (0..keys.len()).map(share).collect();
        let class = match shares.iter().find(|(_, facts)| !facts.accepted(ZIP215)) {
            Some((_, Facts::Malformed(class))) => class,
            Some(_) => "invalid-signature",
            None if shares.is_empty() => "empty-batch",
            None if shares.iter().all(|(_, facts)| facts.class() == "valid") => "valid",
            None => "batch-with-torsion",
        };
        Batch { shares, class }
    }
}

impl Reading for Batch {
    fn class(&self) -> &'static str {
        self.class
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        Some(Outcome::decision(self.shares.iter().all(|(_, facts)| facts.accepted(RULES[rule]))))
    }

    /// Random coefficients cancel torsion some of the time, so such a batch may go either way.
    /// No standard says what an empty one gives.
    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        match self.class {
            "batch-with-torsion" | "empty-batch" => matches!(outcome.status, Status::Ok | Status::Rejected),
            _ => self.expected(rule).as_ref() == Some(outcome),
        }
    }

    fn is_repeatable(&self) -> bool {
        self.class != "batch-with-torsion"
    }

    /// In every other class the model has one answer for the batch and for its shares.
    fn breach(&self, outcome: &Outcome, ask: &mut dyn FnMut(&Case) -> Outcome) -> Option<Breach> {
        if self.is_repeatable() || outcome.status.is_failure() {
            return None;
        }
        let related: Vec<Related> =
            self.shares.iter().map(|(case, _)| Related { case: case.clone(), outcome: ask(case) }).collect();
        let all_answered = related.iter().all(|share| share.outcome.is_answer());
        let disagrees = all_answered && related.iter().all(|share| share.outcome.is_ok()) != outcome.is_ok();
        disagrees.then_some(Breach { property: "batch-agreement", related, proof: Vec::new() })
    }
}
