//! Base58 in Bitcoin's alphabet, with and without its checksum.

use std::sync::LazyLock;

use sha2::{Digest, Sha256};

use super::common::{
    Buffered, DECODE, ENCODE, ROUTES, SLICE, canonical_class, capacity, capacity_field, damage, data_field,
    invalid_character_class, position, short_buffer_class, text_field,
};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::primitives::settled::Settled;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Base58([Secret; 2]);

const ALPHABET: &[u8; 58] = b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
fn check_field() -> Field {
    Field::choice("check", &["no", "yes"])
}

const CHECKSUM: usize = 4;
/// Changing base takes quadratic time, so generators stay short, and the model says nothing of very long input.
const LONGEST: usize = 600;
const LONGEST_MODELLED: usize = 16 << 10;

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "base58".to_owned(),
    about: "Bitcoin's base58 and Base58Check".to_owned(),
    operations: vec![
        Operation::new("encode", 1, [data_field(), check_field(), capacity_field()]).with_routes(ROUTES),
        Operation::new("decode", 2, [text_field(), check_field(), capacity_field()]).with_routes(ROUTES),
    ],
    rules: vec![Rule::profile("bitcoin", "a `1` for each leading zero byte, and no white space")],
    classes: vec![
        canonical_class(),
        Class::odd(
            "leading-zeros",
            "The value starts with zero bytes, which a plain change of base would lose.",
        ),
        Class::odd(
            "wrong-checksum",
            "The checksum is wrong or cut short, so accepting it lets a mistyped address by.",
        ),
        invalid_character_class(),
        short_buffer_class(),
    ],
});

struct Unmodelled;

impl Reading for Unmodelled {
    fn class(&self) -> &'static str {
        "canonical"
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        None
    }
}

impl Base58 {
    pub fn new() -> Self {
        Base58(
            [ENCODE, DECODE]
                .map(|operation| Secret::key(operation, 32, move |data| ordinary(operation, data))),
        )
    }
}

impl Primitive for Base58 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        let (shape, is_checked) = (source.byte(), source.dice.bool());
        let how = if shape % 8 == 0 { 0 } else { source.byte() };
        let mut content = source.payload(512);
        content.truncate(LONGEST);
        if shape % 8 != 0 {
            content.splice(..0, vec![0; source.roll(&[0, 0, 0, 1, 2, 9])]);
        }
        if operation == DECODE && shape % 8 != 0 {
            content = encode(&content, is_checked);
            if shape % 8 > 4 {
                damage(&mut content, how, source);
            }
        }
        let capacity = capacity(route, answer(operation, &content, is_checked).1, source);
        Case::new(operation).bytes(&content).number(is_checked.into()).number(capacity)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        if case.field(0).len() > LONGEST_MODELLED {
            return Box::new(Unmodelled);
        }
        let (reading, enough) = answer(case.operation(), case.field(0), case.number_at(1) == 1);
        Box::new(Buffered {
            reading,
            misfit: (case.route() == SLICE && case.number_at(2) < enough).then_some("short-buffer"),
        })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        ordinary(operation, &random_bytes(size.min(LONGEST), dice))
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }
}

/// With the room that it takes, checksum included.
fn answer(operation: u16, content: &[u8], is_checked: bool) -> (Settled, usize) {
    let class = |data: &[u8]| if data.first() == Some(&0) { "leading-zeros" } else { "canonical" };
    if operation == ENCODE {
        let text = encode(content, is_checked);
        return (Settled::ok(class(content), &text[..]), text.len());
    }
    let Some(digits) = content.iter().map(|&symbol| position(ALPHABET, symbol)).collect::<Option<Vec<u8>>>()
    else {
        return (Settled::rejected("invalid-character"), content.len());
    };
    let whole = rebase(&digits, 58, 256);
    let data = &whole[..whole.len().saturating_sub(if is_checked { CHECKSUM } else { 0 })];
    let is_right = !is_checked || with_checksum(data) == whole;
    (if is_right { Settled::ok(class(data), data) } else { Settled::rejected("wrong-checksum") }, whole.len())
}

fn encode(data: &[u8], is_checked: bool) -> Vec<u8> {
    let data = if is_checked { &with_checksum(data) } else { data };
    rebase(data, 256, 58).into_iter().map(|digit| ALPHABET[usize::from(digit)]).collect()
}

fn with_checksum(data: &[u8]) -> Vec<u8> {
    [data, &Sha256::digest(Sha256::digest(data))[..CHECKSUM]].concat()
}

/// Leading zeros are kept, one for one.
fn rebase(digits: &[u8], from: u32, to: u32) -> Vec<u8> {
    let mut lowest_first: Vec<u8> = Vec::new();
    for &digit in digits {
        let mut carry = u32::from(digit);
        for place in &mut lowest_first {
            carry += u32::from(*place) * from;
            (*place, carry) = ((carry % to) as u8, carry / to);
        }
        while carry > 0 {
            lowest_first.push((carry % to) as u8);
            carry /= to;
        }
    }
    digits.iter().copied().take_while(|&digit| digit == 0).chain(lowest_first.into_iter().rev()).collect()
}

fn ordinary(operation: u16, data: &[u8]) -> Case {
    let content = if operation == ENCODE { data } else { &encode(data, false) };
    Case::new(operation).bytes(content).number(0).number(0)
}
