//! The groups of BLS12-381 and their pairing, in Zcash's encoding.

use std::sync::LazyLock;

use dissent_curves::{BigUint, Bls12381 as Bls, BlsG1, BlsG2, Curve, Hashed, Point};

use super::classes;
use super::form::Form::{self, Compressed};
use super::points::{self, Known, Pooled};
use super::reader::{Departure, Reader};
use super::scalars;
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Bls12381([Secret; 2]);

// Each of the first five is the operation on G1, and the next position is the same on G2.
const DECODE: u16 = 0;
const ADD: u16 = 2;
const MULTIPLY: u16 = 4;
const MULTI_MULTIPLY: u16 = 6;
const HASH: u16 = 8;
const PAIRING_CHECK: u16 = 10;

fn decoded_fields() -> Vec<Field> {
    vec![Field::bytes("point"), Field::choice("form", &["compressed", "uncompressed"])]
}

fn added_fields() -> Vec<Field> {
    vec![Field::bytes("left"), Field::bytes("right")]
}

fn multiplied_fields() -> Vec<Field> {
    vec![Field::bytes("scalar"), Field::bytes("point")]
}

fn summed_fields() -> Vec<Field> {
    vec![Field::list("scalars"), Field::list("points")]
}

fn hashed_fields() -> Vec<Field> {
    vec![Field::bytes("message"), Field::text("dst")]
}

const FORMS: [Form; 2] = [Compressed, Form::Uncompressed];

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "bls12-381".to_owned(),
    about: "the groups and the pairing of BLS12-381, with points in Zcash's encoding and RFC 9380's hashes"
        .to_owned(),
    operations: vec![
        Operation::new("decode-g1", 8, decoded_fields()),
        Operation::new("decode-g2", 6, decoded_fields()),
        Operation::new("add-g1", 3, added_fields()),
        Operation::new("add-g2", 2, added_fields()),
        Operation::new("multiply-g1", 3, multiplied_fields()),
        Operation::new("multiply-g2", 2, multiplied_fields()),
        Operation::new("multi-multiply-g1", 2, summed_fields()),
        Operation::new("multi-multiply-g2", 1, summed_fields()),
        Operation::new("hash-to-g1", 2, hashed_fields()),
        Operation::new("hash-to-g2", 1, hashed_fields()),
        Operation::new("pairing-check", 2, [Field::list("g1"), Field::list("g2")])
            .with_routes(&["plain", "one-by-one"]),
    ],
    rules: vec![
        Rule::profile(
            "zcash",
            "one encoding for each point, which must be in the subgroup; scalars below its order",
        ),
        Rule::habit(
            "any-curve",
            "a point that comes with its y must have the right order, on whatever curve",
        ),
        Rule::habit("panics-on-nothing", "a sum of no products is a panic"),
    ],
    classes: vec![
        classes::valid(),
        classes::wrong_length(),
        classes::wrong_flags(),
        classes::dirty_infinity(),
        classes::non_canonical(),
        classes::off_curve(),
        classes::outside_subgroup(),
        classes::infinity(),
        classes::related_points(),
        classes::empty(),
        Class::odd("zero-scalar", "A scalar is zero, so its product is the identity."),
        Class::odd(
            "scalar-out-of-range",
            "A scalar is the group's order or more, so it is a second name for another.",
        ),
        Class::odd("empty-dst", "The domain separation tag is empty, which RFC 9380 forbids."),
        Class::odd(
            "long-dst",
            "The domain separation tag is over 255 bytes long. RFC 9380 has it hashed first.",
        ),
    ],
});
const RULES: &[Departure] = &[Departure::NONE, Departure::overlooking(&["off-curve"]), Departure::NONE];
const PANICS_ON_NOTHING: usize = 2;

impl Bls12381 {
    pub fn new() -> Self {
        let secret = |operation: u16, point: Vec<u8>| Secret {
            fixed: scalars::SECRETS,
            ..Secret::key(operation, 32, move |scalar| {
                Case::new(operation).bytes(&scalars::secret(scalar)).bytes(&point)
            })
        };
        let (g1, g2) = (Compressed.encode(BlsG1::generator()), Compressed.encode(BlsG2::generator()));
        Bls12381([secret(MULTIPLY, g1), secret(MULTIPLY + 1, g2)])
    }
}

impl Primitive for Bls12381 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        match operation {
            PAIRING_CHECK => {
                let (shape, count) = (source.byte(), source.roll(&[0, 1, 2, 2, 2, 2, 3, 3, 5, 9]));
                let (left, right) = points::pairs::<BlsG1, BlsG2>(count, shape % 4 != 0, source);
                Case::new(operation)
                    .list(points::encoded(Compressed, &left, shape >= 0xe0, source))
                    .list(points::encoded(Compressed, &right, (0xc0..0xe0).contains(&shape), source))
            }
            _ if operation.is_multiple_of(2) => generate::<BlsG1>(operation, source),
            _ => generate::<BlsG2>(operation, source),
        }
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let mut reader = Reader::new(RULES);
        let answer = match case.operation() {
            PAIRING_CHECK => check_pairing(case, &mut reader),
            operation if operation.is_multiple_of(2) => compute::<BlsG1>(case, &mut reader),
            _ => compute::<BlsG2>(case, &mut reader),
        };
        let mut settled = reader.settle(answer.map(Outcome::ok), "valid");
        if reader.saw("empty-list") || reader.saw("empty-dst") {
            settled = settled.or(Outcome::rejected());
        }
        if reader.saw("empty-list") {
            settled = settled.but_under(PANICS_ON_NOTHING, Status::Panic);
        }
        Box::new(settled)
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        match operation {
            MULTI_MULTIPLY..HASH | PAIRING_CHECK => self
                .batch(operation, if operation == PAIRING_CHECK { 2 } else { 8 }, size, dice)
                .expect("it takes lists"),
            _ if operation.is_multiple_of(2) => honest::<BlsG1>(operation, size, dice),
            _ => honest::<BlsG2>(operation, size, dice),
        }
    }

    fn batch(&self, operation: u16, count: usize, _size: usize, dice: &mut fastrand::Rng) -> Option<Case> {
        let mut column =
            |item: fn(&mut fastrand::Rng) -> Vec<u8>| (0..count).map(|_| item(dice)).collect::<Vec<_>>();
        let (left, right) = match operation {
            MULTI_MULTIPLY => (column(random_scalar), column(random_point::<BlsG1>)),
            PAIRING_CHECK => (column(random_point::<BlsG1>), column(random_point::<BlsG2>)),
            _ if operation == MULTI_MULTIPLY + 1 => (column(random_scalar), column(random_point::<BlsG2>)),
            _ => return None,
        };
        Some(Case::new(operation).list(left).list(right))
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }
}

/// The tag of the signature scheme that hashes to this group. Some libraries take no other.
fn usual_dst<P: Point>() -> Vec<u8> {
    super::bls::dst::<P>(0)
}

fn random_point<P: Pooled>(dice: &mut fastrand::Rng) -> Vec<u8> {
    Compressed.encode(Known::<P>::random(dice).point)
}

fn random_scalar(dice: &mut fastrand::Rng) -> Vec<u8> {
    scalars::word(&scalars::random(BlsG1::order(), dice))
}

fn honest<P: Pooled>(operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
    let case = Case::new(operation);
    match operation & !1 {
        DECODE => case.bytes(&random_point::<P>(dice)).number(0),
        ADD => case.bytes(&random_point::<P>(dice)).bytes(&random_point::<P>(dice)),
        MULTIPLY => case.bytes(&random_scalar(dice)).bytes(&random_point::<P>(dice)),
        _ => case.bytes(&random_bytes(size, dice)).bytes(&usual_dst::<P>()),
    }
}

fn generate<P: Pooled>(operation: u16, source: &mut Source) -> Case {
    let (case, shape) = (Case::new(operation), source.byte());
    let points = |count: usize, source: &mut Source| {
        points::encoded(Compressed, &Known::<P>::several(count, source), shape >= 0xd0, source)
    };
    match operation & !1 {
        DECODE => {
            let (form, point) = (usize::from(shape >> 7), Known::<P>::beside(&[], source).point);
            let bytes = match shape % 16 {
                0 => source.rest().to_vec(),
                1..4 => FORMS[form].encode(point),
                4 => FORMS[1 - form].encode(point),
                _ => points::spoiled(FORMS[form], point, source),
            };
            case.bytes(&bytes).number(form)
        }
        ADD => points(2, source).iter().fold(case, |case, point| case.bytes(point)),
        MULTIPLY => case.bytes(&scalars::any(P::order(), 8, source)).bytes(&points(1, source)[0]),
        MULTI_MULTIPLY => {
            // Libraries change their method, and then their window, as the count grows.
            let count = match source.dice.u8(..64) {
                0 => source.roll(&[63, 64, 65, 130]),
                1..5 => source.roll(&[16, 31, 32, 33]),
                _ => source.dice.usize(..7),
            };
            let rarity = (8 * count.clamp(1, 31)) as u8;
            let mut all: Vec<_> = (0..count).map(|_| scalars::any(P::order(), rarity, source)).collect();
            // Equal scalars send their points to the same buckets.
            if shape % 4 == 3 {
                all = all.iter().take(1).cycle().take(count).cloned().collect();
            }
            case.list(all).list(points(count, source))
        }
        _ => {
            let dst = match shape % 4 {
                0 | 1 => usual_dst::<P>(),
                2 => source.up_to(64),
                _ => source.one_of(&[0, 1, 254, 255, 256, 257, 600]),
            };
            case.bytes(&source.payload(256)).bytes(&dst)
        }
    }
}

fn compute<P: Hashed>(case: &Case, reader: &mut Reader) -> Option<Vec<u8>> {
    let (first, second) = (case.field(0), case.field(1));
    let result = match case.operation() & !1 {
        DECODE => reader.point(FORMS[case.number_at(1)], first)?,
        ADD => {
            let points: Vec<P> = reader.points(Compressed, &[first, second])?;
            reader.compare(&points, "equal-or-opposite-points");
            points[0] + points[1]
        }
        MULTIPLY => sum(&[first], &[second], reader)?,
        MULTI_MULTIPLY => sum(&case.list_at(0), &case.list_at(1), reader)?,
        _ => {
            reader.remark(second.is_empty(), "empty-dst");
            reader.remark(second.len() > 255, "long-dst");
            P::hash(first, second)
        }
    };
    Some(Compressed.encode(result))
}

fn sum<P: Point>(scalars: &[&[u8]], points: &[&[u8]], reader: &mut Reader) -> Option<P> {
    let scalars = scalars.iter().map(|scalar| reader.scalar::<P>(scalar, "scalar-out-of-range"));
    let scalars: Vec<BigUint> = scalars.collect::<Option<_>>()?;
    reader.remark(scalars.is_empty(), "empty-list");
    reader.remark(scalars.contains(&BigUint::ZERO), "zero-scalar");
    let points: Vec<P> = reader.points(Compressed, points)?;
    reader.compare(&points, "equal-or-opposite-points");
    Some(points.iter().zip(&scalars).fold(P::identity(), |sum, (point, scalar)| sum + point.times(scalar)))
}

/// One byte: whether the product of the pairings is one.
fn check_pairing(case: &Case, reader: &mut Reader) -> Option<Vec<u8>> {
    let (left, right) =
        (reader.points(Compressed, &case.list_at(0))?, reader.points(Compressed, &case.list_at(1))?);
    reader.remark(left.is_empty(), "empty-list");
    Some(vec![Bls::pairs_to_one(&left.into_iter().zip(right).collect::<Vec<_>>()).into()])
}
