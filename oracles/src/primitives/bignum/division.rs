//! Long division, and what is built on it.

use super::natural::{LIMB_BITS, Natural, add_multiple, join, subtract_multiple};

pub struct Division {
    pub quotient: Natural,
    pub remainder: Natural,
    /// At some digit, the top limb of what was left equalled the divisor's, so the estimate didn't fit a limb.
    pub saturates: bool,
    /// At some digit, even an estimate from the divisor's top two limbs would have been too large.
    pub adds_back: bool,
}

/// Panics if the divisor is zero.
///
/// This is Knuth's algorithm D (TAOCP 4.3.1) without its refinement of the estimate. The correction that is
/// rare in the subjects is common here, so ordinary inputs test it.
pub fn divide(dividend: &Natural, divisor: &Natural) -> Division {
    // With the divisor's top bit set, an estimate is never too small, and at most 2 too large.
    let shift = divisor.limbs().len() * LIMB_BITS - divisor.bits();
    let divisor = divisor.shifted_left(shift);
    let (divisor, length) = (divisor.limbs(), divisor.limbs().len());
    let mut left = dividend.shifted_left(shift).limbs().to_vec();
    left.resize(left.len().max(length) + 1, 0);

    let mut digits = vec![0; left.len() - length];
    let (mut saturates, mut adds_back) = (false, false);
    for at in (0..digits.len()).rev() {
        let window = &mut left[at..=at + length];
        let mut head = [if length > 1 { window[length - 2] } else { 0 }, window[length - 1], window[length]];
        let estimate = join(head[2], head[1]) / u128::from(divisor[length - 1]);
        let mut digit = u64::try_from(estimate).unwrap_or(u64::MAX);
        let mut debt = subtract_multiple(window, divisor, digit);
        while debt > 0 {
            debt -= add_multiple(window, divisor, 1);
            digit -= 1;
        }
        digits[at] = digit;

        saturates |= estimate > u128::from(u64::MAX);
        if length > 2 && digit < u64::MAX {
            adds_back |= subtract_multiple(&mut head, &divisor[length - 2..], digit + 1) == 0;
        }
    }
    let remainder = Natural::from_limbs(left).shifted_right(shift);
    Division { quotient: Natural::from_limbs(digits), remainder, saturates, adds_back }
}

pub fn reduce(number: &Natural, modulus: &Natural) -> Natural {
    divide(number, modulus).remainder
}

/// By squaring and multiplying. Zero to the power of zero is one.
pub fn modular_power(base: &Natural, exponent: &Natural, modulus: &Natural) -> Natural {
    let mut power = reduce(&Natural::small(1), modulus);
    for bit in (0..exponent.bits()).rev() {
        power = power.times(&power);
        if exponent.bit(bit) {
            power = power.times(base);
        }
        power = reduce(&power, modulus);
    }
    power
}

pub fn gcd(a: &Natural, b: &Natural) -> Natural {
    let (mut a, mut b) = (a.clone(), b.clone());
    while !b.is_zero() {
        let remainder = reduce(&a, &b);
        (a, b) = (b, remainder);
    }
    a
}

/// By Euclid's extended algorithm. The modulus is at least 2.
pub fn modular_inverse(number: &Natural, modulus: &Natural) -> Option<Natural> {
    // Each remainder is a multiple of the number, modulo the modulus. The factors alternate in sign, so
    // only their sizes are kept.
    let (mut earlier, mut remainder) = (modulus.clone(), reduce(number, modulus));
    let (mut earlier_factor, mut factor) = (Natural::ZERO, Natural::small(1));
    let mut is_negative = false;
    while !remainder.is_one() {
        if remainder.is_zero() {
            return None;
        }
        let step = divide(&earlier, &remainder);
        let next_factor = earlier_factor.plus(&step.quotient.times(&factor));
        (earlier, remainder) = (remainder, step.remainder);
        (earlier_factor, factor) = (factor, next_factor);
        is_negative = !is_negative;
    }
    if is_negative { modulus.minus(&factor) } else { Some(factor) }
}

/// Rounded down. Newton's method, from a guess that is too large, falls until it reaches the root.
pub fn square_root(number: &Natural) -> Natural {
    let mut root = Natural::power_of_two(number.bits().div_ceil(2));
    while !root.is_zero() {
        let next = root.plus(&divide(number, &root).quotient).shifted_right(1);
        if next >= root {
            break;
        }
        root = next;
    }
    root
}
