//! The class of a case, and its right answer.

use super::conversion::{F32, F64, from_text, to_text, whole_part};
use super::division::{divide, gcd, modular_inverse, modular_power, reduce, square_root};
use super::natural::Natural;
use super::reading::{Answered, Oversized};
use super::spec::*;
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::Reading;
use crate::primitives::settled::Settled;

pub fn read(precision: Precision, case: &Case) -> Box<dyn Reading> {
    if case.fields().any(|field| field.len() > longest_field(case.operation())) {
        return Box::new(Oversized);
    }
    Box::new(Answered { settled: Question::new(precision, case).settle() })
}

struct Question<'a> {
    case: &'a Case,
    /// In bits.
    width: Option<usize>,
    /// The option of `overflow` or `lost_bits`. With no width, nothing wraps.
    overflow: usize,
}

impl<'a> Question<'a> {
    fn new(precision: Precision, case: &'a Case) -> Self {
        let last = case.fields().count() - 1;
        let (width, overflow) = match (precision, overflow_options(case.operation())) {
            (Precision::Arbitrary, _) => (None, if case.operation() == SHIFT_RIGHT { WRAP } else { REFUSE }),
            (Precision::Fixed, Some(_)) => (Some(WIDTHS[case.number_at(last - 1)]), case.number_at(last)),
            (Precision::Fixed, None) => (Some(WIDTHS[case.number_at(last)]), REFUSE),
        };
        Question { case, width, overflow }
    }

    fn settle(&self) -> Settled {
        let Some(width) = self.width else { return self.calculate() };
        let operands: Vec<&[u8]> = self.case.fields().take(operand_count(self.case.operation())).collect();
        if operands.iter().any(|bytes| Natural::from_bytes(bytes).bits() > width) {
            return Settled::rejected("too-wide");
        }
        if operands.iter().any(|bytes| bytes.len() > width.div_ceil(8)) {
            // Only zeros are in excess, which a library may skip.
            let skipping = self.calculate().expected(0).unwrap_or_else(Outcome::rejected);
            return Settled::rejected("too-wide").or(skipping);
        }
        self.calculate()
    }

    fn calculate(&self) -> Settled {
        let operand = |index| Natural::from_bytes(self.case.field(index));
        let a = operand(0);
        match self.case.operation() {
            ADD => self.fit("ordinary", &a.plus(&operand(1))),
            SUBTRACT => self.subtract(&a, &operand(1)),
            MULTIPLY => self.fit("ordinary", &a.times(&operand(1))),
            SQUARE => self.fit("ordinary", &a.times(&a)),
            DIVIDE | REMAINDER => self.divide(&a, &operand(1)),
            SHIFT_LEFT | SHIFT_RIGHT => self.shift(&a),
            MODULAR_MULTIPLY | MODULAR_POWER => self.modular(&a, &operand(1), 2),
            MODULAR_INVERSE => self.modular(&a, &Natural::ZERO, 1),
            GCD => self.fit("ordinary", &gcd(&a, &operand(1))),
            SQUARE_ROOT => self.fit("ordinary", &square_root(&a)),
            TO_TEXT => Settled::ok("ordinary", to_text(&a, RADICES[self.case.number_at(1)])),
            FROM_TEXT => self.read_text(self.case.field(0), RADICES[self.case.number_at(1)]),
            TO_FLOAT => self.write_float(&a),
            _ => self.read_float(self.case.field(0)),
        }
    }

    fn subtract(&self, a: &Natural, b: &Natural) -> Settled {
        let outcome = match (a.minus(b), self.width) {
            (Some(difference), _) => return self.fit("ordinary", &difference),
            (None, Some(width)) if self.overflow == WRAP => {
                let wrapped = a.plus(&Natural::power_of_two(width)).minus(b);
                self.outcome(&wrapped.expect("the operands fit the width"))
            }
            _ if self.overflow == REFUSE => Outcome::rejected(),
            _ => self.outcome(&Natural::ZERO),
        };
        Settled::new("negative-difference", outcome)
    }

    fn divide(&self, a: &Natural, b: &Natural) -> Settled {
        if b.is_zero() {
            return Settled::rejected("zero-divisor").but_under(PANICS_ON_ZERO, Status::Panic);
        }
        let division = divide(a, b);
        let class = match (division.adds_back, division.saturates) {
            (true, _) => "add-back",
            (false, true) => "saturated-estimate",
            (false, false) => "ordinary",
        };
        self.fit(
            class,
            if self.case.operation() == DIVIDE { &division.quotient } else { &division.remainder },
        )
    }

    fn shift(&self, a: &Natural) -> Settled {
        let amount = match self.width {
            None => self.case.number_at(1),
            // Every amount from the width on has the same effect.
            Some(width) => {
                Natural::from_bytes(self.case.field(1)).min(Natural::small(width as u64)).limb(0) as usize
            }
        };
        let is_past_width = Some(amount) == self.width;
        if self.case.operation() == SHIFT_LEFT {
            return self
                .fit(if is_past_width { "shift-past-width" } else { "ordinary" }, &a.shifted_left(amount));
        }
        let is_refused = self.overflow == REFUSE && !a.low_bits(amount).is_zero();
        let class = match (is_past_width, is_refused) {
            (true, _) => "shift-past-width",
            (false, true) => "inexact-shift",
            (false, false) => "ordinary",
        };
        if is_refused { Settled::rejected(class) } else { self.fit(class, &a.shifted_right(amount)) }
    }

    /// `b` is the other factor or the exponent.
    fn modular(&self, a: &Natural, b: &Natural, modulus_field: usize) -> Settled {
        let (operation, modulus) = (self.case.operation(), self.case.field(modulus_field));
        let length = self.width.map_or(modulus.len(), |width| width.div_ceil(8));
        let (modulus, zero) = (Natural::from_bytes(modulus), Outcome::ok(vec![0; length]));
        if modulus.is_zero() {
            let refused = Settled::rejected("zero-modulus").but_under(PANICS_ON_ZERO, Status::Panic);
            return match operation {
                MODULAR_INVERSE => refused,
                // An empty product is one, and needs no reduction.
                MODULAR_POWER if b.is_zero() => refused
                    .or(Outcome::ok(Natural::small(1).to_padded_bytes(length)))
                    .but_under(ZERO_FOR_ZERO_MODULUS, zero),
                _ => refused.but_under(ZERO_FOR_ZERO_MODULUS, zero),
            };
        }
        if modulus.is_one() {
            let settled = Settled::new("modulus-one", zero);
            return if operation == MODULAR_INVERSE { settled.or(Outcome::rejected()) } else { settled };
        }
        let residue = match operation {
            MODULAR_MULTIPLY => Some(reduce(&a.times(b), &modulus)),
            MODULAR_POWER => Some(modular_power(a, b, &modulus)),
            _ => modular_inverse(a, &modulus),
        };
        let Some(residue) = residue else { return Settled::rejected("not-invertible") };
        let class = if !modulus.bit(0) {
            "even-modulus"
        } else if *a >= modulus || (operation == MODULAR_MULTIPLY && *b >= modulus) {
            "unreduced-operand"
        } else {
            "ordinary"
        };
        Settled::ok(class, residue.to_padded_bytes(length))
    }

    fn read_text(&self, text: &[u8], radix: u32) -> Settled {
        let signs = text.iter().take_while(|byte| b"+-".contains(byte)).count().min(1);
        let digits: Vec<u8> = text[signs..].iter().copied().filter(|&byte| byte != b'_').collect();
        let signed = |number: &Natural| match text.starts_with(b"-") && !number.is_zero() {
            true => Outcome::rejected(),
            false => self.outcome(number),
        };
        let settled = match from_text(&digits, radix) {
            None => Settled::rejected("invalid-digit"),
            Some(number) if !text.is_empty() && digits == text => self.fit("ordinary", &number),
            Some(number) => Settled::rejected("decorated-text").or(signed(&number)),
        };
        let unsigned = text.strip_prefix(b"-").unwrap_or(text);
        let prefix = unsigned.split(|&byte| !char::from(byte).is_digit(radix)).next().unwrap_or_default();
        if prefix.len() == text.len() {
            return settled;
        }
        let of_prefix = match from_text(prefix, radix) {
            _ if text.contains(&0) => Status::Panic.into(),
            Some(number) if !prefix.is_empty() => signed(&number),
            _ => Outcome::rejected(),
        };
        settled.but_under(READS_A_PREFIX, of_prefix)
    }

    fn write_float(&self, a: &Natural) -> Settled {
        let format = [F64, F32].into_iter().nth(self.case.number_at(1)).expect("there are two formats");
        let class = if format.round(a).bits() > format.most_bits {
            "float-overflow"
        } else if format.is_near_tie(a) {
            "rounding-tie"
        } else {
            "ordinary"
        };
        Settled::ok(class, format.encode(a))
            .but_under(MISSES_LOW_BITS, Outcome::ok(format.encode(&without_missed_bits(a))))
    }

    fn read_float(&self, bytes: &[u8]) -> Settled {
        let Some(float) = bytes.try_into().ok().map(f64::from_be_bytes).filter(|float| float.is_finite())
        else {
            return Settled::rejected("not-a-number");
        };
        let whole = whole_part(float);
        if float < 0.0 {
            let outcome = if whole.is_zero() { self.outcome(&whole) } else { Outcome::rejected() };
            return Settled::new("negative-float", outcome).but_under(ROUNDS_FLOATS, Status::Rejected);
        }
        let class = if float.fract() == 0.0 { "ordinary" } else { "fraction" };
        self.fit(class, &whole)
            .but_under(ROUNDS_FLOATS, self.outcome(&whole_part(float.round_ties_even())))
            .but_under(ROUNDS_HALVES_UP, self.outcome(&whole_part(float.round())))
    }

    /// For a case whose exact result is `number`.
    fn fit(&self, class: &'static str, number: &Natural) -> Settled {
        let overflows = self.width.is_some_and(|width| number.bits() > width);
        Settled::new(if overflows && class == "ordinary" { "overflow" } else { class }, self.outcome(number))
    }

    fn outcome(&self, number: &Natural) -> Outcome {
        let Some(width) = self.width else { return Outcome::ok(number.to_bytes()) };
        let fitted = match self.overflow {
            _ if number.bits() <= width => number.clone(),
            WRAP => number.low_bits(width),
            REFUSE => return Outcome::rejected(),
            _ => Natural::all_ones(width),
        };
        Outcome::ok(fitted.to_padded_bytes(width.div_ceil(8)))
    }
}

/// The number as the rule `misses-low-bits` sees it.
fn without_missed_bits(number: &Natural) -> Natural {
    let mut limbs = number.limbs().to_vec();
    if let [lower @ .., _, top] = limbs.as_mut_slice() {
        let seen = u64::MAX >> top.leading_zeros();
        lower.iter_mut().for_each(|limb| *limb &= seen);
    }
    Natural::from_limbs(limbs)
}

/// How many of an operation's first fields are numbers that must fit the width.
pub fn operand_count(operation: u16) -> usize {
    match operation {
        FROM_TEXT | FROM_FLOAT => 0,
        SQUARE | SHIFT_LEFT | SHIFT_RIGHT | SQUARE_ROOT | TO_TEXT | TO_FLOAT => 1,
        MODULAR_MULTIPLY | MODULAR_POWER => 3,
        _ => 2,
    }
}
