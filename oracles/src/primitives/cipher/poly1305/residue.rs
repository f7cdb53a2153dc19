//! Numbers modulo 2^130 - 5. Big integers would cost more than the libraries that they are to check.

use std::ops::{Add, Mul, Sub};

use num_bigint::BigUint;

/// Three digits of 44 bits, the lowest first. The number is below 2^131, and need not be reduced.
#[derive(Clone, Copy)]
pub struct Residue([u64; 3]);

const DIGIT: u128 = (1 << 44) - 1;

impl Residue {
    pub const ZERO: Residue = Residue([0; 3]);

    /// `low + high * 2^128`.
    pub fn new(low: u128, high: u8) -> Self {
        Self::carried([low & DIGIT, low >> 44 & DIGIT, low >> 88 | u128::from(high) << 40])
    }

    /// The least number of its class, in the parts that [`new`](Self::new) takes.
    pub fn parts(self) -> (u128, u8) {
        let number = self.0.iter().rev().fold(BigUint::ZERO, |number, &digit| (number << 44u8) + digit);
        let mut bytes = (number % ((BigUint::from(1u8) << 130u8) - 5u8)).to_bytes_le();
        bytes.resize(17, 0);
        (u128::from_le_bytes(bytes.as_chunks().0[0]), bytes[16])
    }

    /// By Fermat: the power 2^130 - 7, whose bits are all set but for the second and the third.
    pub fn inverse(self) -> Self {
        let mut power = Residue::new(1, 0);
        for bit in (0..130).rev() {
            power = power * power;
            if bit != 1 && bit != 2 {
                power = power * self;
            }
        }
        power
    }

    fn carried([mut low, mut middle, mut high]: [u128; 3]) -> Self {
        high += middle >> 44;
        middle &= DIGIT;
        // 2^130 is 5.
        low += 5 * (high >> 42);
        high &= DIGIT >> 2;
        middle += low >> 44;
        low &= DIGIT;
        Residue([low as u64, middle as u64, high as u64])
    }
}

impl Add for Residue {
    type Output = Residue;

    fn add(self, other: Residue) -> Residue {
        Residue::carried([0, 1, 2].map(|at| u128::from(self.0[at] + other.0[at])))
    }
}

impl Sub for Residue {
    type Output = Residue;

    fn sub(self, other: Residue) -> Residue {
        let minus_one = Residue::new(u128::MAX - 5, 3);
        self + other * minus_one
    }
}

impl Mul for Residue {
    type Output = Residue;

    fn mul(self, other: Residue) -> Residue {
        let ([a0, a1, a2], [b0, b1, b2]) = (self.0.map(u128::from), other.0.map(u128::from));
        // 2^132 is 20.
        Residue::carried([
            a0 * b0 + 20 * (a1 * b2 + a2 * b1),
            a0 * b1 + a1 * b0 + 20 * a2 * b2,
            a0 * b2 + a1 * b1 + a2 * b0,
        ])
    }
}
