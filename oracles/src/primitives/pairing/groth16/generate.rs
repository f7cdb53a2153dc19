//! Keys whose trapdoors we know. With those, any statement gets a valid proof for one multiplication,
//! and such proofs are distributed as real ones are. Real ones come from the subjects' own provers.

use dissent_curves::{BigUint, Point};

use super::super::points::{self, Known, Pooled};
use super::super::reader::{Departure, Reader};
use super::super::scalars;
use super::model::{Key, Proof, Proving};
use super::spec::{PREPARE_KEY, Setting, VERIFY};
use crate::case::Case;
use crate::source::Source;

struct Trapdoor<C: Setting> {
    /// α, the constant's term, and a term for each input.
    g1: Vec<Known<C::G1>>,
    /// β, γ and δ.
    g2: Vec<Known<C::G2>>,
}

pub fn case<C: Setting>(operation: u16, source: &mut Source) -> Case {
    let (shape, order) = (source.byte(), C::G1::order());
    // Few keys, so that a subject which keeps its prepared one mostly can.
    let mut key = Trapdoor::<C>::with_inputs(source.roll(&[0, 1, 2, 2, 2, 2, 2, 2, 2, 2, 3, 8]));
    let (twist, harm) = (shape % 16, if operation == PREPARE_KEY { 13 + shape % 3 } else { shape >> 4 });
    match twist {
        10 => *key.g1.last_mut().expect("there is α") = Known::identity(),
        11 if source.dice.bool() => key.g2[source.below(2)] = Known::identity(),
        11 => key.g2[1] = key.g2[2].clone(),
        _ => {}
    }
    let mut values: Vec<BigUint> = key.g1[2..].iter().map(|_| scalars::in_range(order, source)).collect();
    // A verifier that doesn't count its inputs takes a missing one for zero.
    values.iter_mut().rev().take(usize::from(harm == 10)).for_each(|last| *last = BigUint::ZERO);
    let (mut a, mut b) = (Known::<C::G1>::random(&mut source.dice), Known::<C::G2>::random(&mut source.dice));
    match twist {
        12 => a = Known::identity(),
        13 => b = Known::identity(),
        14 => a = Known::of(key.target(&values) * b.log.modinv(order).unwrap_or_default() % order),
        _ => {}
    }
    let mut g1 = [a.clone(), key.complete(&a, &b, &values)];
    let mut inputs: Vec<Vec<u8>> = values.iter().map(scalars::word).collect();
    let victim = source.dice.usize(..inputs.len().max(1));
    match (harm, inputs.get_mut(victim)) {
        (7, _) => match source.below(4) {
            0 => g1.swap(0, 1),
            1 => b = b.negated(),
            2 => g1[1] = Known::identity(),
            _ => (g1, b) = ([Known::identity(), Known::identity()], Known::identity()),
        },
        (8, Some(input)) if source.dice.u8(..4) == 0 => *input = scalars::wrong_length(input, source),
        (8, Some(input)) => source.flip(input),
        (9, Some(input)) => *input = scalars::out_of_range(order, &values[victim], source),
        (10, Some(_)) if source.dice.bool() => drop(inputs.pop()),
        (10, _) => inputs.push(scalars::word(&scalars::in_range(order, source))),
        _ => {}
    }
    let g1 = points::encoded(C::FORM, &g1, harm == 11, source);
    let proof =
        [&g1[0], &points::encoded(C::FORM, &[b], harm == 12, source)[0], &g1[1]].map(Vec::as_slice).concat();
    let (mut key_bytes, mut proof) = (key.encode(Some(&mut *source).filter(|_| harm == 13)), proof);
    match (harm, source.dice.u8(..8)) {
        (14, 0 | 1) => key_bytes = scalars::wrong_length(&key_bytes, source),
        (14, 2 | 3) => proof = scalars::wrong_length(&proof, source),
        (14, 4) => key_bytes = Trapdoor::<C> { g1: key.g1[..1].to_vec(), ..key }.encode(None),
        (14, 5) => {
            let count_at = C::G1::WIDTH + 3 * C::G2::WIDTH;
            source.flip(&mut key_bytes[count_at..count_at + 8]);
        }
        _ => {}
    }
    let case = Case::new(operation).bytes(&key_bytes);
    if operation == PREPARE_KEY { case } else { case.bytes(&proof).list(inputs) }
}

/// The key depends on the count alone, so that verification is timed apart from its preparation.
pub fn honest<C: Setting>(operation: u16, count: usize, dice: &mut fastrand::Rng) -> Case {
    let key = Trapdoor::<C>::with_inputs(count);
    let case = Case::new(operation).bytes(&key.encode(None));
    if operation == PREPARE_KEY {
        return case;
    }
    let values: Vec<BigUint> = (0..count).map(|_| scalars::random(C::G1::order(), dice)).collect();
    let (a, b) = (Known::random(dice), Known::random(dice));
    let proof = Proof { a: a.point, b: b.point, c: key.complete(&a, &b, &values).point };
    case.bytes(&encode::<C>(proof)).list(values.iter().map(scalars::word))
}

/// A subject's proof for all to verify: as it is, re-randomised, or altered.
pub fn from_real_proof<C: Setting>(proving: &Case, answer: &[u8]) -> Option<Case> {
    let (key, proof) = Proving::<C>::split(answer)?;
    let reader = &mut Reader::new(&[Departure::NONE]);
    let Proof { a, b, c } = Proof::read::<C>(proof, reader)?;
    let proof = match proving.field(2).last()? % 5 {
        1 => Proof { a: -a, b: -b, c },
        2 => Proof { a, b: b + Key::<C>::read(key, reader)?.delta, c: c + a },
        3 => Proof { a, b, c: c + a },
        _ => Proof { a, b, c },
    };
    let inputs = Proving::<C>::of(&BigUint::from_bytes_be(proving.field(0))).inputs;
    Some(Case::new(VERIFY).bytes(key).bytes(&encode::<C>(proof)).list(inputs))
}

fn encode<C: Setting>(proof: Proof<C::G1, C::G2>) -> Vec<u8> {
    [C::FORM.encode(proof.a), C::FORM.encode(proof.b), C::FORM.encode(proof.c)].concat()
}

impl<C: Setting> Trapdoor<C> {
    fn with_inputs(count: usize) -> Self {
        let dice = &mut fastrand::Rng::with_seed(count as u64);
        Trapdoor {
            g1: (0..count + 2).map(|_| Known::random(dice)).collect(),
            g2: C::G2::pool()[4..7].to_vec(),
        }
    }

    /// What the logarithms of a proof must come to: ab − cδ.
    fn target(&self, inputs: &[BigUint]) -> BigUint {
        let sum: BigUint = self.g1[2..].iter().zip(inputs).map(|(term, input)| &term.log * input).sum();
        (&self.g1[0].log * &self.g2[0].log + (sum + &self.g1[1].log) * &self.g2[1].log) % C::G1::order()
    }

    /// The C that makes a valid proof with this A and B.
    fn complete(&self, a: &Known<C::G1>, b: &Known<C::G2>, inputs: &[BigUint]) -> Known<C::G1> {
        let order = C::G1::order();
        let inverse = self.g2[2].log.modinv(order).expect("δ isn't zero");
        Known::of((&a.log * &b.log + order - self.target(inputs)) * inverse % order)
    }

    /// With a source, one point is spoiled.
    fn encode(&self, spoiler: Option<&mut Source>) -> Vec<u8> {
        let unused = &mut Source::new(&[]);
        let (spoils, source) = (spoiler.is_some(), spoiler.unwrap_or(unused));
        let in_g1 = source.dice.bool();
        let g1 = points::encoded(C::FORM, &self.g1, spoils && in_g1, source);
        let g2 = points::encoded(C::FORM, &self.g2, spoils && !in_g1, source);
        [&g1[0][..], &g2.concat(), &(g1.len() as u64 - 1).to_le_bytes(), &g1[1..].concat()].concat()
    }
}
