//! The parameter sets of FIPS 204, and the lengths that follow from them.

use crate::primitives::lattice::ring::Polynomial;

pub const Q: u32 = 8_380_417;
pub type Poly = Polynomial<Q, 1753, 8>;

/// The bits of t that a public key drops, and those that it keeps.
pub const T0_WIDTH: usize = 13;
pub const T1_WIDTH: usize = 10;

pub const SEED_LENGTH: usize = 32;
pub const RANDOMNESS_LENGTH: usize = 32;
pub const LONGEST_CONTEXT: usize = 255;

/// A column of table 1.
pub struct Parameters {
    pub name: &'static str,
    pub k: usize,
    pub l: usize,
    pub eta: u32,
    pub tau: usize,
    /// A quarter of lambda.
    pub challenge_length: usize,
    pub gamma1: u32,
    pub gamma2: u32,
    pub omega: usize,
}

#[rustfmt::skip]
pub const SETS: &[Parameters] = &[
    Parameters { name: "ml-dsa-44", k: 4, l: 4, eta: 2, tau: 39, challenge_length: 32, gamma1: 1 << 17, gamma2: (Q - 1) / 88, omega: 80 },
    Parameters { name: "ml-dsa-65", k: 6, l: 5, eta: 4, tau: 49, challenge_length: 48, gamma1: 1 << 19, gamma2: (Q - 1) / 32, omega: 55 },
    Parameters { name: "ml-dsa-87", k: 8, l: 7, eta: 2, tau: 60, challenge_length: 64, gamma1: 1 << 19, gamma2: (Q - 1) / 32, omega: 75 },
];

impl Parameters {
    pub fn beta(&self) -> u32 {
        self.tau as u32 * self.eta
    }

    /// The least norm that z must not have.
    pub fn z_bound(&self) -> u32 {
        self.gamma1 - self.beta()
    }

    /// How many values the high bits of a coefficient can take.
    pub fn high_values(&self) -> u32 {
        (Q - 1) / (2 * self.gamma2)
    }

    pub fn s_width(&self) -> usize {
        bit_length(2 * self.eta)
    }

    pub fn z_width(&self) -> usize {
        bit_length(2 * self.gamma1 - 1)
    }

    pub fn w1_width(&self) -> usize {
        bit_length(self.high_values() - 1)
    }

    pub fn public_length(&self) -> usize {
        32 + 32 * self.k * T1_WIDTH
    }

    pub fn secret_length(&self) -> usize {
        128 + 32 * ((self.l + self.k) * self.s_width() + self.k * T0_WIDTH)
    }

    pub fn signature_length(&self) -> usize {
        self.challenge_length + 32 * self.l * self.z_width() + self.omega + self.k
    }
}

fn bit_length(value: u32) -> usize {
    value.ilog2() as usize + 1
}
