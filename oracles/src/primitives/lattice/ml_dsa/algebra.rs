//! Sampling, rounding and products: FIPS 204, sections 7.3 to 7.6.

use std::sync::Arc;

use super::encoding::decode_below;
use super::parameters::{Parameters, Poly, Q};
use crate::primitives::lattice::hashes::{Stream, shake256};
use crate::primitives::lattice::memo::Memo;
use crate::primitives::lattice::ring::N;

/// A coefficient, as `high` times 2 gamma2, plus `low`.
pub struct Decomposition {
    pub high: u32,
    pub low: i32,
}

impl Parameters {
    /// Algorithm 36.
    #[inline]
    pub fn decompose(&self, value: u32) -> Decomposition {
        let high = (value + self.gamma2 - 1) / (2 * self.gamma2);
        let rounded = high * 2 * self.gamma2;
        let low = value as i32 - rounded as i32;
        if rounded == Q - 1 { Decomposition { high: 0, low: low - 1 } } else { Decomposition { high, low } }
    }

    /// Algorithm 40.
    #[inline]
    pub fn use_hint(&self, value: u32, is_hinted: bool) -> u32 {
        let Decomposition { high, low } = self.decompose(value);
        match is_hinted {
            true if low > 0 => (high + 1) % self.high_values(),
            true => (high + self.high_values() - 1) % self.high_values(),
            false => high,
        }
    }

    /// Algorithm 32: the transform of the matrix A, by rows.
    pub fn matrix(&self, rho: &[u8]) -> Arc<Vec<Vec<Poly>>> {
        static RECENT: Memo<Vec<Vec<Poly>>> = Memo::new();
        let row = |row: u8| (0..self.l as u8).map(|column| sample_ntt(&[rho, &[column, row]])).collect();
        RECENT.get([rho, &[self.k as u8]].concat(), || (0..self.k as u8).map(row).collect())
    }

    /// The transform of A times a vector.
    pub fn matrix_times(&self, rho: &[u8], vector: &[Poly]) -> Vec<Poly> {
        let vector = transformed(vector);
        let dot =
            |row: &Vec<Poly>| row.iter().zip(&vector).fold(Poly::ZERO, |sum, (a, b)| sum + multiply(a, b));
        self.matrix(rho).iter().map(dot).collect()
    }

    /// Algorithm 29.
    pub fn sample_in_ball(&self, challenge: &[u8]) -> Poly {
        let mut stream = Stream::shake256(&[challenge]);
        let mut signs = u64::from_le_bytes(std::array::from_fn(|_| stream.byte()));
        let mut c = Poly::ZERO;
        for i in N - self.tau..N {
            let mut j = usize::from(stream.byte());
            while j > i {
                j = usize::from(stream.byte());
            }
            c.0[i] = c.0[j];
            c.0[j] = if signs & 1 == 0 { 1 } else { Q - 1 };
            signs >>= 1;
        }
        c
    }

    /// Algorithm 31, for one polynomial of algorithm 33.
    pub fn sample_small(&self, seed: &[u8], counter: usize) -> Poly {
        let mut stream = Stream::shake256(&[seed, &(counter as u16).to_le_bytes()]);
        let (mut poly, mut count) = (Poly::ZERO, 0);
        let limit = if self.eta == 2 { 15 } else { 9 };
        while count < N {
            let byte = u32::from(stream.byte());
            for half in [byte & 15, byte >> 4] {
                if half < limit && count < N {
                    poly.0[count] = Poly::minus(self.eta, half % (2 * self.eta + 1));
                    count += 1;
                }
            }
        }
        poly
    }

    /// Algorithm 34.
    pub fn expand_mask(&self, seed: &[u8], kappa: usize) -> Vec<Poly> {
        let bytes = |counter: usize| shake256(&[seed, &(counter as u16).to_le_bytes()], 32 * self.z_width());
        let all: Vec<Vec<u8>> = (kappa..kappa + self.l).map(bytes).collect();
        decode_below(&all.concat(), self.gamma1, self.z_width())
    }
}

/// Algorithm 30.
fn sample_ntt(seed: &[&[u8]]) -> Poly {
    let (mut stream, mut poly, mut count) = (Stream::shake128(seed), Poly::ZERO, 0);
    while count < N {
        let candidate = stream.triple() & 0x7f_ffff;
        if candidate < Q {
            poly.0[count] = candidate;
            count += 1;
        }
    }
    poly
}

/// Algorithm 45: the product of two transforms.
pub fn multiply(a: &Poly, b: &Poly) -> Poly {
    a.combine(b, Poly::times)
}

pub fn transformed(vector: &[Poly]) -> Vec<Poly> {
    vector.iter().map(|poly| poly.ntt()).collect()
}

pub fn norm(vector: &[Poly]) -> u32 {
    vector.iter().map(Poly::norm).max().unwrap_or(0)
}
