//! Verification, and what a prover's answer must be.

use std::cell::RefCell;
use std::marker::PhantomData;

use dissent_curves::{BigUint, Point};

use super::super::reader::{Departure, Reader};
use super::super::scalars;
use super::spec::Setting;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::Reading;

pub struct Key<C: Setting> {
    alpha: C::G1,
    beta: C::G2,
    gamma: C::G2,
    pub delta: C::G2,
    /// For the constant, and then for each input.
    terms: Vec<C::G1>,
}

#[derive(Clone, Copy)]
pub struct Proof<P, Q> {
    pub a: P,
    pub b: Q,
    pub c: P,
}

/// A prover makes its own key for our circuit, and answers with that key and then the proof.
/// The circuit's witness is w, and its public inputs are w² and w³ + w + 5.
pub struct Proving<C> {
    pub inputs: [Vec<u8>; 2],
    /// The answers that have passed. The judge asks about one several times.
    proven: RefCell<Vec<Vec<u8>>>,
    curve: PhantomData<C>,
}

impl<C: Setting> Key<C> {
    /// α, β, γ and δ, a 64-bit little-endian count, and that many points.
    pub fn read(mut bytes: &[u8], reader: &mut Reader) -> Option<Self> {
        let bytes = &mut bytes;
        let alpha = next::<C, _>(bytes, reader)?;
        let [beta, gamma, delta] =
            [next::<C, _>(bytes, reader)?, next::<C, _>(bytes, reader)?, next::<C, _>(bytes, reader)?];
        let count = bytes.split_off(..8).or_else(|| reader.fail("wrong-length"))?;
        let count = u64::from_le_bytes(count.try_into().ok()?);
        let terms: Vec<C::G1> = (0..count).map(|_| next::<C, _>(bytes, reader)).collect::<Option<_>>()?;
        reader.remark(terms.is_empty(), "empty-key");
        reader.forbid(!bytes.is_empty(), "trailing-bytes").map(|()| Key { alpha, beta, gamma, delta, terms })
    }
}

impl<P: Point, Q: Point> Proof<P, Q> {
    pub fn read<C: Setting<G1 = P, G2 = Q>>(mut bytes: &[u8], reader: &mut Reader) -> Option<Self> {
        let bytes = &mut bytes;
        let (a, b, c) =
            (next::<C, P>(bytes, reader)?, next::<C, Q>(bytes, reader)?, next::<C, P>(bytes, reader)?);
        reader.remark(a == P::identity() || b == Q::identity() || c == P::identity(), "infinity-in-proof");
        reader.forbid(!bytes.is_empty(), "trailing-bytes").map(|()| Proof { a, b, c })
    }
}

fn next<C: Setting, P: Point>(bytes: &mut &[u8], reader: &mut Reader) -> Option<P> {
    reader.point(C::FORM, bytes.split_off(..P::WIDTH).unwrap_or_default())
}

/// Whether β, γ, δ or B has an x that isn't below the prime, whatever else is wrong.
pub fn has_large_g2<C: Setting>(case: &Case) -> bool {
    let is_large = |point: &[u8]| {
        let x = C::FORM.split(point).coordinates;
        x.chunks(C::G2::ELEMENT).any(|part| BigUint::from_bytes_be(part) >= C::G2::prime())
    };
    case.fields().zip([3, 1]).any(|(bytes, count)| {
        bytes.get(C::G1::WIDTH..).unwrap_or_default().chunks_exact(C::G2::WIDTH).take(count).any(is_large)
    })
}

pub fn verify<C: Setting>(key: &[u8], proof: &[u8], inputs: &[&[u8]], reader: &mut Reader) -> Option<bool> {
    let inputs = inputs.iter().map(|input| reader.scalar::<C::G1>(input, "input-out-of-range"));
    let inputs: Vec<BigUint> = inputs.collect::<Option<_>>()?;
    let Proof { a, b, c } = Proof::read::<C>(proof, reader)?;
    let key = Key::<C>::read(key, reader)?;
    let Some((&constant, terms)) = key.terms.split_first() else { return Some(false) };
    reader.forbid(inputs.len() != terms.len(), "wrong-input-count")?;
    let sum = terms.iter().zip(&inputs).fold(constant, |sum, (term, input)| sum + term.times(input));
    Some(C::pairs_to_one(&[(-a, b), (key.alpha, key.beta), (sum, key.gamma), (c, key.delta)]))
}

impl<C: Setting> Proving<C> {
    pub fn of(witness: &BigUint) -> Self {
        let inputs = [witness.pow(2), witness.pow(3) + witness + 5u32];
        let inputs = inputs.map(|input| scalars::word(&(input % C::G1::order())));
        Proving { inputs, proven: RefCell::default(), curve: PhantomData }
    }

    pub fn split(answer: &[u8]) -> Option<(&[u8], &[u8])> {
        answer.split_at_checked(answer.len().checked_sub(C::PROOF_LENGTH)?)
    }
}

impl<C: Setting> Reading for Proving<C> {
    fn class(&self) -> &'static str {
        "valid"
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        None
    }

    /// The proof must hold for its own inputs. It must fail for them swapped, or the key binds nothing;
    /// a prover's key doesn't change, so one witness in four is enough for that.
    fn allows(&self, _rule: usize, outcome: &Outcome) -> bool {
        let [x, y] = &self.inputs;
        let holds = |inputs: [&[u8]; 2]| {
            let (key, proof) = Self::split(&outcome.bytes)?;
            verify::<C>(key, proof, &inputs, &mut Reader::new(&[Departure::NONE]))
        };
        let mut proven = self.proven.borrow_mut();
        let binds = || x == y || y[31] % 4 != 3 || holds([y, x]) == Some(false);
        let is_new = outcome.is_ok() && !proven.contains(&outcome.bytes);
        proven.extend((is_new && holds([x, y]) == Some(true) && binds()).then(|| outcome.bytes.clone()));
        outcome.is_ok() && proven.contains(&outcome.bytes)
    }

    fn is_repeatable(&self) -> bool {
        false
    }

    fn is_steady(&self) -> bool {
        true
    }
}
