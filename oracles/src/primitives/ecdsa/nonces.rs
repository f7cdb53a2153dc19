//! Randomised signatures. They can't be compared, but the key is ours, so each nonce can be computed.

use std::collections::HashMap;

use super::forms::{self, KeyForm};
use super::signing::{Signing, public_key};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Breach, Reading, Related};
use crate::primitives::curve::{Curve, Integer, exactly, halves, is_odd};

const MESSAGE: usize = 1;
const SAMPLES: usize = 96;
/// A fair bit takes its rarer value this seldom once in 2^60 samples of that size, and some thousand are looked at.
const MOST_IF_BIASED: usize = 7;

pub struct Randomised<'a, C: Curve> {
    case: &'a Case,
    /// Absent unless the two halves of the key belong together.
    secret: Option<C::Scalar>,
}

impl<'a, C: Curve> Randomised<'a, C> {
    pub fn read(case: &'a Case) -> Self {
        let secret = exactly(case.field(0)).and_then(|word| C::scalar(&word));
        let fits = |&secret: &C::Scalar| {
            forms::write_key(&public_key::<C>(secret), KeyForm::Uncompressed) == case.field(2)
        };
        Randomised { case, secret: secret.filter(fits) }
    }

    fn signing(&self, case: &Case) -> Option<Signing<C>> {
        Some(Signing { secret: self.secret?, digest: C::digest(case.field(MESSAGE)) })
    }

    /// s = (z + r·d) / k in both, so k = (z - z') / (s - s'), and d follows. Nothing secret enters this.
    fn reuse(&self, signed: [&Related; 2]) -> Option<Breach> {
        let [(r, s), (_, other_s)] =
            [halves::<C::Word>(&signed[0].outcome.bytes)?, halves(&signed[1].outcome.bytes)?];
        let [z, other_z] = [self.signing(&signed[0].case)?, self.signing(&signed[1].case)?]
            .map(|one| C::reduce(&one.digest));
        let key = |other_s: C::Word| {
            let nonce = (z - other_z) * C::invert(C::reduce(&s) - C::reduce(&other_s));
            (C::reduce(&s) * nonce - z) * C::invert(C::reduce(&r))
        };
        let recovered =
            [other_s, C::negate(&other_s)].map(key).into_iter().find(|key| Some(*key) == self.secret)?;
        let proof = vec![
            ("shared_r", r.as_ref().to_vec()),
            ("recovered_secret_key", C::word(recovered).as_ref().to_vec()),
        ];
        Some(Breach { property: "unique-nonces", related: signed.map(Related::clone).into(), proof })
    }
}

impl<C: Curve> Reading for Randomised<'_, C> {
    fn class(&self) -> &'static str {
        if self.secret.is_some() { "valid" } else { "invalid-secret-key" }
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        None
    }

    fn allows(&self, _rule: usize, outcome: &Outcome) -> bool {
        self.signing(self.case)
            .is_none_or(|signing| outcome.is_ok() && signing.nonce_if_valid(&outcome.bytes).is_some())
    }

    fn is_repeatable(&self) -> bool {
        false
    }

    fn breach(&self, outcome: &Outcome, ask: &mut dyn FnMut(&Case) -> Outcome) -> Option<Breach> {
        self.secret.filter(|_| outcome.is_ok())?;
        let (mut by_r, mut nonces) = (HashMap::new(), Vec::new());
        for count in 0..SAMPLES as u8 {
            let start = &self.case.field(MESSAGE)[..self.case.field(MESSAGE).len().min(64)];
            let case = self.case.with_field(MESSAGE, &[start, &[count]].concat());
            let signed = Related { outcome: ask(&case), case };
            nonces.push(C::word(self.signing(&signed.case)?.nonce_of(&signed.outcome.bytes)?));
            if let Some(earlier) = by_r.insert(halves::<C::Word>(&signed.outcome.bytes)?.0, signed.clone()) {
                return self.reuse([&earlier, &signed]);
            }
        }
        let biased = biased_bits::<C>(&nonces)?;
        let examples = ["first_nonce", "second_nonce", "third_nonce"].into_iter().zip(nonces);
        let proof = [("biased_bits", biased)]
            .into_iter()
            .chain(examples)
            .map(|(name, word)| (name, word.as_ref().to_vec()));
        Some(Breach { property: "uniform-nonces", related: Vec::new(), proof: proof.collect() })
    }
}

/// A signer that keeps s low negates half of its nonces. So they are looked at as they are, as the lesser
/// of each pair and as the even one, each time without the bit that the choice itself fixes.
fn biased_bits<C: Curve>(nonces: &[C::Word]) -> Option<C::Word> {
    let lesser = nonces.iter().map(|nonce| C::negate(nonce).min(*nonce)).collect();
    let even = nonces.iter().map(|nonce| if is_odd(nonce) { C::negate(nonce) } else { *nonce }).collect();
    let all = 8 * C::Word::WIDTH;
    [(nonces.to_vec(), 0..all), (lesser, 1..all), (even, 0..all - 1)].into_iter().find_map(|(view, bits)| {
        let mut mask = C::Word::ZERO;
        for (byte, bit) in bits.map(|at| (at / 8, 0x80 >> (at % 8))) {
            let ones = view.iter().filter(|nonce| nonce.as_ref()[byte] & bit != 0).count();
            mask.as_mut()[byte] |= if ones.min(view.len() - ones) <= MOST_IF_BIASED { bit } else { 0 };
        }
        (mask != C::Word::ZERO).then_some(mask)
    })
}
