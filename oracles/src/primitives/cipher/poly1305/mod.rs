//! The one-time authenticator Poly1305.

mod model;
mod residue;

use self::model::extreme_limbs;
pub use self::model::{BLOCK, Key};
use crate::case::Case;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::primitives::cipher::common::{nearly_always_of, wrong_key_length};
use crate::primitives::examples;
use crate::primitives::hash::streaming;
use crate::primitives::settled::Settled;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, PLAIN, Rule, Spec};

pub struct Poly1305 {
    spec: Spec,
    secrets: [Secret; 2],
}

const MAC: u16 = 0;

impl Poly1305 {
    pub fn new() -> Self {
        let fields =
            [Field::bytes("key"), Field::bytes("message"), Field::numbers("chunks").only_on(&["stream"])];
        let spec = Spec {
            name: "poly1305".to_owned(),
            about: "the one-time authenticator of RFC 8439".to_owned(),
            operations: vec![Operation::new("mac", 1, fields).with_routes(&["plain", "stream"])],
            rules: vec![Rule::profile(
                "rfc8439",
                "the sum is reduced in full before the key's second half is added",
            )],
            classes: vec![
                Class::ordinary(
                    "ordinary",
                    "The input is ordinary, so a wrong answer fails to match everyone else's.",
                ),
                Class::odd(
                    "final-reduction",
                    "The sum is within five of a multiple of 2^130 - 5, where a carry must run through every limb.",
                ),
                wrong_key_length(),
            ],
        };
        let secrets = [
            Secret::key(MAC, 32, |key| case(key, &[1; 64], &[])),
            Secret { field: 1, ..Secret::key(MAC, 64, |message| case(&[1; 32], message, &[])) },
        ];
        Poly1305 { spec, secrets }
    }
}

impl Primitive for Poly1305 {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, _operation: u16, route: u16, source: &mut Source) -> Case {
        let shape = source.below(8);
        let key = if shape < 2 || source.dice.bool() {
            nearly_always_of(&[32], source)
        } else {
            extreme_key(source)
        };
        // Vector code takes four or eight blocks at a time.
        let mut message = match shape {
            0 => source.rest().to_vec(),
            1 | 2 => source.blocks(4 * BLOCK, 256),
            3 => source.blocks(BLOCK, 1024),
            _ => extreme_blocks(source),
        };
        let blocks = message.len() / BLOCK;
        if let (6.., 2.., Ok(key)) = (shape, blocks, key.as_slice().try_into()) {
            // The edge is met at the end, or else on the way.
            let end = BLOCK * source.dice.usize(2..=blocks);
            let steered = if shape == 6 { message.len() } else { end };
            Key::new(key).steer(&mut message[..steered], end, source);
        }
        let chunks = if route == PLAIN { Vec::new() } else { streaming::pieces(BLOCK, source) };
        case(&key, &message, &chunks)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let Ok(key) = case.field(0).try_into() else {
            return Box::new(Settled::rejected("wrong-key-length"));
        };
        let (key, message) = (Key::new(key), case.field(1));
        let sum = key.sum(message);
        let is_at_edge = match sum.parts() {
            (low, 0) => low < 5 && !message.is_empty(),
            (low, high) => high == 3 && low >= u128::MAX - 9,
        };
        Box::new(Settled::ok(if is_at_edge { "final-reduction" } else { "ordinary" }, key.finish(sum)))
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, _operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        case(&random_bytes(32, dice), &random_bytes(size, dice), &[])
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::Generated)
    }
}

fn case(key: &[u8], message: &[u8], chunks: &[usize]) -> Case {
    Case::new(MAC).bytes(key).bytes(message).numbers(chunks)
}

/// A small r keeps the pattern of a message's limbs, and the largest makes the widest products.
fn extreme_key(source: &mut Source) -> Vec<u8> {
    let [r, s] = [(); 2].map(|()| extreme_limbs(source));
    let r = source.roll(&[r, r, u128::MAX, u128::MAX, 1, 1, 2, 4]);
    [r.to_le_bytes(), s.to_le_bytes()].concat()
}

fn extreme_blocks(source: &mut Source) -> Vec<u8> {
    let kinds = [extreme_limbs(source), extreme_limbs(source), u128::MAX, 0];
    let count = source.dice.usize(1..=20);
    let mut message: Vec<u8> = (0..count).flat_map(|_| source.roll(&kinds).to_le_bytes()).collect();
    if source.dice.u8(..4) == 0 {
        message.truncate(message.len() - source.dice.usize(1..BLOCK));
    }
    message
}
