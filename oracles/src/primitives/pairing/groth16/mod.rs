//! Groth16 on either curve, with keys and proofs in arkworks' compressed encoding.

mod generate;
mod model;

use std::marker::PhantomData;

use dissent_curves::{BigUint, Bls12381, Bn254, Curve, Point};

use super::form::Form;
use super::points::Pooled;
use super::reader::{Departure, Reader};
use super::scalars;
use crate::primitives::examples;
use crate::secret::Secret;
use crate::source::Source;
use crate::{Case, Class, Example, Field, Operation, Outcome, Primitive, Reading, Rule, Spec, Status};

pub struct Groth16<C> {
    spec: Spec,
    secrets: [Secret; 1],
    curve: PhantomData<C>,
}

pub trait Setting: Curve<G1: Pooled, G2: Pooled> {
    const NAME: &str;
    const ABOUT: &str;
    const FORM: Form;
    const PROOF_LENGTH: usize = 2 * Self::G1::WIDTH + Self::G2::WIDTH;
}

const PREPARE_KEY: u16 = 0;
const VERIFY: u16 = 1;
const PROVE: u16 = 2;

fn operations() -> Vec<Operation> {
    vec![
        Operation::new("prepare-key", 2, [Field::bytes("verifying_key")]),
        Operation::new(
            "verify",
            13,
            [Field::bytes("verifying_key"), Field::bytes("proof"), Field::list("inputs")],
        )
        .with_routes(&["plain", "unprepared"]),
        Operation::new("prove", 1, [Field::bytes("witness"), Field::bytes("r"), Field::bytes("s")]),
    ]
}

fn rules() -> Vec<Rule> {
    vec![
        Rule::profile(
            "groth16",
            "the paper's equation, on valid encodings, with as many inputs as the key has",
        ),
        Rule::profile("no-infinity", "the same, and no point of a proof may be the identity"),
        Rule::habit(
            "uncounted-inputs",
            "inputs aren't counted; on BN254, the bits beside the flag for infinity are ignored",
        ),
        Rule::habit(
            "loose-encoding",
            "on BN254, bytes after a value and bits beside the flag for infinity are ignored",
        ),
        Rule::habit("panics-on-large-g2", "a point of G2 whose x is p or more is a panic"),
    ]
}

const UNCOUNTED_INPUTS: usize = 2;
const PANICS_ON_LARGE_G2: usize = 4;
fn classes() -> Vec<Class> {
    vec![
        super::valid_class(),
        Class::ordinary(
            "invalid-proof",
            "The equation doesn't hold, so accepting the proof is accepting a forgery.",
        ),
        super::wrong_length_class(),
        super::wrong_flags_class(),
        super::dirty_infinity_class(),
        super::non_canonical_class(),
        super::off_curve_class(),
        super::outside_subgroup_class(),
        super::infinity_class(),
        Class::odd(
            "infinity-in-proof",
            "A point of the proof is the identity, which no honest prover gives.",
        ),
        Class::odd(
            "trailing-bytes",
            "Bytes follow the key or the proof. Ignoring them gives it many encodings.",
        ),
        Class::odd(
            "input-out-of-range",
            "A public input is the modulus or more. If it is reduced, one proof passes for several statements, as for a nullifier that is spent twice.",
        ),
        Class::odd(
            "wrong-input-count",
            "There are more or fewer public inputs than the key has, so some go unchecked.",
        ),
        Class::odd(
            "empty-key",
            "The key has no point for its constant term, so nothing can be verified with it.",
        ),
    ]
}

impl Setting for Bls12381 {
    const NAME: &str = "groth16-bls12-381";
    const ABOUT: &str = "Groth16 proofs on BLS12-381";
    const FORM: Form = Form::Compressed;
}

impl Setting for Bn254 {
    const NAME: &str = "groth16-bn254";
    const ABOUT: &str = "Groth16 proofs on BN254";
    const FORM: Form = Form::Arkworks;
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
