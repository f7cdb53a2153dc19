//! Base32, as in RFC 4648.

mod codec;

use std::sync::LazyLock;

use self::codec::{Decoding, Form, PAD};
use super::common::{
    Buffered, DECODE, ENCODE, ROUTES, SLICE, canonical_class, capacity, capacity_field, damage, data_field,
    invalid_character_class, short_buffer_class, text_field, wrong_case_class,
};
use crate::case::Case;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::primitives::examples;
use crate::primitives::settled::Settled;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Base32([Secret; 2]);

fn fields(content: Field) -> [Field; 5] {
    [
        content,
        Field::choice("alphabet", &["standard", "hex"]),
        Field::choice("padding", &["yes", "no"]),
        Field::choice("case", &["upper", "lower"]),
        capacity_field(),
    ]
}

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "base32".to_owned(),
    about: "RFC 4648 base32: both alphabets, padded and unpadded, in either case".to_owned(),
    operations: vec![
        Operation::new("encode", 1, fields(data_field())).with_routes(ROUTES),
        Operation::new("decode", 3, fields(text_field())).with_routes(ROUTES),
    ],
    rules: vec![
        Rule::profile("rfc4648", "canonical RFC 4648: one text for each value"),
        Rule::habit("concatenating", "padded texts may follow one another"),
        Rule::habit("any-trailing-bits", "trailing bits pass"),
        Rule::habit("unchecked", "any length and trailing bits pass, and a padded decoder reads `=` as zero"),
        Rule::habit("unchecked-any-case", "the same in either case, and whether padded or not"),
    ],
    classes: vec![
        canonical_class(),
        Class::odd(
            "trailing-bits",
            "The unused bits of the last symbol are set. Ignoring them gives one value up to 16 texts, which defeats checks made on the text.",
        ),
        Class::odd(
            "missing-padding",
            "The final `=` signs are absent. Accepting that gives one value two texts.",
        ),
        Class::odd(
            "unexpected-padding",
            "An unpadded decoder is given `=`. Accepting it gives one value a second text.",
        ),
        Class::odd(
            "wrong-padding",
            "There are too few `=` signs, or too many. Accepting that gives one value several texts.",
        ),
        Class::odd(
            "concatenated",
            "Data follows a padded block, so two services can read one text differently.",
        ),
        Class::odd(
            "misplaced-padding",
            "An `=` stands where no block ends. Decoders that accept it disagree on the value.",
        ),
        Class::odd(
            "bad-length",
            "The last block has 1, 3 or 6 symbols, which no value gives. Accepting it silently drops data.",
        ),
        wrong_case_class(),
        invalid_character_class(),
        short_buffer_class(),
    ],
});

impl Base32 {
    /// The length needs no padding, whose place is public.
    pub fn new() -> Self {
        let secret = |operation| Secret::key(operation, 100, move |data| ordinary(operation, data));
        Base32([secret(ENCODE), Secret { public_tail: 6, ..secret(DECODE) }])
    }
}

impl Primitive for Base32 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        let shape = source.byte();
        let choices = [5, 6, 7].map(|bit| usize::from(shape >> bit & 1));
        let content = match shape % 8 {
            0 | 1 => source.rest().to_vec(),
            _ if operation == ENCODE => source.payload(512),
            shape => {
                let (form, changes) = (Form::new(choices), [source.byte(), source.byte()]);
                let mut text = form.encode(&source.payload(512));
                changes[..[0, 1, 1, 1, 1, 2][usize::from(shape - 2)]]
                    .iter()
                    .for_each(|&how| alter(&mut text, how, form, source));
                text
            }
        };
        let case = choices.into_iter().fold(Case::new(operation).bytes(&content), Case::number);
        case.number(capacity(route, enough(operation, &content), source))
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let is_short = case.route() == SLICE && case.number_at(4) < enough(case.operation(), case.field(0));
        let misfit = is_short.then_some("short-buffer");
        match case.operation() {
            ENCODE => Box::new(Buffered {
                reading: Settled::ok("canonical", Form::of(case).encode(case.field(0))),
                misfit,
            }),
            _ => Box::new(Buffered { reading: Decoding::read(case), misfit }),
        }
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

    fn simpler(&self, case: &Case) -> Vec<Case> {
        let repairs =
            if case.operation() == DECODE { Form::of(case).repairs(case.field(0)) } else { Vec::new() };
        repairs.iter().map(|text| case.with_field(0, text)).collect()
    }
}

fn alter(text: &mut Vec<u8>, how: u8, form: Form, source: &mut Source) {
    let count = text.iter().rposition(|&byte| byte != PAD).map_or(0, |last| last + 1);
    match how % 12 {
        0 if count > 0 => {
            text[count - 1] = form.symbol(form.value(text[count - 1]).unwrap_or(0) | 1 << source.dice.u8(..4))
        }
        1 => text.truncate(count),
        2 => text.resize(count + source.dice.usize(1..=9), PAD),
        3 => text.extend(form.encode(&source.up_to(6))),
        4 | 5 => {
            text.truncate(count);
            text.push(form.symbol(source.dice.u8(..2)));
            text.resize(if form.padded { text.len().next_multiple_of(8) } else { text.len() }, PAD);
        }
        how => damage(text, how, source),
    }
}

/// Libraries may ask for room by whole blocks, before they know how much padding there is.
fn enough(operation: u16, content: &[u8]) -> usize {
    if operation == ENCODE { content.len().div_ceil(5) * 8 } else { content.len().div_ceil(8) * 5 }
}

fn ordinary(operation: u16, data: &[u8]) -> Case {
    let content = if operation == ENCODE { data } else { &Form::new([0; 3]).encode(data) };
    [0; 4].into_iter().fold(Case::new(operation).bytes(content), Case::number)
}
