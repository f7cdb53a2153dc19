//! BN254's scalar field, and circomlib's parameters, for a library that has neither.

use std::collections::VecDeque;

use ff::{Field, PrimeField};

pub const FULL_ROUNDS: usize = 8;

#[derive(PrimeField)]
#[PrimeFieldModulus = "21888242871839275222246405745257275088548364400416034343698204186575808495617"]
#[PrimeFieldGenerator = "5"]
#[PrimeFieldReprEndianness = "little"]
pub struct Fr([u64; 4]);

pub fn partial_rounds(arity: usize) -> usize {
    [56, 57, 56, 60, 60, 63, 64, 63, 60, 66, 60, 65, 70, 60, 64, 68][arity - 1]
}

/// The round constants and the matrix.
pub fn parameters(arity: usize) -> (Vec<Fr>, Vec<Vec<Fr>>) {
    let (width, partial) = (arity + 1, partial_rounds(arity));
    let seed = format!("010000{:012b}{width:012b}{FULL_ROUNDS:010b}{partial:010b}{:1<30}", 254, "");
    let mut register: VecDeque<u8> = seed.bytes().map(|digit| digit & 1).collect();
    let mut shifts = core::iter::repeat_with(move || {
        let bit = register[0] ^ register[13] ^ register[23] ^ register[38] ^ register[51] ^ register[62];
        register.pop_front();
        register.push_back(bit);
        bit
    })
    .skip(160);
    let mut bits = core::iter::from_fn(move || shifts.next().zip(shifts.next())).filter(|pair| pair.0 == 1);
    let mut numbers = core::iter::repeat_with(move || {
        let mut bytes = [0; 32];
        (0..254).rev().zip(&mut bits).for_each(|(place, (_, bit))| bytes[place / 8] |= bit << (place % 8));
        bytes
    });
    let in_range = numbers.by_ref().filter_map(|bytes| Fr::from_repr_vartime(FrRepr(bytes)));
    let constants = in_range.take(width * (FULL_ROUNDS + partial)).collect();
    let reduce = |bytes: [u8; 32]| {
        bytes.iter().rfold(Fr::ZERO, |sum, &byte| sum * Fr::from(256) + Fr::from(u64::from(byte)))
    };
    let points: Vec<Fr> = numbers.take(2 * width).map(reduce).collect();
    let row = |x: &Fr| points[width..].iter().map(|y| (*x + y).invert().unwrap()).collect();
    (constants, points[..width].iter().map(row).collect())
}
