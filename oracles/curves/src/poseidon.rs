//! Poseidon over BN254's scalar field, with circomlib's parameters, round by round as in the paper.

use std::sync::OnceLock;

use ark_bn254::Fr;
use ark_ff::{AdditiveGroup, Field, PrimeField};
use num_bigint::BigUint;

pub const MOST_INPUTS: usize = 16;

const FULL_ROUNDS: usize = 8;
/// For one input, two inputs, and so on.
const PARTIAL_ROUNDS: [usize; MOST_INPUTS] = [56, 57, 56, 60, 60, 63, 64, 63, 60, 66, 60, 65, 70, 60, 64, 68];

struct Parameters {
    /// A row for each round.
    constants: Vec<Vec<Fr>>,
    matrix: Vec<Vec<Fr>>,
}

/// Panics unless there are 1 to [`MOST_INPUTS`] inputs.
pub fn hash(inputs: &[BigUint]) -> BigUint {
    static PARAMETERS: [OnceLock<Parameters>; MOST_INPUTS] = [const { OnceLock::new() }; MOST_INPUTS];
    let (width, partial_rounds) = (inputs.len() + 1, PARTIAL_ROUNDS[inputs.len() - 1]);
    let parameters = PARAMETERS[inputs.len() - 1].get_or_init(|| Parameters::derive(width, partial_rounds));
    let mut state: Vec<Fr> = [Fr::ZERO].into_iter().chain(inputs.iter().cloned().map(Fr::from)).collect();
    for (round, constants) in parameters.constants.iter().enumerate() {
        let is_partial = (FULL_ROUNDS / 2..FULL_ROUNDS / 2 + partial_rounds).contains(&round);
        state.iter_mut().zip(constants).for_each(|(word, constant)| *word += constant);
        for word in state.iter_mut().take(if is_partial { 1 } else { width }) {
            *word *= word.square().square();
        }
        state = parameters.matrix.iter().map(|row| dot(row, &state)).collect();
    }
    state[0].into()
}

/// The field's spare bits let three products share one reduction.
fn dot(left: &[Fr], right: &[Fr]) -> Fr {
    let ((lefts, left_rest), (rights, right_rest)) = (left.as_chunks::<3>(), right.as_chunks::<3>());
    let threes = lefts.iter().zip(rights).map(|(left, right)| Fr::sum_of_products(left, right));
    threes.chain(left_rest.iter().zip(right_rest).map(|(left, right)| *left * right)).sum()
}

impl Parameters {
    /// The paper draws the constants, and then a Cauchy matrix, from one stream.
    fn derive(width: usize, partial_rounds: usize) -> Self {
        let mut stream = Grain::new(width, partial_rounds);
        let modulus = BigUint::from(Fr::MODULUS);
        let mut in_range = stream.by_ref().filter(|number| *number < modulus).map(Fr::from);
        let constants =
            (0..FULL_ROUNDS + partial_rounds).map(|_| in_range.by_ref().take(width).collect()).collect();
        let points: Vec<Fr> = stream.take(2 * width).map(Fr::from).collect();
        let (xs, ys) = points.split_at(width);
        let row = |x: &Fr| ys.iter().map(|y| (*x + y).inverse().expect("no sum is zero")).collect();
        Parameters { constants, matrix: xs.iter().map(row).collect() }
    }
}

/// The 80-bit register of the paper's appendix, with its oldest bit highest. It yields 254-bit numbers.
struct Grain(u128);

impl Grain {
    fn new(width: usize, partial_rounds: usize) -> Self {
        // A prime field, an S-box that is a power, the sizes, and then ones.
        let fields = [
            (1, 2),
            (0, 4),
            (254, 12),
            (width, 12),
            (FULL_ROUNDS, 10),
            (partial_rounds, 10),
            ((1 << 30) - 1, 30),
        ];
        let mut grain = Grain(fields.iter().fold(0, |seed, &(value, bits)| seed << bits | value as u128));
        for _ in 0..160 {
            grain.step();
        }
        grain
    }

    fn step(&mut self) -> bool {
        let bit = [0, 13, 23, 38, 51, 62].iter().fold(0, |bit, tap| bit ^ self.0 >> (79 - tap)) & 1;
        self.0 = self.0 << 1 | bit;
        bit == 1
    }
}

impl Iterator for Grain {
    type Item = BigUint;

    fn next(&mut self) -> Option<BigUint> {
        let mut number = BigUint::ZERO;
        let pairs = std::iter::repeat_with(|| (self.step(), self.step()));
        let bits = pairs.filter_map(|(is_kept, bit)| is_kept.then_some(bit));
        (0..254).rev().zip(bits).for_each(|(place, bit)| number.set_bit(place, bit));
        Some(number)
    }
}
