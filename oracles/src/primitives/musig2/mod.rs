//! MuSig2, the multisignatures of BIP 327. What they make is a signature that `schnorr` verifies.

mod generate;
mod model;
mod protocol;
mod signers;
mod spec;
#[cfg(test)]
mod tests;

use self::signers::{PAIRS, Pair, Party, Transcript};
use self::spec::*;
use super::curve::{Curve, Secp256k1 as K};
use super::ecdsa::SECRET_KEYS;
use super::examples;
use crate::case::Case;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct Musig2([Secret; 2]);

/// The signers in an ordinary case.
const USUAL_COUNT: usize = 3;

impl Musig2 {
    pub fn new() -> Self {
        let key = Secret::key(GENERATE_NONCE, 32, |key| for_nonce(&[], &[1; 32], key, &[2; 32]));
        // A signer's key is in the list, which is public, so it is the nonce that varies. So does the message,
        // since a library may verify its own share, in a time that depends on the share.
        let nonce = Secret::key(SIGN, 32, |bytes| {
            let (half, message) = bytes.split_at(32);
            let mut transcript =
                Transcript::honest(&Party::of(vec![PAIRS[4]]), &[[PAIRS[6]; 2]], message.to_vec(), 0);
            transcript.secret_nonce[..32].copy_from_slice(half);
            transcript.case(SIGN)
        });
        Musig2([
            Secret { field: 2, fixed: SECRET_KEYS, ..key },
            Secret {
                field: 5,
                public_tail: 32 + protocol::POINT_LENGTH,
                fresh: 32,
                fixed: SECRET_KEYS,
                ..nonce
            },
        ])
    }
}

impl Primitive for Musig2 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        generate::case(operation, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        Box::new(model::read(case))
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        honest(operation, USUAL_COUNT, size, dice)
    }

    fn batch(&self, operation: u16, count: usize, size: usize, dice: &mut fastrand::Rng) -> Option<Case> {
        (count > 0).then(|| honest(operation, count, size, dice))
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }
}

fn honest(operation: u16, count: usize, size: usize, dice: &mut fastrand::Rng) -> Case {
    let (seed, message) = (random_bytes(32, dice), random_bytes(size, dice));
    let mut pair = || Pair::of(K::random(dice));
    let party = Party::of((0..count).map(|_| pair()).collect());
    if operation == GENERATE_NONCE {
        return for_nonce(&party.signers, &seed, &K::word(party.signers[0].secret), &message);
    }
    let nonces: Vec<[Pair; 2]> = (0..count).map(|_| [pair(), pair()]).collect();
    Transcript::honest(&party, &nonces, message, 0).case(operation)
}

fn for_nonce(signers: &[Pair], seed: &[u8], secret_key: &[u8], message: &[u8]) -> Case {
    let case = Case::new(GENERATE_NONCE).list(signers.iter().map(|signer| signer.encoded));
    case.bytes(seed).bytes(secret_key).bytes(&[]).bytes(&[]).bytes(message).number(0)
}
