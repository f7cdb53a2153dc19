//! The operations, rules and classes, and the positions of each.

use dissent_curves::{Bls12381, BlsG1, BlsG2, Curve, Hashed, Point};

use super::super::classes;
use super::super::points::Pooled;
use super::super::reader::Departure;
use crate::spec::{Class, Field, Operation, Rule};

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

pub const DERIVE: u16 = 0;
pub const SIGN: u16 = 1;
pub const VERIFY: u16 = 2;
pub const AGGREGATE: u16 = 3;
pub const VERIFY_ONE_MESSAGE: u16 = 4;
pub const VERIFY_MANY_MESSAGES: u16 = 5;
pub const CHECK_SHARES: u16 = 6;

fn suite_field() -> Field {
    Field::choice("suite", &["basic", "proof-of-possession"])
}

pub fn operations() -> Vec<Operation> {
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

pub fn rules() -> Vec<Rule> {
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

pub const RULES: &[Departure] = &[
    Departure::NONE,
    Departure { overlooks: &[], refuses: &["duplicate-messages"] },
    Departure::overlooking(&["uncompressed-point"]),
];
pub fn classes() -> Vec<Class> {
    vec![
        classes::valid(),
        Class::ordinary(
            "invalid-signature",
            "The equation doesn't hold, as with one bad share. Accepting it is accepting a forgery.",
        ),
        classes::wrong_length(),
        classes::wrong_flags(),
        classes::dirty_infinity(),
        classes::non_canonical(),
        classes::off_curve(),
        classes::outside_subgroup(),
        classes::infinity(),
        classes::related_points(),
        classes::empty(),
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
