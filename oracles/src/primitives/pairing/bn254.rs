//! BN254, as Ethereum's precompiles have it in EIP-196 and EIP-197.

use std::sync::LazyLock;

use dissent_curves::{BigUint, BnG1, BnG2, Curve, Point};

use super::classes;
use super::form::Form::Ethereum;
use super::points::{self, Known};
use super::reader::{Departure, Reader};
use super::scalars;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::secret::Secret;
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Bn254([Secret; 1]);

const ADD: u16 = 0;
const MULTIPLY: u16 = 1;
const PAIRING_CHECK: u16 = 2;
const EXCHANGE: u16 = 3;

fn input_fields() -> Vec<Field> {
    vec![Field::bytes("input")]
}

const G1: usize = 64;
const PAIR: usize = 192;

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "bn254".to_owned(),
    about: "addition, multiplication and the pairing check of BN254, as in EIP-196 and EIP-197".to_owned(),
    operations: vec![
        Operation::new("add", 10, input_fields()),
        Operation::new("multiply", 12, input_fields()),
        Operation::new("pairing-check", 9, input_fields()).with_routes(&["plain", "one-by-one"]),
        Operation::new(
            "three-party-exchange",
            1,
            [Field::bytes("secret_a"), Field::bytes("secret_b"), Field::bytes("secret_c")],
        ),
    ],
    rules: vec![Rule::profile("ethereum", "EIP-196 and EIP-197")],
    classes: vec![
        classes::valid(),
        classes::wrong_length(),
        classes::non_canonical(),
        classes::off_curve(),
        classes::outside_subgroup(),
        classes::infinity(),
        classes::related_points(),
        classes::empty(),
        Class::odd("short-input", "The input is short. EIP-196 pads it with zeros."),
        Class::odd("long-input", "The input is long. EIP-196 ignores the rest."),
        Class::odd(
            "zero-scalar",
            "A scalar is a multiple of the group's order, so its product is the identity.",
        ),
        Class::odd("large-scalar", "A scalar is over the group's order, which EIP-196 allows."),
    ],
});

impl Bn254 {
    pub fn new() -> Self {
        let build = |secret: &[u8]| {
            Case::new(EXCHANGE).bytes(&scalars::secret(secret)).bytes(&[1; 32]).bytes(&[2; 32])
        };
        // Ethereum gives these libraries public values only, and none of them claims to keep a secret.
        Bn254([Secret { fixed: scalars::SECRETS, is_presumed: true, ..Secret::key(EXCHANGE, 32, build) }])
    }
}

impl Primitive for Bn254 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        let (shape, case) = (source.byte(), Case::new(operation));
        let scalar = |source: &mut Source| {
            let scalar = scalars::in_range(BnG1::order(), source);
            if source.dice.u8(..6) == 0 {
                scalars::out_of_range(BnG1::order(), &scalar, source)
            } else {
                scalars::word(&scalar)
            }
        };
        let points = |count: usize, source: &mut Source| {
            points::encoded(Ethereum, &Known::<BnG1>::several(count, source), shape >= 0xb0, source).concat()
        };
        let mut input = match operation {
            EXCHANGE => return (0..3).fold(case, |case, _| case.bytes(&scalar(source))),
            _ if shape % 64 == 0 => source.rest().to_vec(),
            ADD => points(2, source),
            MULTIPLY => [points(1, source), scalar(source)].concat(),
            _ => {
                let count = source.roll(&[0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4, 9]);
                let (left, right) = points::pairs::<BnG1, BnG2>(count, shape % 4 != 1, source);
                let left = points::encoded(Ethereum, &left, shape >= 0xe0, source);
                let right = points::encoded(Ethereum, &right, (0x90..0xe0).contains(&shape), source);
                left.into_iter().zip(right).flat_map(|(p, q)| [p, q]).flatten().collect()
            }
        };
        match shape % 16 {
            14 => input.truncate(source.roll(&[0, 32, G1, G1 + 1, input.len().saturating_sub(1)])),
            15 => input.extend(source.one_of(&[1, 32, G1])),
            _ => {}
        }
        case.bytes(&input)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let mut reader = Reader::new(&[Departure::NONE]);
        let answer = answer(case, &mut reader);
        Box::new(reader.settle(answer.map(Outcome::ok), "valid"))
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let point = |dice: &mut fastrand::Rng| Ethereum.encode(Known::<BnG1>::random(dice).point);
        let scalar = |dice: &mut fastrand::Rng| scalars::word(&scalars::random(BnG1::order(), dice));
        match operation {
            ADD => Case::new(ADD).bytes(&[point(dice), point(dice)].concat()),
            MULTIPLY => Case::new(MULTIPLY).bytes(&[point(dice), scalar(dice)].concat()),
            EXCHANGE => (0..3).fold(Case::new(EXCHANGE), |case, _| case.bytes(&scalar(dice))),
            _ => self.batch(operation, 2, size, dice).expect("it takes pairs"),
        }
    }

    fn batch(&self, operation: u16, count: usize, _size: usize, dice: &mut fastrand::Rng) -> Option<Case> {
        let pair = |_| {
            [
                Ethereum.encode(Known::<BnG1>::random(dice).point),
                Ethereum.encode(Known::<BnG2>::random(dice).point),
            ]
        };
        let input = (0..count).flat_map(pair).flatten();
        (operation == PAIRING_CHECK).then(|| Case::new(PAIRING_CHECK).bytes(&input.collect::<Vec<_>>()))
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }

    /// A pairing check is cut by whole pairs, where the minimiser cuts by powers of two.
    fn simpler(&self, case: &Case) -> Vec<Case> {
        let input = case.field(0);
        let pairs = if case.operation() == PAIRING_CHECK { input.len() / PAIR } else { 0 };
        let without =
            |at: usize| case.with_field(0, &[&input[..at * PAIR], &input[(at + 1) * PAIR..]].concat());
        (0..pairs.min(16)).map(without).collect()
    }
}

fn answer(case: &Case, reader: &mut Reader) -> Option<Vec<u8>> {
    let padded = |length: usize, reader: &mut Reader| {
        let mut input = case.field(0).to_vec();
        reader.remark(input.len() < length, "short-input");
        reader.remark(input.len() > length, "long-input");
        input.resize(length, 0);
        input
    };
    let scalar = |bytes: &[u8], reader: &mut Reader| {
        let scalar = BigUint::from_bytes_be(bytes);
        reader.remark(scalar > *BnG1::order(), "large-scalar");
        reader.remark(&scalar % BnG1::order() == BigUint::ZERO, "zero-scalar");
        scalar
    };
    // The first group is the whole curve.
    let point = |bytes: &[u8], reader: &mut Reader| reader.curve_point::<BnG1>(Ethereum, bytes);
    match case.operation() {
        ADD => {
            let input = padded(2 * G1, reader);
            let points = [point(&input[..G1], reader)?, point(&input[G1..], reader)?];
            reader.compare(&points, "equal-or-opposite-points");
            Some(Ethereum.encode(points[0] + points[1]))
        }
        MULTIPLY => {
            let input = padded(G1 + 32, reader);
            Some(Ethereum.encode(point(&input[..G1], reader)?.times(&scalar(&input[G1..], reader))))
        }
        PAIRING_CHECK => {
            reader.forbid(!case.field(0).len().is_multiple_of(PAIR), "wrong-length")?;
            reader.remark(case.field(0).is_empty(), "empty-list");
            let pair =
                |bytes: &[u8]| Some((point(&bytes[..G1], reader)?, reader.point(Ethereum, &bytes[G1..])?));
            let pairs: Vec<_> = case.field(0).chunks(PAIR).map(pair).collect::<Option<_>>()?;
            Some(scalars::word(&dissent_curves::Bn254::pairs_to_one(&pairs).into()))
        }
        // Joux's exchange. The first byte says that the three parties get one key, the second that it is trivial.
        _ => {
            reader.forbid(case.fields().any(|secret| secret.len() != 32), "wrong-length")?;
            case.fields().for_each(|secret| drop(scalar(secret, reader)));
            Some(vec![1, reader.saw("zero-scalar").into()])
        }
    }
}
