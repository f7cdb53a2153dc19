//! The model's arithmetic, held to identities and to Rust's own integers, and the generator's reach.

use fastrand::Rng;

use super::conversion::{F32, F64, from_text, to_text, whole_part};
use super::division::{divide, gcd, modular_inverse, modular_power, reduce, square_root};
use super::natural::Natural;
use super::operands::up_to;
use super::spec::*;
use crate::{Case, Generator, primitive};

fn pairs(most_bits: usize) -> impl Iterator<Item = (Natural, Natural)> {
    let mut dice = Rng::with_seed(1);
    std::iter::repeat_with(move || (up_to(most_bits, &mut dice), up_to(most_bits, &mut dice))).take(3000)
}

fn natural(number: u128) -> Natural {
    Natural::from_bytes(&number.to_be_bytes())
}

#[test]
fn small_numbers_behave_as_rusts_own() {
    for (a, b) in pairs(128) {
        let [x, y] = [&a, &b].map(|number| super::natural::join(number.limb(1), number.limb(0)));
        assert_eq!(a.plus(&b).low_bits(128), natural(x.wrapping_add(y)));
        assert_eq!(a.minus(&b), x.checked_sub(y).map(natural));
        assert_eq!(a.times(&b).low_bits(128), natural(x.wrapping_mul(y)));
        assert_eq!(a.shifted_left(b.bits() % 128).low_bits(128), natural(x << (b.bits() % 128)));
        assert_eq!(a.shifted_right(b.bits() % 128), natural(x >> (b.bits() % 128)));
        assert_eq!(square_root(&a), natural(x.isqrt()));
        assert_eq!(to_text(&a, 10), x.to_string().as_bytes());
        assert_eq!(F64.encode(&a), (x as f64).to_be_bytes());
        assert_eq!(F32.encode(&a), (x as f32).to_be_bytes());
        let float = x as f64 / 1000.0;
        assert_eq!(whole_part(float), natural(float as u128));
    }
}

#[test]
fn large_numbers_keep_the_identities() {
    for (a, b) in pairs(700).filter(|(_, b)| b.bits() > 1).take(1000) {
        let division = divide(&a, &b);
        assert!(division.remainder < b);
        assert_eq!(division.quotient.times(&b).plus(&division.remainder), a);
        match modular_inverse(&a, &b) {
            Some(inverse) => assert!(inverse < b && reduce(&inverse.times(&a), &b).is_one()),
            None => assert!(!gcd(&a, &b).is_one()),
        }
        assert_eq!(from_text(&to_text(&a, 7), 7), Some(a));
    }
}

#[test]
fn powers_keep_fermats_little_theorem() {
    let prime = Natural::from_bytes(&super::prime());
    for (a, _) in pairs(300).take(20) {
        assert_eq!(modular_power(&a, &prime, &prime), reduce(&a, &prime));
    }
}

#[test]
fn random_divisions_need_no_rare_correction() {
    let mut dice = Rng::with_seed(1);
    for _ in 0..1000 {
        let division =
            divide(&super::operands::random(600, &mut dice), &super::operands::random(250, &mut dice));
        assert!(!division.adds_back && !division.saturates);
    }
}

fn generated(name: &str, operation: u16) -> impl Iterator<Item = Case> {
    let generator = Generator::new(primitive(name).unwrap(), |offered, _| offered == operation).unwrap();
    let (mut dice, mut buffer) = (Rng::with_seed(1), [0; 128]);
    let next = move || {
        let length = Generator::fresh(&mut buffer, &mut dice);
        generator.case(&buffer[..length])
    };
    std::iter::repeat_with(next).take(2000)
}

#[test]
fn divisions_that_add_back_are_generated_at_the_sizes_of_recursive_methods() {
    let bigint = primitive("bigint").unwrap();
    let mut large =
        generated("bigint", DIVIDE).filter(|case| case.field(0).len() > 1100 && case.field(1).len() > 550);
    assert!(large.any(|case| bigint.read(&case).class() == "add-back"));
}

#[test]
fn shifts_are_generated_that_a_32_bit_amount_would_turn_into_none() {
    assert!(generated("uint", SHIFT_LEFT).any(|case| case.field(1) == [1, 0, 0, 0, 0]));
}

#[test]
fn no_generated_case_is_too_large_for_the_model() {
    for operation in ADD..=FROM_FLOAT {
        for case in generated("bigint", operation).take(300) {
            assert!(case.fields().all(|field| field.len() <= longest_field(operation)), "{operation}");
        }
    }
}
