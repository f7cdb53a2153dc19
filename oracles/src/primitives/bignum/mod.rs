//! Integer arithmetic: `bigint` on natural numbers of any size, and `uint` at a fixed width.

mod builder;
mod conversion;
mod division;
mod generate;
mod model;
mod natural;
mod operands;
mod reading;
mod spec;
#[cfg(test)]
mod tests;

use self::natural::Natural;
use self::spec::*;
use super::examples;
use crate::case::Case;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct Bignum {
    precision: Precision,
    spec: Spec,
    secrets: [Secret; 2],
}

/// The bytes in the operands that are timed. They fill the first width.
const TIMED_LENGTH: usize = 32;

pub fn all() -> impl Iterator<Item = Bignum> {
    [Precision::Arbitrary, Precision::Fixed].into_iter().map(|precision| {
        let factor = Secret::key(MODULAR_MULTIPLY, TIMED_LENGTH, move |secret| {
            plain_case(precision, MODULAR_MULTIPLY, &[secret, &[0x5a; TIMED_LENGTH], &prime()])
        });
        let exponent = Secret::key(MODULAR_POWER, TIMED_LENGTH, move |secret| {
            plain_case(precision, MODULAR_POWER, &[&[0x5a; TIMED_LENGTH], secret, &prime()])
        });
        Bignum { precision, spec: spec(precision), secrets: [factor, Secret { field: 1, ..exponent }] }
    })
}

impl Primitive for Bignum {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        generate::case(self.precision, operation, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        model::read(self.precision, case)
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    /// Operands have 256 bits, or 128 where the result would outgrow that. There is no message to have a size.
    fn honest(&self, operation: u16, _size: usize, dice: &mut fastrand::Rng) -> Case {
        let (mut a, mut b) = (random_bytes(TIMED_LENGTH, dice), random_bytes(TIMED_LENGTH, dice));
        (a[0], b[0]) = (a[0] >> 2 | 0x40, b[0] >> 2);
        let half = TIMED_LENGTH / 2;
        let case = |fields: &[&[u8]]| plain_case(self.precision, operation, fields);
        match operation {
            ADD | SUBTRACT | GCD => case(&[&a, &b]),
            MULTIPLY => case(&[&a[..half], &b[..half]]),
            SQUARE => case(&[&a[..half]]),
            DIVIDE | REMAINDER => case(&[&a, &b[..half]]),
            SHIFT_LEFT | SHIFT_RIGHT if self.precision == Precision::Fixed => case(&[&a[..half], &[77]]),
            SHIFT_LEFT | SHIFT_RIGHT => Case::new(operation).bytes(&a[..half]).number(77),
            MODULAR_MULTIPLY | MODULAR_POWER => case(&[&a, &b, &prime()]),
            MODULAR_INVERSE => case(&[&a, &prime()]),
            FROM_TEXT => case(&[&conversion::to_text(&Natural::from_bytes(&a), 10)]),
            FROM_FLOAT => case(&[&conversion::F64.encode(&Natural::from_bytes(&a))]),
            _ => case(&[&a]),
        }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::Generated)
    }
}

/// A case with these byte strings, and the first option of each choice.
fn plain_case(precision: Precision, operation: u16, fields: &[&[u8]]) -> Case {
    let has_own_choice = matches!(operation, TO_TEXT | FROM_TEXT | TO_FLOAT);
    let mut choices = usize::from(has_own_choice);
    if precision == Precision::Fixed {
        choices += 1 + usize::from(overflow_options(operation).is_some());
    }
    let case = fields.iter().fold(Case::new(operation), |case, field| case.bytes(field));
    (0..choices).fold(case, |case, _| case.number(0))
}

/// 2^256 - 189, the largest prime of that width.
fn prime() -> [u8; TIMED_LENGTH] {
    let mut prime = [0xff; TIMED_LENGTH];
    prime[TIMED_LENGTH - 1] -= 188;
    prime
}
