//! The generators of ciphers reach what chance would not. The facts are worked out here, apart from the models.

use std::collections::BTreeSet;
use std::fs;

use dissent_oracles::{Case, FAMILIES, Outcome, Primitive, family, primitive};
use num_bigint::BigUint;

use crate::support::{answer, case, generated, generator};

fn named(name: &str) -> &'static dyn Primitive {
    primitive(name).unwrap()
}

fn prime() -> BigUint {
    (BigUint::from(1u8) << 130u8) - 5u8
}

/// Poly1305's accumulator, as RFC 8439 writes it.
fn sum(key: &[u8], message: &[u8]) -> BigUint {
    let r = BigUint::from_bytes_le(&key[..16]) & BigUint::from(0x0ffffffc0ffffffc0ffffffc0fffffffu128);
    let step = |sum, block: &[u8]| (sum + BigUint::from_bytes_le(&[block, &[1]].concat())) * &r % prime();
    message.chunks(16).fold(BigUint::ZERO, step)
}

fn keystream(name: &str, key: &[u8], nonce: &[u8], position: u64, length: usize) -> Case {
    let (position, data) = (position.to_be_bytes(), vec![0; length]);
    case(named(name), "apply", &[("key", key), ("nonce", nonce), ("position", &position), ("data", &data)])
}

#[test]
fn poly1305_agrees_with_big_integers_and_is_steered_to_both_sides_of_its_prime() {
    let mut sums = BTreeSet::new();
    for case in generated(named("poly1305"), None).take(1500).filter(|case| case.field(0).len() == 32) {
        let (key, message) = (case.field(0), case.field(1));
        let sum = sum(key, message);
        let mut tag = (&sum + BigUint::from_bytes_le(&key[16..])).to_bytes_le();
        tag.resize(16, 0);
        assert_eq!(answer(named("poly1305"), "rfc8439", &case), Outcome::ok(tag));
        sums.insert(sum);
    }
    for gap in 1..5u8 {
        assert!(sums.contains(&gap.into()) && sums.contains(&(prime() - gap)), "{gap}");
    }
}

#[test]
fn xchacha20_poly1305_is_steered_to_a_sum_just_over_the_prime() {
    let aead = named("xchacha20-poly1305");
    let padded = |part: &[u8]| [part, &[0; 16][..part.len().next_multiple_of(16) - part.len()]].concat();
    let is_steered = |case: Case| {
        let [key, nonce, aad, text] = [0, 1, 2, 3].map(|at| case.field(at));
        let one_time_key =
            answer(named("chacha20"), "standard", &keystream("chacha20", key, nonce, 0, 32)).bytes;
        let lengths = [aad.len(), text.len()].map(|length| (length as u64).to_le_bytes()).concat();
        let sum = sum(&one_time_key, &[padded(aad), padded(text), lengths].concat());
        (BigUint::from(1u8)..5u8.into()).contains(&sum)
    };
    let cases = generated(aead, Some("decrypt")).take(600);
    assert!(cases.filter(|case| aead.read(case).class() == "ordinary").any(is_steered));
}

#[test]
fn the_counter_of_aes_gcm_siv_wraps_within_a_valid_message() {
    let aead = named("aes-gcm-siv");
    let wraps = |case: &Case| {
        let first = u32::from_le_bytes(case.field(5)[..4].try_into().unwrap());
        first.checked_add(case.field(3).len().div_ceil(16).saturating_sub(1) as u32).is_none()
    };
    let cases = generated(aead, Some("decrypt")).take(2000);
    assert!(cases.filter(|case| aead.read(case).class() == "ordinary").filter(wraps).count() > 3);
}

#[test]
fn chacha20_ends_after_2_to_the_32_blocks_and_each_habit_goes_on_in_its_own_way() {
    let chacha = named("chacha20");
    let at = |nonce: &[u8], position, length| keystream("chacha20", &[1; 32], nonce, position, length);
    let first_byte = |nonce: &[u8]| answer(chacha, "standard", &at(nonce, 0, 1)).bytes[0];
    let (last, over) = (at(&[0; 12], (1 << 38) - 1, 1), at(&[0; 12], (1 << 38) - 1, 2));
    assert!(answer(chacha, "standard", &last).is_ok() && !answer(chacha, "standard", &over).is_ok());

    let next_nonce = [&[1][..], &[0; 11]].concat();
    assert_eq!(answer(chacha, "wraps-after-seek", &over).bytes[1], first_byte(&[0; 12]));
    assert_eq!(answer(chacha, "carries-into-nonce", &over).bytes[1], first_byte(&next_nonce));
    assert_eq!(answer(chacha, "standard", &at(&[0; 8], 1 << 38, 1)).bytes[0], first_byte(&next_nonce));
}

#[test]
fn the_counter_of_aes_wraps_at_its_own_width() {
    let ctr = named("aes-ctr");
    let block = |initial: u128, position, option: u32| {
        let case = keystream("aes-ctr", &[1; 16], &initial.to_be_bytes(), position, 16);
        answer(ctr, "standard", &case.with_field(4, &option.to_le_bytes()))
    };
    for (option, next) in [(0, 0), (1, u128::MAX << 64), (2, u128::MAX << 32)] {
        assert_eq!(block(u128::MAX, 16, option), block(next, 0, 0), "{option}");
    }
}

#[test]
fn every_member_of_a_family_is_reached_by_its_ending() {
    for family in FAMILIES.iter() {
        for member in 0..family.members.len() {
            let input = [b"input".as_slice(), &family.ending(member)].concat();
            assert_eq!(family.route(&input), (member, b"input".as_slice()), "{}", family.name);
        }
    }
}

#[test]
fn the_last_byte_still_chooses_between_the_first_two_aeads() {
    for last in 0..=u8::MAX {
        assert_eq!(family("aead").unwrap().route(&[0, last]).0, usize::from(last % 2));
    }
}

#[test]
fn stored_seeds_mean_what_their_names_say() {
    for family in ["aead", "cipher", "password"].map(|name| family(name).unwrap()) {
        let folder = format!("{}/../corpora/{}", env!("CARGO_MANIFEST_DIR"), family.name);
        for file in fs::read_dir(folder).unwrap().flatten() {
            let seed = fs::read(file.path()).unwrap();
            let (at, input) = family.route(&seed);
            let member = family.members[at];
            let case = generator(member, None).case(input);
            let meaning =
                format!("{}-{}", member.spec().operation_of(&case).name, member.read(&case).route_class());
            assert_eq!(file.file_name().to_str().unwrap().rsplit_once('-').unwrap().0, meaning);
        }
    }
}
