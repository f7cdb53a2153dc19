//! BLS signatures on BLS12-381: the core operations of the IETF's draft, with either group for the keys.

mod generate;
mod model;
mod spec;

use std::marker::PhantomData;

use self::spec::{AGGREGATE, DERIVE, RULES, SIGN, Variant, classes, operations, rules};
pub use self::spec::{MinPk, MinSig, dst};
use super::reader::Reader;
use super::scalars;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::primitives::examples;
use crate::secret::Secret;
use crate::source::Source;
use crate::spec::Spec;

pub struct Bls<V> {
    spec: Spec,
    secrets: [Secret; 2],
    variant: PhantomData<V>,
}

impl<V: Variant> Bls<V> {
    pub fn new() -> Self {
        let secrets = [
            Secret::key(DERIVE, 32, |key| Case::new(DERIVE).bytes(&scalars::secret(key))),
            Secret::key(SIGN, 32, |key| {
                Case::new(SIGN).bytes(&scalars::secret(key)).bytes(b"a public message").number(0)
            }),
        ];
        Bls {
            spec: Spec {
                name: V::NAME.to_owned(),
                about: V::ABOUT.to_owned(),
                operations: operations(),
                rules: rules(),
                classes: classes(),
            },
            secrets: secrets.map(|secret| Secret { fixed: scalars::SECRETS, ..secret }),
            variant: PhantomData,
        }
    }
}

impl<V: Variant> Primitive for Bls<V> {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        generate::case::<V>(operation, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let mut reader = Reader::new(RULES);
        let answer = model::answer::<V>(case, &mut reader);
        let settled = reader.settle(answer, "invalid-signature");
        // The draft leaves the subgroup check to the verifier, and an aggregator may make it early.
        let may_refuse = case.operation() == AGGREGATE && reader.saw("outside-subgroup");
        Box::new(if may_refuse { settled.or(Outcome::rejected()) } else { settled })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        generate::honest::<V>(operation, if operation < AGGREGATE { 1 } else { 4 }, size, dice)
    }

    fn batch(&self, operation: u16, count: usize, size: usize, dice: &mut fastrand::Rng) -> Option<Case> {
        (operation >= AGGREGATE).then(|| generate::honest::<V>(operation, count, size, dice))
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn mend(&self, case: &Case, class: &str) -> Option<Case> {
        (class != "invalid-signature").then(|| generate::signed_again::<V>(case))?
    }
}
