//! The model of key derivation and signing, and the recovery of a key from double-public-key signing.

use curve25519_dalek::scalar::clamp_integer;
use curve25519_dalek::{EdwardsPoint, Scalar};
use sha2::{Digest, Sha512};

use super::spec::{DERIVE, NO_ZERO_SEED, SIGN};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Breach, Reading, Related};

pub struct Key {
    scalar: Scalar,
    prefix: [u8; 32],
    pub public: [u8; 32],
}

impl Key {
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        let digest: [u8; 64] = Sha512::digest(seed).into();
        let (low, prefix) = halves(&digest);
        let scalar = Scalar::from_bytes_mod_order(clamp_integer(low));
        Key { scalar, prefix, public: EdwardsPoint::mul_base(&scalar).compress().0 }
    }

    pub fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.sign_as(&self.public, message)
    }

    /// Signs as a library does that trusts the caller's public key: the nonce doesn't depend on it.
    fn sign_as(&self, public: &[u8], message: &[u8]) -> [u8; 64] {
        let nonce = hash(&[&self.prefix, message]);
        let r = EdwardsPoint::mul_base(&nonce).compress().0;
        join(r, (nonce + hash(&[&r, public, message]) * self.scalar).to_bytes())
    }
}

pub fn read(case: &Case) -> Box<dyn Reading + '_> {
    let settled = |class, answer| Box::new(Settled { class, answer });
    let Ok(seed) = case.field(0).try_into() else {
        return settled("wrong-length", Outcome::rejected());
    };
    let key = Key::from_seed(seed);
    let class = if *seed == [0; 32] { ZERO_SEED } else { "valid" };
    match case.operation() {
        DERIVE => settled(class, Outcome::ok(key.public)),
        SIGN => settled(class, Outcome::ok(key.sign(case.field(1)))),
        _ if case.field(1).len() != 32 => settled("wrong-length", Outcome::rejected()),
        _ if case.field(1) == key.public => settled("valid", Outcome::ok(key.sign(case.field(2)))),
        _ => Box::new(Mismatched { case, key }),
    }
}

const ZERO_SEED: &str = "zero-seed";

/// A case with one right answer under every profile.
struct Settled {
    class: &'static str,
    answer: Outcome,
}

impl Reading for Settled {
    fn class(&self) -> &'static str {
        self.class
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        let refused = rule == NO_ZERO_SEED && self.class == ZERO_SEED;
        Some(if refused { Outcome::rejected() } else { self.answer.clone() })
    }
}

/// Signing with a public key that isn't the secret's.
struct Mismatched<'a> {
    case: &'a Case,
    key: Key,
}

impl Reading for Mismatched<'_> {
    fn class(&self) -> &'static str {
        "mismatched-public-key"
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        Some(Outcome::rejected())
    }

    /// RFC 8032 has no such operation. A library may refuse, or ignore the key that it was given.
    /// Trusting it is left to `breach`, so that the one fault is one finding.
    fn allows(&self, _rule: usize, outcome: &Outcome) -> bool {
        let signed_as = |public| *outcome == Outcome::ok(self.key.sign_as(public, self.case.field(2)));
        *outcome == Outcome::rejected() || signed_as(self.case.field(1)) || signed_as(&self.key.public)
    }

    fn breach(&self, outcome: &Outcome, ask: &mut dyn FnMut(&Case) -> Outcome) -> Option<Breach> {
        let signature = |outcome: &Outcome| Some(halves(outcome.bytes.as_slice().try_into().ok()?));
        let (r, s) = signature(outcome)?;
        let honest = self.case.with_field(1, &self.key.public);
        let honest_outcome = ask(&honest);
        let (_, honest_s) =
            signature(&honest_outcome).filter(|&(honest_r, honest_s)| honest_r == r && honest_s != s)?;

        // S = nonce + k·a in both, so a = (S - S') / (k - k'). Nothing secret enters this.
        let challenge = |public| hash(&[&r, public, self.case.field(2)]);
        let gap = challenge(self.case.field(1)) - challenge(&self.key.public);
        let recovered =
            (Scalar::from_bytes_mod_order(s) - Scalar::from_bytes_mod_order(honest_s)) * gap.invert();
        let public_key = EdwardsPoint::mul_base(&recovered).compress().0;
        (public_key == self.key.public).then(|| Breach {
            property: "double-public-key-signing",
            related: vec![Related { case: honest, outcome: honest_outcome }],
            proof: vec![
                ("shared_r", r.to_vec()),
                ("recovered_secret_scalar", recovered.to_bytes().to_vec()),
                ("public_key_of_recovered_scalar", public_key.to_vec()),
            ],
        })
    }
}

pub fn hash(parts: &[&[u8]]) -> Scalar {
    let digest = parts.iter().fold(Sha512::new(), Digest::chain_update).finalize();
    Scalar::from_bytes_mod_order_wide(&digest.into())
}

pub fn halves(whole: &[u8; 64]) -> ([u8; 32], [u8; 32]) {
    let halves = whole.as_chunks::<32>().0;
    (halves[0], halves[1])
}

pub fn join(first: [u8; 32], second: [u8; 32]) -> [u8; 64] {
    std::array::from_fn(|at| if at < 32 { first[at] } else { second[at - 32] })
}
