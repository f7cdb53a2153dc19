//! Poseidon over BN254's scalar field, as in circomlib.

use std::sync::LazyLock;

use dissent_curves::poseidon::{MOST_INPUTS, hash};
use dissent_curves::{BigUint, BnG1, Point};

use super::classes;
use super::reader::{Departure, Reader};
use super::scalars;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::secret::Secret;
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Poseidon([Secret; 1]);

const LITTLE_ENDIAN: usize = 1;

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "poseidon".to_owned(),
    about: "the Poseidon hash of 1 to 16 elements of BN254's scalar field, with circomlib's parameters"
        .to_owned(),
    operations: vec![
        Operation::new("hash", 1, [Field::list("inputs"), Field::choice("byte_order", &["big", "little"])])
            .with_routes(&["plain", "unprepared", "unoptimised"]),
    ],
    rules: vec![
        Rule::profile(
            "circomlib",
            "circomlib's hash, of inputs that are 32 bytes long and below the modulus",
        ),
        Rule::habit("short-inputs", "an input of 1 to 31 bytes is padded"),
    ],
    classes: vec![
        classes::valid(),
        classes::empty(),
        Class::odd("too-many-inputs", "There are over 16 inputs, for which circomlib has no parameters."),
        Class::odd(
            "input-out-of-range",
            "An input is the modulus or more. Reducing it makes two inputs collide.",
        ),
        Class::odd("short-input", "An input is under 32 bytes long. Padding it makes two inputs collide."),
        Class::odd(
            "long-input",
            "An input is over 32 bytes long. Cutting or reducing it makes two inputs collide.",
        ),
    ],
});
const RULES: &[Departure] = &[Departure::NONE, Departure::overlooking(&["short-input"])];

impl Poseidon {
    pub fn new() -> Self {
        let build = |input: &[u8]| Case::new(0).list([scalars::secret(input)]).number(0);
        Poseidon([Secret { fixed: scalars::SECRETS, is_presumed: true, ..Secret::key(0, 32, build) }])
    }
}

impl Primitive for Poseidon {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        let (shape, order) = (source.byte(), BnG1::order());
        if shape == 0 {
            return Case::new(operation).list(source.rest().chunks(32)).number(0);
        }
        // The work grows with the square of the count, so the wide ones are rarer.
        let count = if source.dice.u8(..3) == 0 {
            match source.dice.usize(..=MOST_INPUTS + 1) {
                widest @ 13..=MOST_INPUTS if source.dice.u8(..3) != 0 => widest - 8,
                count => count,
            }
        } else {
            source.dice.usize(1..5)
        };
        let mut inputs: Vec<Vec<u8>> =
            (0..count).map(|_| scalars::word(&scalars::in_range(order, source))).collect();
        if let Some(input) = inputs.get_mut(source.dice.usize(..count.max(1))) {
            match shape % 8 {
                5 => *input = scalars::out_of_range(order, &BigUint::from_bytes_be(input), source),
                6 => *input = scalars::wrong_length(input, source),
                7 if source.dice.bool() => *input = BigUint::from_bytes_be(input).to_bytes_be(),
                _ => {}
            }
        }
        let byte_order = usize::from(shape >> 7);
        inputs.iter_mut().filter(|_| byte_order == LITTLE_ENDIAN).for_each(|input| input.reverse());
        Case::new(operation).list(inputs).number(byte_order)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let mut reader = Reader::new(RULES);
        let answer = digest(case, &mut reader);
        Box::new(reader.settle(answer.map(Outcome::ok), "valid"))
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        self.batch(operation, 2, size, dice).expect("two inputs are allowed")
    }

    fn batch(&self, operation: u16, count: usize, _size: usize, dice: &mut fastrand::Rng) -> Option<Case> {
        let inputs = (0..count).map(|_| scalars::word(&scalars::random(BnG1::order(), dice)));
        (count <= MOST_INPUTS).then(|| Case::new(operation).list(inputs).number(0))
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }
}

fn digest(case: &Case, reader: &mut Reader) -> Option<Vec<u8>> {
    let inputs = case.list_at(0);
    let ordered = |bytes: &[u8]| -> Vec<u8> {
        if case.number_at(1) == LITTLE_ENDIAN {
            bytes.iter().rev().copied().collect()
        } else {
            bytes.to_vec()
        }
    };
    reader.forbid(inputs.is_empty(), "empty-list")?;
    reader.forbid(inputs.len() > MOST_INPUTS, "too-many-inputs")?;
    reader.forbid(inputs.iter().any(|input| input.len() < 32), "short-input")?;
    reader.forbid(inputs.iter().any(|input| input.len() > 32), "long-input")?;
    let elements: Vec<BigUint> = inputs.iter().map(|input| BigUint::from_bytes_be(&ordered(input))).collect();
    reader.forbid(elements.iter().any(|element| element >= BnG1::order()), "input-out-of-range")?;
    if inputs.iter().any(|input| input.is_empty()) {
        return reader.fail("short-input");
    }
    Some(ordered(&scalars::word(&hash(&elements))))
}
