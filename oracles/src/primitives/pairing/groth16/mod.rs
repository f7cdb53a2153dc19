//! Groth16 on either curve, with keys and proofs in arkworks' compressed encoding.

mod generate;
mod model;
mod spec;

use std::marker::PhantomData;

use dissent_curves::{BigUint, Point};

use self::spec::{
    PANICS_ON_LARGE_G2, PREPARE_KEY, PROVE, Setting, UNCOUNTED_INPUTS, VERIFY, classes, operations, rules,
};
use super::form::Form;
use super::reader::{Departure, Reader};
use super::scalars;
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::secret::Secret;
use crate::source::Source;
use crate::spec::Spec;

pub struct Groth16<C> {
    spec: Spec,
    secrets: [Secret; 1],
    curve: PhantomData<C>,
}

impl<C: Setting> Groth16<C> {
    /// In the order of `rules()`, bar the last, which reads as the first does.
    const RULES: &[Departure] = {
        const NO_INFINITY: Departure = Departure { overlooks: &[], refuses: &["infinity-in-proof"] };
        const BLS: &[Departure] =
            &[Departure::NONE, NO_INFINITY, Departure::overlooking(&["wrong-input-count"]), Departure::NONE];
        const BN: &[Departure] = &[
            Departure::NONE,
            NO_INFINITY,
            Departure::overlooking(&["wrong-input-count", "dirty-infinity"]),
            Departure::overlooking(&["trailing-bytes", "dirty-infinity"]),
        ];
        if matches!(C::FORM, Form::Arkworks) { BN } else { BLS }
    };

    pub fn new() -> Self {
        let build = |witness: &[u8]| {
            Case::new(PROVE).bytes(&scalars::secret(witness)).bytes(&[1; 32]).bytes(&[2; 32])
        };
        Groth16 {
            spec: Spec {
                name: C::NAME.to_owned(),
                about: C::ABOUT.to_owned(),
                operations: operations(),
                rules: rules(),
                classes: classes(),
            },
            // No prover claims to hide its witness from a clock.
            secrets: [Secret { fixed: scalars::SECRETS, is_presumed: true, ..Secret::key(PROVE, 32, build) }],
            curve: PhantomData,
        }
    }
}

impl<C: Setting> Primitive for Groth16<C> {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        match operation {
            PROVE => {
                (0..3).fold(Case::new(PROVE), |case, _| case.bytes(&scalars::any(C::G1::order(), 32, source)))
            }
            _ => generate::case::<C>(operation, source),
        }
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let mut reader = Reader::new(Self::RULES);
        let answer = match case.operation() {
            PREPARE_KEY => model::Key::<C>::read(case.field(0), &mut reader).map(|_| true),
            VERIFY => model::verify::<C>(case.field(0), case.field(1), &case.list_at(2), &mut reader),
            _ => {
                match case.fields().map(|bytes| reader.scalar::<C::G1>(bytes, "input-out-of-range")).collect()
                {
                    Some::<Vec<BigUint>>(scalars) => return Box::new(model::Proving::<C>::of(&scalars[0])),
                    None => None,
                }
            }
        };
        let mut settled = reader.settle(answer.map(Outcome::decision), "invalid-proof");
        if answer.is_none() && case.operation() != PROVE && model::has_large_g2::<C>(case) {
            settled = settled.but_under(PANICS_ON_LARGE_G2, Status::Panic);
        }
        Box::new(match (reader.saw("empty-key"), case.operation()) {
            (true, PREPARE_KEY) => settled.or(Outcome::rejected()),
            (true, _) if answer.is_some() => settled.but_under(UNCOUNTED_INPUTS, Status::Panic),
            _ => settled,
        })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, operation: u16, _size: usize, dice: &mut fastrand::Rng) -> Case {
        match operation {
            PROVE => (0..3).fold(Case::new(PROVE), |case, _| {
                case.bytes(&scalars::word(&scalars::random(C::G1::order(), dice)))
            }),
            _ => generate::honest::<C>(operation, 2, dice),
        }
    }

    fn batch(&self, operation: u16, count: usize, _size: usize, dice: &mut fastrand::Rng) -> Option<Case> {
        (operation != PROVE).then(|| generate::honest::<C>(operation, count, dice))
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn sequel(&self, case: &Case, answer: &[u8]) -> Option<Case> {
        (case.operation() == PROVE).then(|| generate::from_real_proof::<C>(case, answer)).flatten()
    }
}
