//! Base64, as in RFC 4648.

mod codec;
mod generate;
mod oddities;
mod reading;
mod runtimes;
mod spec;

use self::codec::{Alphabet, Form};
use self::spec::{CONTENT, DECODE, ENCODE, SPEC, case, form_of};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct Base64;

/// Keys are often kept in base64. The length is one that needs no padding, which is public.
static SECRETS: [Secret; 2] = [
    Secret {
        operation: ENCODE,
        field: CONTENT,
        length: 96,
        public_head: 0,
        public_tail: 0,
        fresh: 0,
        fixed: Fixed::USUAL,
        build: &|data| ordinary(ENCODE, data),
        is_presumed: false,
        computed: None,
    },
    Secret {
        operation: DECODE,
        field: CONTENT,
        length: 96,
        public_head: 0,
        public_tail: 2,
        fresh: 0,
        fixed: Fixed::USUAL,
        build: &|data| ordinary(DECODE, data),
        is_presumed: false,
        computed: None,
    },
];

impl Primitive for Base64 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        generate::case(operation, route, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        Box::new(reading::Text::read(case))
    }

    fn examples(&self) -> Vec<Example> {
        // RFC 4648, sections 9 and 10.
        let pairs: [(&[u8], &str); 10] = [
            (b"", ""),
            (b"f", "Zg=="),
            (b"fo", "Zm8="),
            (b"foo", "Zm9v"),
            (b"foob", "Zm9vYg=="),
            (b"fooba", "Zm9vYmE="),
            (b"foobar", "Zm9vYmFy"),
            (b"\x14\xfb\x9c\x03\xd9\x7e", "FPucA9l+"),
            (b"\x14\xfb\x9c\x03\xd9", "FPucA9k="),
            (b"\x14\xfb\x9c\x03", "FPucAw=="),
        ];
        let form = Form { alphabet: Alphabet::Standard, padded: true };
        let example = |operation, content: &[u8], answer: &[u8]| Example {
            case: case(operation, content, form, 0, &[]),
            answer: Outcome::ok(answer),
        };
        let both_ways = |(data, text): (&[u8], &str)| {
            [example(ENCODE, data, text.as_bytes()), example(DECODE, text.as_bytes(), data)]
        };
        pairs.into_iter().flat_map(both_ways).collect()
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        ordinary(operation, &random_bytes(size, dice))
    }

    fn secrets(&self) -> &'static [Secret] {
        &SECRETS
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::Mutants)
    }

    fn simpler(&self, case: &Case) -> Vec<Case> {
        match case.operation() {
            DECODE => oddities::repairs(case.field(CONTENT), form_of(case))
                .iter()
                .map(|text| case.with_field(CONTENT, text))
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// Encodes the data, or decodes its encoding.
fn ordinary(operation: u16, data: &[u8]) -> Case {
    let form = Form { alphabet: Alphabet::Standard, padded: true };
    let content = if operation == ENCODE { data } else { &codec::encode(data, form) };
    case(operation, content, form, 0, &[])
}
