//! Operands that are built backwards from their results, since the rare paths lie at the edges of those.

use fastrand::Rng;

use super::conversion::{F32, F64, to_text};
use super::natural::{LIMB_BITS, Natural};
use super::operands::{beside, number, random, size_up_to, up_to};
use super::spec::*;

pub struct Builder<'a> {
    /// The most bits in an operand.
    pub bits: usize,
    pub width: Option<usize>,
    pub shape: u8,
    pub dice: &'a mut Rng,
}

impl Builder<'_> {
    /// The operation's leading byte strings. `radix` is for text, and `is_single` for floats.
    pub fn fields(&mut self, operation: u16, radix: u32, is_single: bool) -> Vec<Vec<u8>> {
        let operands = match operation {
            ADD | SUBTRACT => self.terms(operation),
            MULTIPLY => self.factors(),
            SQUARE if self.dice.bool() => vec![number(self.bits / 2 + self.dice.usize(..2), self.dice)],
            DIVIDE | REMAINDER => self.division(),
            MODULAR_MULTIPLY..=MODULAR_INVERSE => self.modular(operation),
            GCD => self.related(),
            SQUARE_ROOT => vec![self.near_square()],
            TO_TEXT => vec![self.round_number(radix)],
            FROM_TEXT => return vec![self.text(radix)],
            TO_FLOAT => vec![self.near_tie(is_single)],
            FROM_FLOAT => return vec![self.float()],
            _ => vec![self.any()],
        };
        operands.iter().map(|operand| self.encode(operand)).collect()
    }

    fn encode(&mut self, operand: &Natural) -> Vec<u8> {
        let operand = operand.low_bits(self.bits);
        match (self.width, self.dice.u8(..128)) {
            (Some(width), 0) => operand.plus(&Natural::power_of_two(width)).to_bytes(),
            (_, 1) => operand.to_padded_bytes(self.bits / 8 + 2),
            (_, 2..32) => operand.to_padded_bytes(self.bits.div_ceil(8)),
            _ => operand.to_bytes(),
        }
    }

    fn any(&mut self) -> Natural {
        up_to(self.bits, self.dice)
    }

    /// Often two whose sum or difference is itself made of edge limbs, or is about zero.
    fn terms(&mut self, operation: u16) -> Vec<Natural> {
        let (a, result) = (self.any(), self.any());
        let b = match (self.shape % 4, operation) {
            (0, ADD) => Natural::all_ones(self.bits).minus(&a).map(|gap| beside(&gap, self.dice)),
            (0, _) => Some(beside(&a, self.dice)),
            (1, ADD) => result.minus(&a),
            (1, _) => a.minus(&result),
            _ => None,
        };
        vec![a, b.unwrap_or(result)]
    }

    /// With a width, often two whose product only just fits, or only just doesn't.
    fn factors(&mut self) -> Vec<Natural> {
        let a = self.any();
        let b = match self.shape % 8 {
            0..3 if self.width.is_some() => number(self.bits - a.bits() + self.dice.usize(..2), self.dice),
            3 => beside(&a, self.dice),
            4 => number(LIMB_BITS, self.dice),
            _ => self.any(),
        };
        if self.dice.bool() { vec![a, b] } else { vec![b, a] }
    }

    /// A remainder just under the divisor makes the last digit's estimate too large, and a quotient
    /// with limbs of all ones makes estimates saturate.
    fn division(&mut self) -> Vec<Natural> {
        let divisor_bits =
            if self.shape.is_multiple_of(8) { LIMB_BITS } else { size_up_to(self.bits - 1, self.dice) };
        let divisor = number(divisor_bits, self.dice);
        let quotient = number(self.bits - divisor.bits(), self.dice);
        let remainder = match self.shape / 8 % 8 {
            0 => return vec![self.any(), divisor],
            1 => Natural::ZERO,
            2..5 => divisor.minus(&Natural::small(1)).unwrap_or_default(),
            5 => divisor.minus(&up_to(divisor.bits(), self.dice)).unwrap_or_default(),
            _ => up_to(divisor.bits(), self.dice),
        };
        vec![quotient.times(&divisor).plus(&remainder), divisor]
    }

    fn modular(&mut self, operation: u16) -> Vec<Natural> {
        let odd = self.any().shifted_right(1).shifted_left(1).plus(&Natural::small(1));
        let modulus = match self.shape % 32 {
            0 => Natural::small(self.dice.u64(..4)),
            1 => Natural::power_of_two(size_up_to(self.bits - 1, self.dice)),
            2 | 3 => odd.shifted_left(size_up_to(self.bits - 1, self.dice)).low_bits(self.bits),
            4..7 => self.any(),
            _ => odd,
        };
        let mut operands = vec![self.residue(&modulus)];
        match operation {
            MODULAR_MULTIPLY => operands.push(self.residue(&modulus)),
            // The cost is in proportion to the exponent's length, which few paths depend on.
            MODULAR_POWER if self.dice.u8(..4) == 0 => operands.push(up_to(self.bits.min(512), self.dice)),
            MODULAR_POWER => operands.push(up_to([4, 17, 66][self.dice.usize(..3)], self.dice)),
            _ => {}
        }
        operands.push(modulus);
        operands
    }

    fn residue(&mut self, modulus: &Natural) -> Natural {
        match self.dice.u8(..16) {
            0 => Natural::small(self.dice.u64(..3)),
            1 | 2 => beside(modulus, self.dice),
            3 => beside(&modulus.shifted_right(1), self.dice),
            4 | 5 => self.any(),
            6 | 7 => modulus.minus(&up_to(modulus.bits(), self.dice)).unwrap_or_default(),
            _ => number(modulus.bits().saturating_sub(1), self.dice),
        }
    }

    /// Two numbers with a chosen common factor. Euclid's algorithm is run backwards from it, with quotients
    /// of one, which make the most steps, and at times a large one, which Lehmer's method can't guess.
    fn related(&mut self) -> Vec<Natural> {
        if self.shape.is_multiple_of(2) {
            return vec![self.any(), self.any()];
        }
        let (mut larger, mut smaller) =
            (up_to(self.bits / 2, self.dice).max(Natural::small(1)), Natural::ZERO);
        for _ in 0..self.dice.usize(..100) {
            let quotient = if self.dice.u8(..16) == 0 { up_to(130, self.dice) } else { Natural::small(1) };
            let next = larger.times(&quotient).plus(&smaller);
            if next.bits() > self.bits {
                break;
            }
            (larger, smaller) = (next, larger);
        }
        if self.dice.bool() { vec![larger, smaller] } else { vec![smaller, larger] }
    }

    fn near_square(&mut self) -> Natural {
        let root = up_to(self.bits / 2, self.dice);
        if self.shape.is_multiple_of(4) { self.any() } else { beside(&root.times(&root), self.dice) }
    }

    /// Often one beside a power of the radix, whose text has a long run of zeros or of the top digit.
    fn round_number(&mut self, radix: u32) -> Natural {
        if self.shape.is_multiple_of(2) {
            return self.any();
        }
        let (mut power, bits) = (Natural::small(1), size_up_to(self.bits, self.dice));
        for step in [10, 1].map(|exponent| Natural::small(u64::from(radix).pow(exponent))) {
            while power.bits() + step.bits() <= bits {
                power = power.times(&step);
            }
        }
        beside(&power, self.dice)
    }

    fn text(&mut self, radix: u32) -> Vec<u8> {
        let number = match self.dice.u8(..8) {
            0 => beside(&Natural::power_of_two(self.bits), self.dice),
            1 => up_to(self.bits + 8, self.dice),
            _ => self.round_number(radix),
        };
        let mut text = to_text(&number, radix);
        let at = self.dice.usize(..=text.len());
        match self.shape / 2 % 16 {
            0 => text.make_ascii_uppercase(),
            1 => text = [vec![b'0'; self.dice.usize(..70)], text].concat(),
            2 => text.insert(0, b"+-"[self.dice.usize(..2)]),
            3 => text.insert(at, b'_'),
            4 => text.insert(at, b" +-./:@[`{x\0\n"[self.dice.usize(..13)]),
            // The digit after the radix's last.
            5 => text.insert(at, char::from_digit(radix, 36).map_or(b'{', |digit| digit as u8)),
            6 => text.truncate(self.dice.usize(..2)),
            _ => {}
        }
        text
    }

    /// Halfway between two floats, and then often with one bit set far below, which alone decides the rounding.
    fn near_tie(&mut self, is_single: bool) -> Natural {
        let format = if is_single { F32 } else { F64 };
        if self.width.is_none() {
            self.bits = format.most_bits + 2 * LIMB_BITS;
        }
        let bits = match self.shape % 8 {
            0 | 1 => return self.any(),
            2 => (format.most_bits + self.dice.usize(..2)).min(self.bits),
            _ => self.dice.usize(format.precision + 1..=self.bits.min(format.most_bits)),
        };
        let significand =
            Natural::power_of_two(format.precision - 1).plus(&number(format.precision - 1, self.dice));
        let below = bits - format.precision - 1;
        let tie = significand.shifted_left(1).plus(&Natural::small(1)).shifted_left(below);
        match self.dice.u8(..4) {
            0 => beside(&tie, self.dice),
            1 => tie.plus(&random(self.dice.usize(..=below), self.dice)),
            _ => tie.plus(&Natural::power_of_two(self.dice.usize(..=below))),
        }
    }

    fn float(&mut self) -> Vec<u8> {
        let special = [0.0, 0.5, 1.0, f64::MAX, f64::MIN_POSITIVE, f64::INFINITY, f64::NAN];
        let float = match self.shape % 8 {
            0 => special[self.dice.usize(..special.len())],
            1 => number(size_up_to(54, self.dice), self.dice).limb(0) as f64 / 2.0,
            2 => 2f64.powi(self.bits as i32),
            _ => number(53, self.dice).limb(0) as f64 * 2f64.powi(self.dice.i32(-56..self.bits as i32 - 50)),
        };
        let neighbour = [float, float, float.next_up(), float.next_down()][self.dice.usize(..4)];
        let signed = if self.dice.u8(..8) == 0 { -neighbour } else { neighbour };
        signed.to_be_bytes().to_vec()
    }
}
