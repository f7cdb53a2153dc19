//! Polynomials modulo X^256 + 1 and a prime, with the number-theoretic transform.

use std::ops::{Add, Sub};

pub const N: usize = 256;

/// Each coefficient is below `Q`. The transform has `LAYERS` layers, and `ROOT` has the order 2^(`LAYERS` + 1).
#[derive(Clone, Copy, PartialEq)]
pub struct Polynomial<const Q: u32, const ROOT: u32, const LAYERS: u32>(pub [u32; N]);

impl<const Q: u32, const ROOT: u32, const LAYERS: u32> Polynomial<Q, ROOT, LAYERS> {
    pub const ZERO: Self = Polynomial([0; N]);

    /// The powers of `ROOT`, with the bits of each exponent reversed.
    pub const ZETAS: &'static [u32; N] = &{
        let mut zetas = [0; N];
        let mut at = 0;
        while at < 1 << LAYERS {
            zetas[at] = Self::power(ROOT, (at as u32).reverse_bits() >> (32 - LAYERS));
            at += 1;
        }
        zetas
    };

    /// Algorithm 9 of FIPS 203, and 41 of FIPS 204.
    pub fn ntt(mut self) -> Self {
        for layer in 0..LAYERS {
            let half = 128 >> layer;
            for (block, &zeta) in self.0.chunks_exact_mut(2 * half).zip(&Self::ZETAS[1 << layer..]) {
                let (low, high) = block.split_at_mut(half);
                for at in 0..half {
                    let product = Self::times(zeta, high[at]);
                    high[at] = Self::minus(low[at], product);
                    low[at] = Self::plus(low[at], product);
                }
            }
        }
        self
    }

    /// Algorithm 10 of FIPS 203, and 42 of FIPS 204.
    pub fn inverse_ntt(mut self) -> Self {
        for layer in (0..LAYERS).rev() {
            let half = 128 >> layer;
            let zetas = Self::ZETAS[..2 << layer].iter().rev();
            for (block, &zeta) in self.0.chunks_exact_mut(2 * half).zip(zetas) {
                let (low, high) = block.split_at_mut(half);
                for at in 0..half {
                    let difference = Self::minus(high[at], low[at]);
                    low[at] = Self::plus(low[at], high[at]);
                    high[at] = Self::times(zeta, difference);
                }
            }
        }
        self.map(|value| Self::times(value, const { Self::inverse(1 << LAYERS) }))
    }

    pub fn map(mut self, change: impl Fn(u32) -> u32) -> Self {
        for value in &mut self.0 {
            *value = change(*value);
        }
        self
    }

    pub fn combine(mut self, other: &Self, join: impl Fn(u32, u32) -> u32) -> Self {
        for at in 0..N {
            self.0[at] = join(self.0[at], other.0[at]);
        }
        self
    }

    /// The largest distance of a coefficient from zero.
    pub fn norm(&self) -> u32 {
        self.0.iter().fold(0, |largest, &value| largest.max(value.min(Q - value)))
    }

    // The rest is arithmetic on single coefficients.

    #[inline(always)]
    pub const fn plus(a: u32, b: u32) -> u32 {
        (a + b) % Q
    }

    #[inline(always)]
    pub const fn minus(a: u32, b: u32) -> u32 {
        (a + Q - b) % Q
    }

    #[inline(always)]
    pub const fn times(a: u32, b: u32) -> u32 {
        (a as u64 * b as u64 % Q as u64) as u32
    }

    /// By Fermat's little theorem. Zero gives zero.
    pub const fn inverse(value: u32) -> u32 {
        Self::power(value, Q - 2)
    }

    const fn power(mut base: u32, mut exponent: u32) -> u32 {
        let mut result = 1;
        while exponent > 0 {
            if exponent & 1 == 1 {
                result = Self::times(result, base);
            }
            base = Self::times(base, base);
            exponent >>= 1;
        }
        result
    }
}

impl<const Q: u32, const ROOT: u32, const LAYERS: u32> Add for Polynomial<Q, ROOT, LAYERS> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combine(&other, Self::plus)
    }
}

impl<const Q: u32, const ROOT: u32, const LAYERS: u32> Sub for Polynomial<Q, ROOT, LAYERS> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combine(&other, Self::minus)
    }
}
