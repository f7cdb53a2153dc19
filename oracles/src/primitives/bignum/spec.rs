//! The vocabulary of `bigint` and `uint`, which have the same operations.
//!
//! Numbers are big-endian. An answer of `uint` fills its width. One of `bigint` has no leading zeros, unless
//! it is a residue, which is as long as the modulus was given, so that no adapter need branch on a secret.

use crate::spec::{Class, Field, Operation, Rule, Spec};

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Arbitrary,
    Fixed,
}

pub const ADD: u16 = 0;
pub const SUBTRACT: u16 = 1;
pub const MULTIPLY: u16 = 2;
pub const SQUARE: u16 = 3;
pub const DIVIDE: u16 = 4;
pub const REMAINDER: u16 = 5;
pub const SHIFT_LEFT: u16 = 6;
pub const SHIFT_RIGHT: u16 = 7;
pub const MODULAR_MULTIPLY: u16 = 8;
pub const MODULAR_POWER: u16 = 9;
pub const MODULAR_INVERSE: u16 = 10;
pub const GCD: u16 = 11;
pub const SQUARE_ROOT: u16 = 12;
pub const TO_TEXT: u16 = 13;
pub const FROM_TEXT: u16 = 14;
pub const TO_FLOAT: u16 = 15;
pub const FROM_FLOAT: u16 = 16;

/// In bits. Some have code of their own in the libraries, two end inside a limb, and the last two are long
/// enough for Karatsuba's method. The adapters' `family.rs` has the same lists.
pub const WIDTHS: [usize; 8] = [256, 64, 128, 160, 192, 521, 1024, 1280];
pub const RADICES: [u32; 8] = [10, 16, 2, 8, 3, 7, 32, 36];

/// The options of `overflow`. `lost_bits` has the first two.
pub const WRAP: usize = 0;
pub const REFUSE: usize = 1;

pub const PANICS_ON_ZERO: usize = 1;
pub const ZERO_FOR_ZERO_MODULUS: usize = 2;
pub const ROUNDS_FLOATS: usize = 3;
pub const READS_A_PREFIX: usize = 4;
pub const ROUNDS_HALVES_UP: usize = 5;
pub const MISSES_LOW_BITS: usize = 6;

/// The most bytes in a field that the model answers for, and the adapters take. Past it, an honest call
/// could be slow enough to pass for a hang.
pub fn longest_field(operation: u16) -> usize {
    if (MODULAR_MULTIPLY..=GCD).contains(&operation) { 320 } else { 16 << 10 }
}

/// How many options the field after `width` has, if the operation has one.
pub fn overflow_options(operation: u16) -> Option<usize> {
    match operation {
        ADD..=SQUARE | SHIFT_LEFT => Some(3),
        SHIFT_RIGHT => Some(2),
        _ => None,
    }
}

pub fn spec(precision: Precision) -> Spec {
    let (name, about) = match precision {
        Precision::Arbitrary => ("bigint", "arithmetic on natural numbers of any size"),
        Precision::Fixed => ("uint", "arithmetic on unsigned integers of a fixed width"),
    };
    Spec {
        name: name.to_owned(),
        about: about.to_owned(),
        operations: operations(precision),
        rules: vec![
            Rule::profile(
                "exact",
                "exact arithmetic; what has no answer is refused, and a float loses its fraction",
            ),
            Rule::habit("panics-on-zero", "a divisor or a modulus of zero is a panic"),
            Rule::habit("zero-for-zero-modulus", "a product or a power modulo zero is zero"),
            Rule::habit(
                "rounds-floats",
                "a float is rounded to the nearest integer, and any negative one is refused",
            ),
            Rule::habit("reads-a-prefix", "text is read as far as its digits go, and a NUL in it is a panic"),
            Rule::habit(
                "rounds-halves-up",
                "as `rounds-floats`, but a half goes up and not to the even integer",
            ),
            Rule::habit(
                "misses-low-bits",
                "in rounding to a float, each limb below the top two counts only for as many bits as the top one has",
            ),
        ],
        classes: classes(precision),
    }
}

fn operations(precision: Precision) -> Vec<Operation> {
    let numbers = |names: &[&str]| names.iter().map(|name| Field::bytes(name)).collect::<Vec<_>>();
    // With no width, the limit on a number field is what keeps a shift from filling the memory.
    let amount = if precision == Precision::Fixed { Field::bytes("amount") } else { Field::number("amount") };
    let shift = [Field::bytes("a"), amount];
    let radix = choice("radix", &RADICES);
    let sum_routes = ["plain", "assign", "word"];
    let division_routes = ["plain", "div-rem", "word", "variable-time"];
    let shift_routes = ["plain", "assign", "variable-time"];
    let timed_routes = ["plain", "variable-time"];
    let mut operations = vec![
        Operation::new("add", 2, numbers(&["a", "b"])).with_routes(&sum_routes),
        Operation::new("subtract", 2, numbers(&["a", "b"])).with_routes(&sum_routes),
        Operation::new("multiply", 6, numbers(&["a", "b"])).with_routes(&["plain", "assign", "word", "wide"]),
        Operation::new("square", 2, numbers(&["a"])),
        Operation::new("divide", 4, numbers(&["a", "b"])).with_routes(&division_routes),
        Operation::new("remainder", 4, numbers(&["a", "b"])).with_routes(&division_routes),
        Operation::new("shift-left", 2, shift.clone()).with_routes(&shift_routes),
        Operation::new("shift-right", 2, shift).with_routes(&shift_routes),
        Operation::new("modular-multiply", 3, numbers(&["a", "b", "modulus"]))
            .with_routes(&["plain", "montgomery"]),
        Operation::new("modular-power", 10, numbers(&["a", "exponent", "modulus"])),
        Operation::new("modular-inverse", 6, numbers(&["a", "modulus"])).with_routes(&timed_routes),
        Operation::new("gcd", 3, numbers(&["a", "b"])).with_routes(&timed_routes),
        Operation::new("square-root", 2, numbers(&["a"])).with_routes(&timed_routes),
        Operation::new("to-text", 1, [Field::bytes("a"), radix.clone()]),
        Operation::new("from-text", 2, [Field::text("text"), radix]),
        Operation::new("to-float", 2, [Field::bytes("a"), Field::choice("format", &["f64", "f32"])]),
        Operation::new("from-float", 1, [Field::bytes("float")]),
    ];
    if precision == Precision::Fixed {
        for (at, operation) in (0..).zip(&mut operations) {
            operation.fields.push(choice("width", &WIDTHS));
            operation.fields.extend(overflow_options(at).map(|_| match at {
                SHIFT_RIGHT => Field::choice("lost_bits", &["drop", "refuse"]),
                _ => Field::choice("overflow", &["wrap", "refuse", "saturate"]),
            }));
        }
    }
    operations
}

fn choice(name: &str, numbers: &[impl ToString]) -> Field {
    Field::new(name, crate::spec::FieldKind::Choice(numbers.iter().map(ToString::to_string).collect()))
}

fn classes(precision: Precision) -> Vec<Class> {
    let mut classes = vec![
        Class::ordinary(
            "ordinary",
            "The operation has one right answer, and whatever is built on a wrong one is wrong.",
        ),
        Class::odd(
            "negative-difference",
            "More is taken away than there is, so no natural number is the answer.",
        ),
        Class::odd("zero-divisor", "The divisor is zero, so there is no answer."),
        Class::odd(
            "add-back",
            "Long division guesses a digit too large, and must add the divisor back. Random limbs need that once in 2^63 digits.",
        ),
        Class::odd(
            "saturated-estimate",
            "Long division meets a top limb that equals the divisor's, so its guess at a digit doesn't fit a limb.",
        ),
        Class::odd("zero-modulus", "The modulus is zero, so there is no answer."),
        Class::odd(
            "modulus-one",
            "The modulus is one, so every residue is zero. Its inverse may be given or refused.",
        ),
        Class::odd(
            "even-modulus",
            "The modulus is even, so Montgomery's method doesn't apply and other code runs.",
        ),
        Class::odd(
            "unreduced-operand",
            "An operand isn't below the modulus, as code for residues may assume it is.",
        ),
        Class::odd(
            "not-invertible",
            "The number shares a factor with the modulus, so any inverse that is given is wrong.",
        ),
        Class::odd(
            "decorated-text",
            "The text has a sign, underscores or no digit. A library may refuse it, or read its digits.",
        ),
        Class::odd(
            "invalid-digit",
            "The text has a character that is no digit. Accepting it gives one number many spellings.",
        ),
        Class::odd(
            "rounding-tie",
            "The number is halfway between two floats, or just above, so its lowest bits decide the rounding.",
        ),
        Class::odd(
            "float-overflow",
            "The number rounds to more than the largest float, so the answer is infinity.",
        ),
        Class::odd(
            "fraction",
            "The float isn't whole. Rust's casts drop the fraction, and a library may round it.",
        ),
        Class::odd(
            "negative-float",
            "The float is below zero, so it has no answer unless its whole part is zero.",
        ),
        Class::odd(
            "not-a-number",
            "The float is infinite or NaN, or isn't 8 bytes long, so it has no answer.",
        ),
    ];
    if precision == Precision::Fixed {
        classes.extend([
            Class::odd("overflow", "The result doesn't fit the width. A checked call that misses that returns a wrong number."),
            Class::odd("inexact-shift", "Set bits are shifted out at the low end, which a checked shift must notice."),
            Class::odd("shift-past-width", "The shift is by the width or more, so nothing is left. Processors reduce such an amount."),
            Class::odd("too-wide", "An operand doesn't fit the width, or has more bytes than it. Cutting it short changes its value."),
        ]);
    }
    classes
}
