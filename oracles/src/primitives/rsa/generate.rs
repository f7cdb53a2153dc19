//! RSA cases. Each is odd in one way: in its block, in how its integer is written, or in its key.

use num_bigint::BigUint;

use super::ciphertexts::{Kind, ciphertext};
use super::encryption_padding::Padding;
use super::fields::{Fields, Parameters};
use super::hashes::{HASHES, SHA1};
use super::key::{PublicKey, SecretKey};
use super::signature_padding::Pss;
use super::signatures::{self, PKCS1_FAULTS, PSS_FAULTS, PSS_HIGH_BIT};
use super::spec::*;
use super::throwaway::{
    CUBING_SIGNER, IDENTITY_SIGNER, ODD_SIZED_SIGNER, OTHER_SIGNERS, STORED, USUAL_SIGNERS,
};
use crate::case::Case;
use crate::source::Source;

pub fn case(operation: u16, source: &mut Source) -> Case {
    let shape = source.byte();
    let fields = match operation {
        VERIFY_PKCS1 | VERIFY_PSS => verification(operation, shape, source),
        SIGN_PKCS1 | SIGN_PSS => {
            // Few cases sign, and under any other key hardly a signature starts with a zero byte.
            let key = if shape >= 128 { &STORED.barely_over_a_byte } else { stored_key(shape, source) };
            let parameters = parameters(operation, &key.public, source);
            Fields {
                secret_key: key.to_pkcs8(),
                message: source.payload(512),
                parameters,
                ..Fields::default()
            }
        }
        DECRYPT_PKCS1 | DECRYPT_OAEP => decryption(operation, shape, source),
        ENCRYPT_PKCS1 | ENCRYPT_OAEP => encryption(operation, shape, source),
        _ => Fields { secret_key: damaged_key(shape, source), ..Fields::default() },
    };
    fields.case(operation)
}

fn verification(operation: u16, shape: u8, source: &mut Source) -> Fields {
    let (shape, variant) = (shape % 32, shape / 32);
    let faults = if operation == VERIFY_PSS { PSS_FAULTS } else { PKCS1_FAULTS };
    let fault = if (12..25).contains(&shape) { 1 + source.byte() % faults } else { 0 };
    let signer = match (shape, variant) {
        _ if operation == VERIFY_PSS && fault == PSS_HIGH_BIT => {
            source.roll(&[&USUAL_SIGNERS[1], &ODD_SIZED_SIGNER])
        }
        (11, _) | (25, 0..6) => &ODD_SIZED_SIGNER,
        (26, _) => &USUAL_SIGNERS[0],
        (31, 0..4) => &IDENTITY_SIGNER,
        (9 | 10, _) | (_, 7) => &OTHER_SIGNERS[source.dice.usize(..OTHER_SIGNERS.len())],
        (_, 6) => &CUBING_SIGNER,
        _ => &USUAL_SIGNERS[usize::from(variant % 2)],
    };
    let (key, mut public) = (signer.key(), signer.key().public.clone());
    let (parameters, mut message) = (parameters(operation, &public, source), source.payload(512));
    let block = match operation {
        VERIFY_PSS => {
            signatures::pss(&Pss { key: &public, parameters: &parameters }, &message, fault, source)
        }
        _ => signatures::pkcs1(public.size(), parameters.hash(), &message, fault, source),
    };
    let mut signature = public.bytes_of(&key.invert(&BigUint::from_bytes_be(&block)));
    match shape {
        25 => signature = BigUint::from_bytes_be(&signature).to_bytes_be(),
        26 => signature = public.bytes_of(&(BigUint::from_bytes_be(&signature) + &public.n)),
        27 => signature = edge(&public, source),
        28 => resize(&mut signature, source),
        29 => message.push(0),
        30 => source.flip(&mut signature),
        31 if variant >= 4 => public = damaged_public_key(public, source),
        _ => {}
    }
    Fields { message, signature, parameters, ..Fields::default() }.with_public_key(&public)
}

fn decryption(operation: u16, shape: u8, source: &mut Source) -> Fields {
    let key = if shape % 32 == 26 { &STORED.barely_over_a_byte } else { stored_key(shape / 32, source) };
    let (public, shape) = (&key.public, shape % 32);
    let parameters = parameters(operation, public, source);
    let padding = Padding::of(operation, &parameters);
    let kinds = Kind::all(padding);
    let kind = if (14..26).contains(&shape) {
        kinds[1 + usize::from(shape) % (kinds.len() - 1)]
    } else {
        Kind::Valid
    };
    let message = plaintext(shape, padding.capacity(public.size()), source);
    let made = ciphertext(public, padding, kind, &message, &mut source.dice);
    let mut ciphertext = made.unwrap_or_else(|| edge(public, source));
    match shape {
        26 => ciphertext = BigUint::from_bytes_be(&ciphertext).to_bytes_be(),
        27 => ciphertext = public.bytes_of(&(BigUint::from_bytes_be(&ciphertext) + &public.n)),
        28 => ciphertext = edge(public, source),
        // It is zero modulo one of the primes.
        29 => {
            ciphertext = public.bytes_of(&(&key.factors[source.dice.usize(..2)].prime * source.dice.u8(1..)))
        }
        30 => resize(&mut ciphertext, source),
        31 => source.flip(&mut ciphertext),
        _ => {}
    }
    Fields { secret_key: key.to_pkcs8(), ciphertext, parameters, ..Fields::default() }
}

fn encryption(operation: u16, shape: u8, source: &mut Source) -> Fields {
    let mut key = stored_key(shape / 32, source).public.clone();
    let parameters = parameters(operation, &key, source);
    let capacity = Padding::of(operation, &parameters).capacity(key.size());
    let mut message = plaintext(shape % 32, capacity, source);
    match shape % 32 {
        26..29 => message.resize(capacity.unwrap_or(0) + source.roll(&[1, 1, 2, 11, 300]), 1),
        29.. => key = damaged_public_key(key, source),
        _ => {}
    }
    Fields { message, parameters, ..Fields::default() }.with_public_key(&key)
}

fn stored_key(choice: u8, source: &mut Source) -> &'static SecretKey {
    match choice % 8 {
        5 => &STORED.barely_over_a_byte,
        6 | 7 => &STORED.unusual[source.dice.usize(..STORED.unusual.len())],
        other => &STORED.usual[usize::from(other) % STORED.usual.len()],
    }
}

/// Mostly what every library offers: SHA-2 for both hashes, and a salt as long as a digest.
fn parameters(operation: u16, key: &PublicKey, source: &mut Source) -> Parameters {
    let any_hash = source.dice.usize(..HASHES.len());
    let hash = source.roll(&[0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, SHA1, any_hash, any_hash]);
    let mask_hash = match source.dice.u8(..16) {
        0 => 1 + SHA1,
        1 => 1 + source.dice.usize(..HASHES.len()),
        _ => 0,
    };
    let mut parameters = Parameters { hash, mask_hash, salt_length: HASHES[hash].size(), label: Vec::new() };
    let is_varied = source.dice.u8(..4) == 0;
    if is_varied && matches!(operation, SIGN_PSS | VERIFY_PSS) {
        let longest = Pss { key, parameters: &parameters }.data_length().map_or(0, |length| length - 1);
        parameters.salt_length = source.roll(&[0, 0, 1, 20, longest, longest, longest + 1, key.size()]);
    } else if is_varied {
        parameters.label = source.up_to(80);
        // Some libraries take only text.
        if source.dice.bool() {
            parameters.label.iter_mut().for_each(|byte| *byte &= 0x7f);
        }
    }
    parameters
}

/// The fuzzer's own bytes, or else a message at a limit of length. It fits, if any does.
fn plaintext(shape: u8, capacity: Option<usize>, source: &mut Source) -> Vec<u8> {
    let longest = capacity.unwrap_or(0);
    let mut message = match shape % 4 {
        3 => source.one_of(&[0, 1, longest.saturating_sub(1), longest, longest]),
        _ => source.rest().to_vec(),
    };
    message.truncate(longest);
    message
}

/// A value beside zero, the modulus, or the largest of its length.
fn edge(key: &PublicKey, source: &mut Source) -> Vec<u8> {
    let largest = BigUint::from_bytes_be(&vec![0xff; key.size()]);
    let values = [0u8.into(), 1u8.into(), 2u8.into(), &key.n - 1u8, key.n.clone(), &key.n + 1u8, largest];
    key.bytes_of(&values[source.dice.usize(..values.len())])
}

fn resize(value: &mut Vec<u8>, source: &mut Source) {
    match source.dice.u8(..6) {
        0 => value.clear(),
        1 => value.truncate(value.len() - 1),
        2 => value.push(0),
        3 => value.insert(0, 1),
        _ => *value = [&vec![0; source.roll(&[1, 1, 8, 256])], &value[..]].concat(),
    }
}

fn damaged_public_key(PublicKey { n, e }: PublicKey, source: &mut Source) -> PublicKey {
    match source.dice.u8(..6) {
        0 => PublicKey { n: n - 1u8, e },
        1 => PublicKey { n: source.roll(&[0u8, 1, 3]).into(), e },
        2 => PublicKey { e: &n + source.roll(&[0u8, 2]), n },
        _ => PublicKey { n, e: source.roll(&[0u32, 1, 2, 65536]).into() },
    }
}

/// In half of the shapes the key is left whole.
fn damaged_key(shape: u8, source: &mut Source) -> Vec<u8> {
    let mut key = stored_key(shape / 32, source).clone();
    let (one, other) = source.roll(&[(0, 1), (1, 0)]);
    let tiny = BigUint::from(source.dice.u8(..3));
    match shape % 32 {
        // The product is still the modulus.
        16..19 => (key.factors[one].prime, key.factors[other].prime) = (1u8.into(), key.public.n.clone()),
        19 => key.factors[one].prime = tiny,
        20 => {
            key.factors[one] = key.factors[other].clone();
            key.public.n = key.factors.iter().map(|factor| &factor.prime).product();
        }
        21 => key.factors[one].exponent += 2u8,
        22 => key.factors[one].exponent = tiny,
        23 => key.factors[1].coefficient = tiny,
        24 => key.d += 2u8,
        25 => key.d = tiny,
        26 => key.public.n += 2u8,
        27 => key.public = damaged_public_key(key.public, source),
        _ => {}
    }
    let mut bytes = key.to_pkcs8();
    match shape % 32 {
        28 => source.flip(&mut bytes),
        // The versions, the algorithm and the first lengths.
        29 => source.flip(&mut bytes[..40]),
        30 => bytes.truncate(source.dice.usize(..bytes.len())),
        31 => bytes.push(0),
        _ => {}
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_often_starts_with_a_zero_byte() {
        let rsa = crate::primitive("rsa").unwrap();
        let has_zeros = |shape: &u8| {
            let case = case(SIGN_PKCS1, &mut Source::new(&[*shape; 32]));
            rsa.read(&case).class() == "leading-zeros"
        };
        let count = (0..=u8::MAX).step_by(3).filter(has_zeros).count();
        assert!(count >= 15, "{count} of 86");
    }
}
