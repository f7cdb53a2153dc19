//! The auxiliary algorithms of FIPS 203, section 4.

use std::sync::Arc;

use crate::primitives::lattice::bits;
use crate::primitives::lattice::hashes::{Stream, shake256};
use crate::primitives::lattice::memo::Memo;
use crate::primitives::lattice::ring::{N, Polynomial};

pub const Q: u32 = 3329;
pub type Poly = Polynomial<Q, 17, 7>;

/// The bits of a coefficient in a key.
pub const KEY_WIDTH: usize = 12;

/// Algorithms 11 and 12: the product of two transforms.
pub fn multiply(a: &Poly, b: &Poly) -> Poly {
    let mut product = Poly::ZERO;
    for pair in 0..N / 2 {
        let (even, odd) = (2 * pair, 2 * pair + 1);
        product.0[even] = (a.0[even] * b.0[even] + a.0[odd] * b.0[odd] % Q * gamma(pair)) % Q;
        product.0[odd] = (a.0[even] * b.0[odd] + a.0[odd] * b.0[even]) % Q;
    }
    product
}

/// The transform whose product with this one is 1, if no pair of this one's coefficients is zero.
pub fn reciprocal(a: &Poly) -> Poly {
    let mut reciprocal = Poly::ZERO;
    for pair in 0..N / 2 {
        let (even, odd) = (a.0[2 * pair], a.0[2 * pair + 1]);
        let scale = Poly::inverse(Poly::minus(even * even % Q, odd * odd % Q * gamma(pair) % Q));
        reciprocal.0[2 * pair] = Poly::times(even, scale);
        reciprocal.0[2 * pair + 1] = Poly::times(Q - odd, scale);
    }
    reciprocal
}

/// Each pair of a transform's coefficients is a polynomial modulo X^2 - gamma.
fn gamma(pair: usize) -> u32 {
    let zeta = Poly::ZETAS[64 + pair / 2];
    if pair.is_multiple_of(2) { zeta } else { Q - zeta }
}

pub fn dot<'a>(a: impl IntoIterator<Item = &'a Poly>, b: &[Poly]) -> Poly {
    a.into_iter().zip(b).fold(Poly::ZERO, |sum, (a, b)| sum + multiply(a, b))
}

/// Algorithm 5.
pub fn encode(vector: &[Poly], width: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(vector.len() * 32 * width);
    vector.iter().for_each(|poly| bits::pack(&mut bytes, &poly.0, width));
    bytes
}

/// Algorithm 6, which reduces a coefficient of q or more.
pub fn decode(bytes: &[u8], width: usize) -> Vec<Poly> {
    bits::unpack(bytes, width).map(|values| Polynomial(values).map(|value| value % Q)).collect()
}

/// Whether all the coefficients of a key's vector are below q.
pub fn is_reduced(bytes: &[u8]) -> bool {
    bits::unpack(bytes, KEY_WIDTH).all(|values| values.iter().all(|&value| value < Q))
}

/// Equation 4.7.
pub fn compress(poly: Poly, width: usize) -> Poly {
    poly.map(|value| (((value << width) + Q / 2) / Q) & ((1 << width) - 1))
}

/// Equation 4.8.
pub fn decompress(poly: Poly, width: usize) -> Poly {
    poly.map(|value| (value * Q + (1 << (width - 1))) >> width)
}

/// The transform of the matrix A, by rows.
pub fn matrix(rho: &[u8], k: usize) -> Arc<Vec<Vec<Poly>>> {
    static RECENT: Memo<Vec<Vec<Poly>>> = Memo::new();
    let row = |row: u8| (0..k as u8).map(|column| sample_ntt(&[rho, &[column, row]])).collect();
    RECENT.get([rho, &[k as u8]].concat(), || (0..k as u8).map(row).collect())
}

/// Algorithm 7.
fn sample_ntt(seed: &[&[u8]]) -> Poly {
    let (mut stream, mut poly, mut count) = (Stream::shake128(seed), Poly::ZERO, 0);
    while count < N {
        let triple = stream.triple();
        for candidate in [triple & 0xfff, triple >> 12] {
            if candidate < Q && count < N {
                poly.0[count] = candidate;
                count += 1;
            }
        }
    }
    poly
}

/// Algorithm 8, on the output of the PRF.
pub fn noise(seed: &[u8], counter: usize, eta: usize) -> Poly {
    let bytes = shake256(&[seed, &[counter as u8]], 64 * eta);
    let groups = bits::unpack(&bytes, 2 * eta).next().expect("the bytes are those of one polynomial");
    Polynomial(groups)
        .map(|group| Poly::minus((group & ((1 << eta) - 1)).count_ones(), (group >> eta).count_ones()))
}
