//! The model of key derivation and of RFC 6979's deterministic signatures.

use super::forms::{self, KeyForm};
use super::spec::{DERIVE, SIGN, UNREDUCED_DIGEST};
use super::verifying::{LOW_S, is_high, truncated};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Breach, Reading};
use crate::primitives::curve::{Curve, Integer, halves, padded};
use crate::primitives::hash::Algorithm;
use crate::primitives::settled::Settled;

/// A key and a digest to be signed with it.
#[derive(Clone, Copy)]
pub struct Signing<C: Curve> {
    pub secret: C::Scalar,
    pub digest: C::Word,
}

struct Deterministic<C: Curve> {
    signing: Signing<C>,
    class: &'static str,
    /// The key or the digest is of a length that a library may refuse.
    is_optional: bool,
    signature: (C::Word, C::Word),
}

pub fn read<C: Curve>(case: &Case) -> Box<dyn Reading> {
    let key = case.field(0);
    let Some(secret) = padded(key).and_then(|word| C::scalar(&word)) else {
        return Box::new(Settled::rejected("invalid-secret-key"));
    };
    if case.operation() == DERIVE {
        let public = forms::write_key(&public_key::<C>(secret), KeyForm::Uncompressed);
        return Box::new(match key.len() == C::Word::WIDTH {
            true => Settled::ok("valid", public),
            false => Settled::ok("short-secret-key", public).or(Outcome::rejected()),
        });
    }
    let content = case.field(1);
    let digest = if case.operation() == SIGN { C::digest(content) } else { truncated(content) };
    let (class, is_optional) = match () {
        () if key.len() != C::Word::WIDTH => ("short-secret-key", true),
        () if case.operation() != SIGN && content.len() != C::Word::WIDTH => ("unusual-digest-length", true),
        () if digest >= C::ORDER => ("large-digest", false),
        () => ("valid", false),
    };
    let signing = Signing::<C> { secret, digest };
    Box::new(Deterministic { signature: signing.deterministic(), signing, class, is_optional })
}

pub fn public_key<C: Curve>(secret: C::Scalar) -> (C::Word, C::Word) {
    C::coordinates(C::times_generator(secret)).expect("the secret isn't zero")
}

impl<C: Curve> Signing<C> {
    pub fn deterministic(&self) -> (C::Word, C::Word) {
        self.with_nonce(self.nonce(&C::word(C::reduce(&self.digest))))
    }

    fn with_nonce(&self, nonce: C::Scalar) -> (C::Word, C::Word) {
        self.finish(C::invert(nonce), C::reduce(&public_key::<C>(nonce).0))
    }

    pub fn finish(&self, inverse_nonce: C::Scalar, r: C::Scalar) -> (C::Word, C::Word) {
        (C::word(r), C::word(inverse_nonce * (C::reduce(&self.digest) + r * self.secret)))
    }

    /// The nonce, or its negative, if the signature is valid. Knowing the key spares a multiplication.
    pub fn nonce_if_valid(&self, signature: &[u8]) -> Option<C::Scalar> {
        let nonce = self.nonce_of(signature)?;
        let x = C::coordinates(C::times_generator(nonce))?.0;
        signature.starts_with(C::word(C::reduce(&x)).as_ref()).then_some(nonce)
    }

    pub fn nonce_of(&self, signature: &[u8]) -> Option<C::Scalar> {
        let (r, s) = halves(signature)?;
        Some(C::invert(C::scalar(&s)?) * (C::reduce(&self.digest) + C::scalar(&r)? * self.secret))
    }

    /// RFC 6979, section 3.2, over the curve's hash function.
    fn nonce(&self, digest: &C::Word) -> C::Scalar {
        let (hash, secret) = (Algorithm::named(C::HASH), C::word(self.secret));
        let (mut key, mut value) = (vec![0; C::Word::WIDTH], vec![1; C::Word::WIDTH]);
        for round in [0, 1] {
            key = hash.hmac(&key, &[&value, &[round], secret.as_ref(), digest.as_ref()]);
            value = hash.hmac(&key, &[&value]);
        }
        loop {
            value = hash.hmac(&key, &[&value]);
            if let Some(nonce) = C::scalar(&truncated(&value)) {
                return nonce;
            }
            key = hash.hmac(&key, &[&value, &[0]]);
            value = hash.hmac(&key, &[&value]);
        }
    }
}

impl<C: Curve> Deterministic<C> {
    fn under(&self, rule: usize) -> (C::Word, C::Word) {
        match (rule, self.signature) {
            (UNREDUCED_DIGEST, _) => self.signing.with_nonce(self.signing.nonce(&self.signing.digest)),
            (LOW_S, (r, s)) if is_high::<C>(&s) => (r, C::negate(&s)),
            (_, signature) => signature,
        }
    }

    /// Negating s negates the nonce, and many signers do it to keep s low.
    fn is_either_of((r, s): (C::Word, C::Word), outcome: &Outcome) -> bool {
        outcome.is_ok() && [s, C::negate(&s)].iter().any(|s| outcome.bytes == [r, *s].concat())
    }
}

impl<C: Curve> Reading for Deterministic<C> {
    fn class(&self) -> &'static str {
        self.class
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        Some(Outcome::ok(<[C::Word; 2]>::from(self.under(rule)).concat()))
    }

    /// A valid signature with another nonce is left to `breach`, so that the one fault is one finding.
    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        match rule {
            _ if *outcome == Outcome::rejected() => self.is_optional,
            LOW_S => self.expected(rule).as_ref() == Some(outcome),
            _ if Self::is_either_of(self.under(rule), outcome) => true,
            _ => rule == 0 && outcome.is_ok() && self.signing.nonce_if_valid(&outcome.bytes).is_some(),
        }
    }

    fn breach(&self, outcome: &Outcome, _ask: &mut dyn FnMut(&Case) -> Outcome) -> Option<Breach> {
        // RFC 6979 has the nonce come from the digest's own hash function, which is unknown for another length.
        if Self::is_either_of(self.signature, outcome) || self.is_optional {
            return None;
        }
        let used = self.signing.nonce_if_valid(&outcome.bytes)?;
        let right = self.signing.nonce_of(&<[C::Word; 2]>::from(self.signature).concat())?;
        let proof = vec![
            ("nonce_used", C::word(used).as_ref().to_vec()),
            ("nonce_of_rfc6979", C::word(right).as_ref().to_vec()),
        ];
        Some(Breach { property: "deterministic-nonce", related: Vec::new(), proof })
    }
}
