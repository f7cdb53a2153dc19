//! The model's view of a case: the checks of FIPS 203, section 7, around the internal algorithms.

use super::algebra::is_reduced;
use super::scheme::{MESSAGE_LENGTH, Parameters, SEED_LENGTH, SHARED_LENGTH};
use super::spec::{DECAPSULATE, ENCAPSULATE, GENERATE_KEY, UNCHECKED};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::Reading;
use crate::primitives::lattice::hashes::sha3_256;
use crate::primitives::lattice::keys::SEED;
use crate::primitives::lattice::open::Open;
use crate::primitives::settled::Settled;

/// By the bit that they round to, the least and the greatest coefficient that does so.
pub const EDGES: [[u32; 2]; 2] = [[2497, 832], [833, 2496]];

/// One random polynomial in four has a coefficient on an edge, and hardly any has so many.
const MANY_EDGES: usize = 8;

pub fn read<'a>(set: &'static Parameters, case: &'a Case) -> Box<dyn Reading + 'a> {
    let first = case.field(0);
    match case.operation() {
        GENERATE_KEY if first.len() != SEED_LENGTH => Box::new(Settled::rejected("wrong-length")),
        GENERATE_KEY => Box::new(Settled::ok("ordinary", set.generate_key(first).joined())),
        ENCAPSULATE => Box::new(encapsulation(set, first, case.field(1))),
        DECAPSULATE if case.number_at(2) != SEED => Box::new(decapsulation(set, first, case.field(1))),
        DECAPSULATE if first.len() != SEED_LENGTH => Box::new(Settled::rejected("wrong-length")),
        DECAPSULATE => Box::new(decapsulation(set, &set.generate_key(first).secret, case.field(1))),
        _ => Box::new(randomised(set, first, case.field(1))),
    }
}

fn encapsulation(set: &Parameters, public_key: &[u8], message: &[u8]) -> Settled {
    if public_key.len() != set.public_length() || message.len() != MESSAGE_LENGTH {
        return Settled::rejected("wrong-length");
    }
    let made = set.encapsulate(public_key, message);
    let answer = Outcome::ok([made.ciphertext, made.shared].concat());
    if is_reduced(&public_key[..set.vector_length()]) {
        Settled::new("ordinary", answer)
    } else {
        Settled::rejected("unreduced-public-key").but_under(UNCHECKED, answer)
    }
}

fn decapsulation(set: &Parameters, secret_key: &[u8], ciphertext: &[u8]) -> Settled {
    if secret_key.len() != set.secret_length() || ciphertext.len() != set.ciphertext_length() {
        return Settled::rejected("wrong-length");
    }
    let key = set.split(secret_key);
    let opened = set.decapsulate(&key, ciphertext);
    let answer = Outcome::ok(opened.shared);
    let on_edges = opened.w.0.iter().filter(|value| EDGES.as_flattened().contains(value)).count();
    // The standard asks only for the hash to be checked. No key that it generates is unreduced, so one may be refused.
    if sha3_256(&[key.public]) != key.hash {
        Settled::rejected("wrong-key-hash").but_under(UNCHECKED, answer)
    } else if !is_reduced(&key.public[..set.vector_length()]) {
        Settled::new("unreduced-public-key", answer).or(Outcome::rejected())
    } else if !is_reduced(key.s) {
        Settled::new("unreduced-secret-key", answer).or(Outcome::rejected())
    } else if on_edges >= MANY_EDGES {
        Settled::new("rounding-edge", answer)
    } else {
        Settled::new(if opened.is_accepted { "ordinary" } else { "implicit-rejection" }, answer)
    }
}

fn randomised<'a>(set: &'static Parameters, public_key: &'a [u8], seed: &'a [u8]) -> Open<'a> {
    if public_key.len() != set.public_length() {
        return Open::rejected("wrong-length");
    }
    if !is_reduced(&public_key[..set.vector_length()]) {
        return Open::rejected("unreduced-public-key");
    }
    Open::new("ordinary", move |outcome| {
        if !outcome.is_ok() || outcome.bytes.len() != set.ciphertext_length() + SHARED_LENGTH {
            return false;
        }
        let (ciphertext, shared) = outcome.bytes.split_at(set.ciphertext_length());
        let keys = (seed.len() == SEED_LENGTH).then(|| set.generate_key(seed));
        // With no secret key for it, nothing but the length can be checked.
        let keys = keys.filter(|keys| keys.public == public_key);
        keys.is_none_or(|keys| set.decapsulate(&set.split(&keys.secret), ciphertext).shared == shared)
    })
}
