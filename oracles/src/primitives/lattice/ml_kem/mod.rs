//! ML-KEM key encapsulation, as in FIPS 203.

mod algebra;
mod generate;
mod reading;
mod scheme;
mod spec;

use self::algebra::{KEY_WIDTH, Poly, decode, encode};
use self::generate::{Exchange, Generator};
use self::scheme::{MESSAGE_LENGTH, Parameters, SEED_LENGTH, SETS, SecretKey};
use self::spec::{DECAPSULATE, ENCAPSULATE, GENERATE_KEY, decapsulation, encapsulation};
use super::examples::Digests;
use super::keys::{EXPANDED, SEED};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct MlKem {
    set: &'static Parameters,
    spec: Spec,
    generator: &'static Generator,
    secrets: [Secret; 2],
}

/// The secret of a decapsulation is an offset to an honest key's vector. So with zero the ciphertext is accepted,
/// and with any other it is rejected implicitly, which must not show.
const OFFSETS: &[Fixed] =
    &[Fixed { name: "random", shape: |_| {} }, Fixed { name: "accepting", shape: |offset| offset.fill(0) }];

pub fn all() -> impl Iterator<Item = MlKem> {
    SETS.iter().map(|set| {
        let generator: &Generator = Box::leak(Box::new(Generator::new(set)));
        let with_message = move |message: &[u8]| encapsulation(&generator.exchange(0).keys.public, message);
        let with_offset = move |offset: &[u8]| offset_decapsulation(set, generator.exchange(0), offset);
        let secrets = [
            Secret { field: 1, ..Secret::key(ENCAPSULATE, MESSAGE_LENGTH, with_message) },
            Secret {
                public_tail: set.secret_length() - set.vector_length(),
                fixed: OFFSETS,
                ..Secret::key(DECAPSULATE, set.vector_length(), with_offset)
            },
        ];
        MlKem { set, spec: spec::spec(set.name), generator, secrets }
    })
}

impl Primitive for MlKem {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        self.generator.case(operation, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        reading::read(self.set, case)
    }

    fn examples(&self) -> Vec<Example> {
        let (seed, message): ([u8; SEED_LENGTH], _) =
            (std::array::from_fn(|at| at as u8), [1; MESSAGE_LENGTH]);
        let keys = self.set.generate_key(&seed);
        let made = self.set.encapsulate(&keys.public, &message);
        let both = [made.ciphertext.as_slice(), &made.shared].concat();
        Digests::of(self.set.name).confirm(&keys, &both);
        let example = |case, answer: &[u8]| Example { case, answer: Outcome::ok(answer) };
        vec![
            example(Case::new(GENERATE_KEY).bytes(&seed), &keys.joined()),
            example(encapsulation(&keys.public, &message), &both),
            example(decapsulation(&keys.secret, &made.ciphertext, EXPANDED), &made.shared),
            example(decapsulation(&seed, &made.ciphertext, SEED), &made.shared),
        ]
    }

    fn honest(&self, operation: u16, _size: usize, dice: &mut fastrand::Rng) -> Case {
        let Exchange { seed, keys, .. } = self.generator.exchange(0);
        let message = random_bytes(MESSAGE_LENGTH, dice);
        match operation {
            GENERATE_KEY => Case::new(operation).bytes(&random_bytes(SEED_LENGTH, dice)),
            ENCAPSULATE => encapsulation(&keys.public, &message),
            DECAPSULATE => decapsulation(
                &keys.secret,
                &self.set.encapsulate(&keys.public, &message).ciphertext,
                EXPANDED,
            ),
            _ => Case::new(operation).bytes(&keys.public).bytes(seed),
        }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }
}

fn offset_decapsulation(set: &Parameters, exchange: &Exchange, offset: &[u8]) -> Case {
    let key = set.split(&exchange.keys.secret);
    let s: Vec<Poly> = decode(key.s, KEY_WIDTH)
        .into_iter()
        .zip(decode(offset, KEY_WIDTH))
        .map(|(s, offset)| s + offset)
        .collect();
    decapsulation(&SecretKey { s: &encode(&s, KEY_WIDTH), ..key }.to_bytes(), &exchange.ciphertext, EXPANDED)
}
