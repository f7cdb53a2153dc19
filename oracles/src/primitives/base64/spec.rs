//! The operations, rules and classes, and the positions of each.

use std::sync::LazyLock;

use super::codec::{Alphabet, Form};
use crate::case::Case;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub const ENCODE: u16 = 0;
pub const DECODE: u16 = 1;

/// Positions of the fields, which both operations share.
pub const CONTENT: usize = 0;
const ALPHABET: usize = 1;
const PADDING: usize = 2;
pub const CAPACITY: usize = 3;

/// `slice` returns an error if the buffer is too small, and `slice-unchecked` is documented to panic.
pub const SLICE: u16 = 1;
pub const SLICE_UNCHECKED: u16 = 2;
pub const STREAM: u16 = 3;
const ROUTES: [&str; 8] =
    ["plain", "slice", "slice-unchecked", "stream", "exact-slice", "append", "in-place", "display"];

fn fields(content: Field) -> [Field; 5] {
    [
        content,
        Field::choice("alphabet", &["standard", "url"]),
        Field::choice("padding", &["yes", "no"]),
        Field::number("capacity").only_on(&["slice", "slice-unchecked"]),
        Field::numbers("chunks").only_on(&["stream"]),
    ]
}

pub static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "base64".to_owned(),
    about: "RFC 4648 base64: standard and URL-safe, padded and unpadded".to_owned(),
    operations: vec![
        Operation::new("encode", 1, fields(Field::bytes("data"))).with_routes(&ROUTES),
        Operation::new("decode", 3, fields(Field::text("text"))).with_routes(ROUTES.split_at(7).0),
    ],
    // In the order of `codec::RULES`, and then of `runtimes::DECODERS`.
    rules: vec![
        Rule::profile("rfc4648", "canonical RFC 4648: one text for each value"),
        Rule::profile(
            "whatwg",
            "WHATWG forgiving-base64: white space, trailing bits and missing padding pass",
        ),
        Rule::profile("mime", "RFC 2045: characters outside the alphabet and trailing bits are ignored"),
        Rule::habit("concatenating", "padded texts may follow one another"),
        Rule::habit("concatenating-lines", "padded texts may follow one another, and CR and LF are skipped"),
        Rule::habit("lenient", "trailing bits pass, and padding may be short or absent"),
        Rule::habit("any-trailing-bits", "trailing bits pass"),
        Rule::habit("final-line-break", "one CR, LF or CRLF may end the text"),
        Rule::habit("lines", "CR and LF are skipped"),
        Rule::habit("lines-any-trailing-bits", "CR and LF are skipped, and trailing bits pass"),
        Rule::habit("optional-padding", "padding is whole or absent, and trailing bits pass"),
        Rule::habit(
            "python-stopping",
            "other bytes and stray `=` are skipped, and whole padding ends the text",
        ),
        Rule::habit("python-reading-on", "the same, but data after the padding is read on"),
        Rule::habit("python-validated", "trailing bits pass, and the URL-safe decoder takes both alphabets"),
        Rule::habit("python-surplus-padding", "the same, and any padding may follow a whole block"),
        Rule::habit("python-two-signs", "the same, and up to two `=` may follow any block"),
        Rule::habit(
            "node-buffer",
            "both alphabets pass, all else is skipped, and the first `=` ends the text",
        ),
        Rule::habit("java-mime", "other bytes are skipped, and padding is whole or absent"),
    ],
    classes: vec![
        Class::ordinary("canonical", "The input is ordinary, so a wrong answer corrupts or loses real data."),
        Class::odd(
            "trailing-bits",
            "The unused bits of the last symbol are set. Ignoring them gives one value up to 16 texts, which defeats checks made on the text.",
        ),
        Class::odd(
            "missing-padding",
            "The final `=` signs are absent. Accepting that gives one value two texts, and peers that don't will disagree.",
        ),
        Class::odd(
            "partial-padding",
            "One `=` stands where two belong. Accepting that gives one value a second text.",
        ),
        Class::odd(
            "unexpected-padding",
            "An unpadded decoder is given `=`. Accepting it gives one value a second text.",
        ),
        Class::odd(
            "excess-padding",
            "There are more `=` signs than the last block needs. Accepting them gives one value any number of texts.",
        ),
        Class::odd(
            "concatenated",
            "Data follows a padded block. Other decoders refuse it or stop at the `=`, so two services can read one text differently.",
        ),
        Class::odd(
            "misplaced-padding",
            "An `=` stands where no block ends. Decoders that accept it disagree on the value.",
        ),
        Class::odd(
            "bad-length",
            "One symbol is left over, which is too few for a byte. Accepting it silently drops data.",
        ),
        Class::odd(
            "whitespace",
            "The text holds white space. Skipping it gives one value any number of texts.",
        ),
        Class::odd(
            "wrong-alphabet",
            "The text uses the other alphabet's symbols. Accepting both gives one value several texts.",
        ),
        Class::odd(
            "invalid-character",
            "The text holds a byte outside the alphabet. Accepting it lets other content ride along unseen.",
        ),
        Class::odd(
            "short-buffer",
            "The caller's buffer is tight or too small. The call may refuse, but must not give a wrong value.",
        ),
    ],
});

pub fn case(operation: u16, content: &[u8], form: Form, capacity: usize, chunks: &[usize]) -> Case {
    let case = Case::new(operation).bytes(content).number(form.alphabet as usize);
    case.number(usize::from(!form.padded)).number(capacity).numbers(chunks)
}

pub fn form_of(case: &Case) -> Form {
    Form {
        alphabet: [Alphabet::Standard, Alphabet::Url][case.number_at(ALPHABET)],
        padded: case.number_at(PADDING) == 0,
    }
}
