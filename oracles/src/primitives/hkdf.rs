//! HKDF, as in RFC 5869, over each hash function.

use super::examples;
use super::hash::{Algorithm, streaming};
use super::settled::Settled;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Hkdf {
    hash: &'static Algorithm,
    spec: Spec,
    secrets: [Secret; 1],
}

const DERIVE: u16 = 0;
const MOST_BLOCKS: usize = 255;

fn info_field() -> Field {
    Field::bytes("info")
}

fn length_field() -> Field {
    Field::number("length")
}

fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            "derive",
            3,
            [
                Field::bytes("ikm"),
                info_field(),
                length_field(),
                Field::bytes("salt"),
                Field::numbers("chunks").only_on(&["stream"]),
            ],
        )
        .with_routes(&["plain", "stream"]),
        Operation::new("expand", 1, [Field::bytes("prk"), info_field(), length_field()]),
    ]
}

fn rules() -> Vec<Rule> {
    vec![
        Rule::profile("rfc5869", "up to 255 blocks of output, from inputs of any length"),
        Rule::habit("no-empty-key", "empty key material is refused"),
        Rule::habit("short-key", "a key of over 64 bytes to expand is a panic"),
    ]
}

const NO_EMPTY_KEY: usize = 1;
const SHORT_KEY: usize = 2;

fn classes() -> Vec<Class> {
    vec![
        Class::ordinary(
            "ordinary",
            "The input is ordinary, so a wrong answer gives two parties different keys.",
        ),
        Class::odd(
            "largest-output",
            "The output reaches its 255th block, where a counter of one byte is at its limit.",
        ),
        Class::odd(
            "over-long-output",
            "More than 255 blocks are asked for. A counter that wraps weakens the output.",
        ),
        Class::odd("empty-output", "No output is asked for, which a library may give or refuse."),
        Class::odd("empty-key", "The key material is empty, which RFC 5869 permits."),
        Class::odd(
            "unusual-prk",
            "The key to expand isn't one digest long. A library may refuse a shorter one.",
        ),
    ]
}

pub fn all() -> impl Iterator<Item = Hkdf> {
    Algorithm::keyable().map(|hash| {
        let (name, about) = (format!("hkdf-{}", hash.name), format!("HKDF over {}", hash.name));
        let secrets = [Secret::key(DERIVE, 32, |key| case(DERIVE, key, b"info", 64, b"a salt", &[]))];
        Hkdf {
            hash,
            spec: Spec { name, about, operations: operations(), rules: rules(), classes: classes() },
            secrets,
        }
    })
}

impl Primitive for Hkdf {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        let &Algorithm { block, size, .. } = self.hash;
        let key = match source.below(4) {
            0 => source.rest().to_vec(),
            1 => source.blocks(block, 1024),
            _ => source.filler(size),
        };
        let most = MOST_BLOCKS * size;
        // The largest output costs as much as a hundred others.
        let length = match source.dice.u8(..128) {
            0 => source.roll(&[most - size, most - size + 1, most - 1, most]),
            1 => source.dice.usize(..most),
            2..6 => source.roll(&[0, most + 1, most + size, most + size + 1]),
            _ => source.dice.usize(1..=3 * size + 1),
        };
        let [info, salt] = [(); 2].map(|()| match source.dice.u8(..16) {
            0..3 => Vec::new(),
            3 => source.one_of(&[block - 1, block, block + 1, 8 * block]),
            _ => source.up_to(2 * block),
        });
        let chunks = if route == 0 { Vec::new() } else { streaming::pieces(block, source) };
        case(operation, &key, &info, length, &salt, &chunks)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let (key, length, size) = (case.field(0), case.number_at(2), self.hash.size);
        let is_expansion = case.operation() != DERIVE;
        let output = || {
            let prk = if is_expansion { key.to_vec() } else { self.hash.hmac(case.field(3), &[key]) };
            let (mut output, mut block) = (Vec::new(), Vec::new());
            for counter in 1..=length.div_ceil(size) {
                block = self.hash.hmac(&prk, &[&block, case.field(1), &[counter as u8]]);
                output.extend(&block);
            }
            output.truncate(length);
            output
        };
        let mut settled = match length {
            _ if length > MOST_BLOCKS * size => Settled::rejected("over-long-output"),
            0 => Settled::ok("empty-output", []).or(Outcome::rejected()),
            _ if is_expansion && key.len() < size => {
                Settled::ok("unusual-prk", output()).or(Outcome::rejected())
            }
            _ if is_expansion && key.len() > size => Settled::ok("unusual-prk", output()),
            _ if key.is_empty() => Settled::ok("empty-key", output()),
            _ if length > (MOST_BLOCKS - 1) * size => Settled::ok("largest-output", output()),
            _ => Settled::ok("ordinary", output()),
        };
        if key.is_empty() {
            settled = settled.but_under(NO_EMPTY_KEY, Outcome::rejected());
        }
        if is_expansion && key.len() > 64 {
            settled = settled.but_under(SHORT_KEY, crate::outcome::Status::Panic);
        }
        Box::new(settled)
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let key = random_bytes(if operation == DERIVE { size } else { self.hash.size }, dice);
        case(operation, &key, b"info", 64, b"a salt", &[])
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }
}

fn case(operation: u16, key: &[u8], info: &[u8], length: usize, salt: &[u8], chunks: &[usize]) -> Case {
    let case = Case::new(operation).bytes(key).bytes(info).number(length);
    if operation == DERIVE { case.bytes(salt).numbers(chunks) } else { case }
}
