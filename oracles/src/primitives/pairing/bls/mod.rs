//! BLS signatures on BLS12-381: the core operations of the IETF's draft, with either group for the keys.

mod generate;
mod model;

use std::marker::PhantomData;

use dissent_curves::{Bls12381, BlsG1, BlsG2, Curve, Hashed, Point};

use super::points::Pooled;
use super::reader::{Departure, Reader};
use super::scalars;
use crate::primitives::examples;
use crate::secret::Secret;
use crate::source::Source;
use crate::{Case, Class, Example, Field, Operation, Outcome, Primitive, Reading, Rule, Spec};

pub struct Bls<V> {
    spec: Spec,
    secrets: [Secret; 2],
    variant: PhantomData<V>,
}

/// Which group holds the keys, and which the signatures.
pub trait Variant: Sync + 'static {
    type Key: Pooled;
    type Signature: Pooled + Hashed;
    const NAME: &str;
    const ABOUT: &str;

    fn pair(key: Self::Key, signature: Self::Signature) -> (BlsG1, BlsG2);

    fn pairs_to_one(pairs: impl Iterator<Item = (Self::Key, Self::Signature)>) -> bool {
        Bls12381::pairs_to_one(&pairs.map(|(key, signature)| Self::pair(key, signature)).collect::<Vec<_>>())
    }
}

pub struct MinPk;
pub struct MinSig;

const DERIVE: u16 = 0;
const SIGN: u16 = 1;
const VERIFY: u16 = 2;
const AGGREGATE: u16 = 3;
const VERIFY_ONE_MESSAGE: u16 = 4;
const VERIFY_MANY_MESSAGES: u16 = 5;
const CHECK_SHARES: u16 = 6;

fn suite_field() -> Field {
    Field::choice("suite", &["basic", "proof-of-possession"])
}

fn operations() -> Vec<Operation> {
    vec![
        Operation::new("derive-public-key", 2, [Field::bytes("secret_key")]),
        Operation::new("sign", 2, [Field::bytes("secret_key"), Field::bytes("message"), suite_field()]),
        Operation::new(
            "verify",
            5,
            [Field::bytes("public_key"), Field::bytes("message"), Field::bytes("signature"), suite_field()],
        ),
        Operation::new("aggregate", 3, [Field::list("signatures")]).with_routes(&["plain", "one-by-one"]),
        Operation::new(
            "fast-aggregate-verify",
            4,
            [Field::list("public_keys"), Field::bytes("message"), Field::bytes("signature"), suite_field()],
        ),
        Operation::new(
            "aggregate-verify",
            3,
            [Field::list("public_keys"), Field::list("messages"), Field::bytes("signature"), suite_field()],
        ),
        Operation::new(
            "check-shares",
            1,
            [Field::list("public_keys"), Field::bytes("message"), Field::list("signatures"), suite_field()],
        ),
    ]
}

fn rules() -> Vec<Rule> {
    vec![
        Rule::profile(
            "ietf",
            "the draft's core operations, with every key validated and every point compressed",
        ),
        Rule::profile(
            "distinct-messages",
            "the same, and as in the basic scheme, an aggregate may not repeat a message",
        ),
        Rule::habit("either-form", "a key or a signature may also be uncompressed"),
    ]
}

const RULES: &[Departure] = &[
    Departure::NONE,
    Departure { overlooks: &[], refuses: &["duplicate-messages"] },
    Departure::overlooking(&["uncompressed-point"]),
];
fn classes() -> Vec<Class> {
    vec![
        super::valid_class(),
        Class::ordinary(
            "invalid-signature",
            "The equation doesn't hold, as with one bad share. Accepting it is accepting a forgery.",
        ),
        super::wrong_length_class(),
        super::wrong_flags_class(),
        super::dirty_infinity_class(),
        super::non_canonical_class(),
        super::off_curve_class(),
        super::outside_subgroup_class(),
        super::infinity_class(),
        super::related_points_class(),
        super::empty_class(),
        Class::odd(
            "uncompressed-point",
            "A key or a signature comes with its y. Accepting that gives it a second encoding.",
        ),
        Class::odd("identity-key", "A key is the identity, under which one signature fits every message."),
        Class::odd(
            "keys-that-cancel",
            "The keys add up to the identity, so the identity is their signature of every message.",
        ),
        Class::odd("duplicate-keys", "A key stands twice, or beside its opposite."),
        Class::odd(
            "duplicate-messages",
            "A message stands twice, which is sound only if each key has proved its possession.",
        ),
        Class::odd("invalid-secret-key", "The secret is zero, or the group's order or more."),
    ]
}

impl Variant for MinPk {
    type Key = BlsG1;
    type Signature = BlsG2;
    const NAME: &str = "bls-min-pk";
    const ABOUT: &str = "BLS signatures on BLS12-381, with keys in G1 and signatures in G2";

    fn pair(key: BlsG1, signature: BlsG2) -> (BlsG1, BlsG2) {
        (key, signature)
    }
}

impl Variant for MinSig {
    type Key = BlsG2;
    type Signature = BlsG1;
    const NAME: &str = "bls-min-sig";
    const ABOUT: &str = "BLS signatures on BLS12-381, with keys in G2 and signatures in G1";

    fn pair(key: BlsG2, signature: BlsG1) -> (BlsG1, BlsG2) {
        (signature, key)
    }
}

/// The name of the cipher suite that hashes to this group.
pub fn dst<P: Point>(suite: usize) -> Vec<u8> {
    format!("BLS_SIG_BLS12381G{}_XMD:SHA-256_SSWU_RO_{}_", P::WIDTH / P::ELEMENT, ["NUL", "POP"][suite])
        .into()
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
