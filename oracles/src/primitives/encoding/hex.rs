//! Hexadecimal, which RFC 4648 calls base16.

use std::sync::LazyLock;

use super::common::{
    Buffered, DECODE, ENCODE, ROUTES, SLICE, canonical_class, capacity, capacity_field, damage, data_field,
    invalid_character_class, short_buffer_class, text_field, wrong_case_class,
};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::primitives::examples;
use crate::primitives::settled::Settled;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Hex([Secret; 2]);

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "hex".to_owned(),
    about: "RFC 4648 base16, in either case".to_owned(),
    operations: vec![
        Operation::new(
            "encode",
            1,
            [data_field(), Field::choice("case", &["lower", "upper"]), capacity_field()],
        )
        .with_routes(ROUTES),
        Operation::new(
            "decode",
            3,
            [text_field(), Field::choice("case", &["any", "lower", "upper"]), capacity_field()],
        )
        .with_routes(ROUTES),
    ],
    rules: vec![
        Rule::profile("rfc4648", "two digits for each byte, in the case that was asked for"),
        Rule::habit("filling", "a buffer that is too small gets as much of the value as it holds"),
    ],
    classes: vec![
        canonical_class(),
        wrong_case_class(),
        Class::odd("odd-length", "One digit is left over. Accepting it drops or makes up half a byte."),
        invalid_character_class(),
        short_buffer_class(),
        Class::odd(
            "long-buffer",
            "The caller's buffer has room to spare. The call may refuse, but must not give a wrong value.",
        ),
    ],
});
const FILLING: usize = 1;

impl Hex {
    pub fn new() -> Self {
        Hex([ENCODE, DECODE]
            .map(|operation| Secret::key(operation, 96, move |data| ordinary(operation, data))))
    }
}

impl Primitive for Hex {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        let shape = source.byte();
        let choice = usize::from(shape >> 4) % if operation == ENCODE { 2 } else { 3 };
        let content = match shape % 8 {
            0 | 1 => source.rest().to_vec(),
            _ if operation == ENCODE => source.payload(512),
            shape => {
                let how = source.byte();
                let mut text = ::hex::encode(source.payload(512)).into_bytes();
                let is_upper = |_: &&mut u8| choice == 2 || (choice == 0 && source.dice.bool());
                text.iter_mut().filter(is_upper).for_each(u8::make_ascii_uppercase);
                if shape > 3 {
                    damage(&mut text, how, source);
                }
                text
            }
        };
        let capacity = capacity(route, needed(operation, &content), source);
        Case::new(operation).bytes(&content).number(choice).number(capacity)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let (content, choice, room) = (case.field(0), case.number_at(1), case.number_at(2));
        let needed = needed(case.operation(), content);
        let is_wrong = |byte: &u8| [false, byte.is_ascii_uppercase(), byte.is_ascii_lowercase()][choice];
        let reading = match () {
            () if case.operation() == ENCODE => Settled::ok(
                "canonical",
                if choice == 0 { ::hex::encode(content) } else { ::hex::encode_upper(content) },
            ),
            () if !content.iter().all(u8::is_ascii_hexdigit) => Settled::rejected("invalid-character"),
            () if content.iter().any(is_wrong) => Settled::rejected("wrong-case"),
            () if content.len() % 2 == 1 => Settled::rejected("odd-length"),
            () => {
                let digit = |symbol: u8| char::from(symbol).to_digit(16).unwrap_or(0) as u8;
                let value: Vec<u8> =
                    content.as_chunks().0.iter().map(|&[high, low]| digit(high) << 4 | digit(low)).collect();
                let held = if case.route() == SLICE { room.min(needed) } else { needed };
                Settled::ok("canonical", &value[..]).but_under(FILLING, Outcome::ok(&value[..held]))
            }
        };
        let misfit = if room < needed { "short-buffer" } else { "long-buffer" };
        Box::new(Buffered { reading, misfit: (case.route() == SLICE && room != needed).then_some(misfit) })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        ordinary(operation, &random_bytes(size, dice))
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::Mutants)
    }
}

fn needed(operation: u16, content: &[u8]) -> usize {
    if operation == ENCODE { content.len() * 2 } else { content.len() / 2 }
}

fn ordinary(operation: u16, data: &[u8]) -> Case {
    let content = if operation == ENCODE { data.to_vec() } else { ::hex::encode(data).into_bytes() };
    Case::new(operation).bytes(&content).number(0).number(0)
}
