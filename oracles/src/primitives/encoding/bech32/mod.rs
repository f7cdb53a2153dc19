//! Bech32 and bech32m, as in BIP 173 and BIP 350.

mod codec;

use std::sync::LazyLock;

use self::codec::{CODE_LENGTH, LONGEST, LONGEST_PREFIX, Text};
use super::common::{
    DECODE, ENCODE, canonical_class, damage, data_field, invalid_character_class, regroup, text_field,
};
use crate::case::Case;
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Bech32([Secret; 2]);

fn variant_field() -> Field {
    Field::choice("variant", &["bech32", "bech32m"])
}

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "bech32".to_owned(),
    about: "bech32 and bech32m; decoding gives the prefix, a `1` and the data".to_owned(),
    operations: vec![
        Operation::new("encode", 1, [data_field(), Field::text("prefix"), variant_field()]),
        Operation::new("decode", 2, [text_field()]),
        Operation::new("check", 1, [text_field(), variant_field()]),
    ],
    // In the order of `codec::RULES`.
    rules: vec![
        Rule::profile("bip350", "either checksum, on at most 90 characters"),
        Rule::profile("bip173", "the same, but decoding takes only the first checksum"),
        Rule::habit("any-length", "a text may be of any length"),
        Rule::habit("bip173-any-length", "the same, with only the first checksum"),
        Rule::habit(
            "code-length",
            "a text may have 1,023 characters, and bits that are left over are dropped",
        ),
    ],
    classes: vec![
        canonical_class(),
        Class::odd("bech32m", "The checksum is BIP 350's, which older decoders refuse."),
        Class::odd(
            "other-variant",
            "The checksum is right for the other variant. Taking one for the other can lose funds.",
        ),
        Class::odd(
            "over-long",
            "The text has over 90 characters. Some formats need that, and the checksum promises less there.",
        ),
        Class::odd(
            "over-code-length",
            "The text has over 1,023 characters, where the checksum can miss two errors.",
        ),
        Class::odd(
            "bad-padding",
            "A whole symbol, or a set bit, is left over. Dropping it gives one value several texts.",
        ),
        Class::odd(
            "witness-address",
            "The text is a witness version and a program, whose symbols together aren't whole bytes. It is a valid address, which a call that decodes plain bytes may refuse.",
        ),
        Class::odd("mixed-case", "The text mixes upper and lower case, which both BIPs forbid."),
        Class::odd("bad-prefix", "The prefix is missing, over 83 characters long, or not printable ASCII."),
        Class::odd(
            "wrong-checksum",
            "The checksum is wrong or cut short, so accepting it lets a mistyped address by.",
        ),
        invalid_character_class(),
    ],
});

impl Bech32 {
    pub fn new() -> Self {
        Bech32(
            [ENCODE, DECODE]
                .map(|operation| Secret::key(operation, 32, move |data| ordinary(operation, data))),
        )
    }
}

impl Primitive for Bech32 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        let shape = source.byte();
        let (variant, case) = (usize::from(shape >> 7), Case::new(operation));
        let how = if shape.is_multiple_of(16) { 0 } else { source.byte() };
        let mut prefix: Vec<u8> = match source.dice.u8(..16) {
            0 => source.one_of(&[0, 1, LONGEST_PREFIX - 1, LONGEST_PREFIX, LONGEST_PREFIX + 1]),
            1..4 => source.one_of(&[1, 2, 5, 12]),
            _ => b"A8".to_vec(),
        };
        prefix.iter_mut().for_each(|byte| *byte = (b'!' + *byte % 94).to_ascii_lowercase());
        // The data is as long as it takes to bring the text to a limit, or else as the fuzzer has it.
        let limit =
            source.roll(&[LONGEST, LONGEST, LONGEST, LONGEST, 200, 512, CODE_LENGTH, CODE_LENGTH + 200]);
        let data = match shape % 16 {
            1..4 => {
                let symbols = (limit + source.dice.usize(..5)).saturating_sub(prefix.len() + 9);
                source.filler(symbols * 5 / 8)
            }
            _ => source.rest().to_vec(),
        };
        if operation == ENCODE {
            match shape % 16 {
                4 => prefix.make_ascii_uppercase(),
                5 => damage(&mut prefix, how, source),
                _ => {}
            }
            return case.bytes(&data).bytes(&prefix).number(variant);
        }
        let mut values = regroup(data.iter().copied(), 8, 5);
        match (shape % 16, values.last_mut()) {
            (4, Some(last)) => *last |= 1,
            (3 | 5, _) => values.push(0),
            (6, _) => damage(&mut prefix, how, source),
            _ => {}
        }
        let mut text = codec::write(&prefix, &values, variant);
        match shape % 16 {
            0 => text = data,
            7 => text.make_ascii_uppercase(),
            8..11 => damage(&mut text, how, source),
            // The weakness that bech32m mends: `q` may come before a final `p`.
            11 => text.insert(text.len() - 1, b'q'),
            _ => {}
        }
        if operation == DECODE {
            case.bytes(&text)
        } else {
            case.bytes(&text).number(variant ^ usize::from(how % 4 == 3))
        }
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        Box::new(Text(match case.operation() {
            ENCODE => codec::encode(case.field(1), case.field(0), case.number_at(2)),
            operation => codec::decode(case.field(0), (operation != DECODE).then(|| case.number_at(1))),
        }))
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        ordinary(operation, &random_bytes(size.min(32), dice))
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }

    /// Cutting breaks the checksum, so shorter texts are written anew.
    fn simpler(&self, case: &Case) -> Vec<Case> {
        let parsed = codec::parse(case.field(0)).ok().filter(|_| case.operation() != ENCODE);
        let Some((prefix, values, variant)) = parsed else { return Vec::new() };
        let cuts = [values.len(), values.len() / 16 * 8, 64, 8, values.len() % 8, 1];
        let shorter = cuts.into_iter().filter_map(|cut| values.get(..values.len().checked_sub(cut)?));
        let mut texts: Vec<Vec<u8>> = shorter.map(|values| codec::write(&prefix, values, variant)).collect();
        texts.extend([codec::write(b"a", &values, variant), codec::write(&prefix, &values, 0)]);
        texts.iter().map(|text| case.with_field(0, text)).filter(|simpler| simpler != case).collect()
    }
}

fn ordinary(operation: u16, data: &[u8]) -> Case {
    let (case, text) = (Case::new(operation), codec::write(b"key", &regroup(data.iter().copied(), 8, 5), 0));
    match operation {
        ENCODE => case.bytes(data).bytes(b"key").number(0),
        DECODE => case.bytes(&text),
        _ => case.bytes(&text).number(0),
    }
}
