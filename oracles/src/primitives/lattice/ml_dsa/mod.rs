//! ML-DSA signatures, as in FIPS 204.

mod algebra;
mod encoding;
mod forgery;
mod generate;
mod hints;
mod parameters;
mod scheme;
mod signing;
mod spec;
mod verifying;

use self::forgery::Forgery;
use self::generate::{Generator, MESSAGE, Signed};
use self::parameters::{Parameters, Q, RANDOMNESS_LENGTH, SEED_LENGTH, SETS};
use self::scheme::Message;
use self::spec::{GENERATE_KEY, SIGN, VERIFY, case_on, message_of};
use self::verifying::verify;
use super::examples::Digests;
use super::keys::{EXPANDED, SEED};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::settled::Settled;
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct MlDsa {
    set: &'static Parameters,
    spec: Spec,
    generator: Generator,
    secrets: [Secret; 1],
}

/// A key is hashed from its secret, so no value of that is special.
const SEEDS: &[Fixed] = &[Fixed { name: "random", shape: |_| {} }];

pub fn all() -> impl Iterator<Item = MlDsa> {
    SETS.iter().map(|set| {
        let key = Secret::key(SIGN, 96, move |seeds| signing_in_one_attempt(set, seeds));
        let secrets = [Secret { public_head: 32, fixed: SEEDS, ..key }];
        MlDsa { set, spec: spec::spec(set.name), generator: Generator::new(set), secrets }
    })
}

impl Primitive for MlDsa {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        self.generator.case(operation, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let first = case.field(0);
        match case.operation() {
            GENERATE_KEY if first.len() != SEED_LENGTH => Box::new(Settled::rejected("wrong-length")),
            GENERATE_KEY => Box::new(Settled::ok("ordinary", self.set.generate_key(first).joined())),
            SIGN => signing::read(self.set, case),
            VERIFY => {
                let verdict = verify(self.set, first, message_of(case), case.field(3));
                Box::new(Settled::new(verdict.class, Outcome::decision(verdict.is_valid)))
            }
            _ => Box::new(signing::randomised(self.set, case)),
        }
    }

    fn examples(&self) -> Vec<Example> {
        let Signed { seed, keys, signature } = Signed::new(self.set, std::array::from_fn(|at| at as u8));
        Digests::of(self.set.name).confirm(&keys, &signature);
        let example = |case, answer: &[u8]| Example { case, answer: Outcome::ok(answer) };
        let signing = |key, form| case_on(SIGN, key, MESSAGE).number(form).bytes(&[0; RANDOMNESS_LENGTH]);
        vec![
            example(Case::new(GENERATE_KEY).bytes(&seed), &keys.joined()),
            example(signing(&keys.secret, EXPANDED), &signature),
            example(signing(&seed, SEED), &signature),
            example(case_on(VERIFY, &keys.public, MESSAGE).bytes(&signature), &[]),
        ]
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let (keys, text) = (&self.generator.signed(0).keys, random_bytes(size, dice));
        let message = Message { text: &text, context: b"" };
        match operation {
            GENERATE_KEY => Case::new(operation).bytes(&random_bytes(SEED_LENGTH, dice)),
            SIGN => case_on(SIGN, &keys.secret, message).number(EXPANDED).bytes(&[0; RANDOMNESS_LENGTH]),
            VERIFY => case_on(VERIFY, &keys.public, message).bytes(&generate::sign(self.set, keys, message)),
            _ => case_on(operation, &keys.secret, message).number(EXPANDED),
        }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    /// Any cut changes the challenge. So this offers the same oddity, forged on an empty message under the key of
    /// all zeros, and then with no hints or with no more of z than is at its bound.
    fn simpler(&self, case: &Case) -> Vec<Case> {
        let set = self.set;
        if case.operation() != VERIFY || case.field(3).len() != set.signature_length() {
            return Vec::new();
        }
        let signature = set.decode_signature(case.field(3));
        let forged = |z, hints: &[u8]| {
            let mut forgery = Forgery::new(set, z);
            forgery.hints = hints.to_vec();
            forgery.case(Message { text: b"", context: case.field(2) }).via(case.route())
        };
        let only_large = |value: u32| if value.min(Q - value) >= set.z_bound() - 1 { value } else { 0 };
        let sparse_z = signature.z.iter().map(|poly| poly.map(only_large)).collect();
        let mut simpler = vec![
            forged(sparse_z, &signature.hints),
            forged(signature.z.clone(), &vec![0; signature.hints.len()]),
            forged(signature.z.clone(), &signature.hints),
        ];
        let class = self.read(case).class();
        simpler.retain(|other| other != case && self.read(other).class() == class);
        simpler
    }
}

/// How many attempts a signature takes is public, and would drown any leak. So every key has the same matrix, and
/// randomness with which its first attempt succeeds. `seeds` are the standard's rho' and K.
fn signing_in_one_attempt(set: &Parameters, seeds: &[u8]) -> Case {
    let keys = set.key_from_seeds(&[0; 32], &seeds[..64], &seeds[64..]);
    let key = set.decode_secret_key(&keys.secret);
    let mut candidates = (1..=u16::MAX).map(|counter| counter.to_le_bytes().repeat(RANDOMNESS_LENGTH / 2));
    let randomness = candidates.find(|randomness| set.sign(&key, MESSAGE, randomness, 1).is_some());
    case_on(SIGN, &keys.secret, MESSAGE)
        .number(EXPANDED)
        .bytes(&randomness.expect("one attempt in five succeeds"))
}
