//! Hash functions, with the extendable and keyed modes of those that have them.

mod algorithm;
pub mod streaming;

pub use self::algorithm::Algorithm;
use self::algorithm::{ALGORITHMS, Kind, Parameters};
use super::examples;
use super::settled::Settled;
use crate::case::Case;
use crate::outcome::Status;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Hash {
    algorithm: &'static Algorithm,
    spec: Spec,
    secrets: Vec<Secret>,
}

fn message_field() -> Field {
    Field::bytes("message")
}

fn key_field() -> Field {
    Field::bytes("key")
}

fn length_field() -> Field {
    Field::number("length")
}

fn digest_operation() -> Operation {
    Operation::new("digest", 4, [message_field(), streaming::chunks_field(), streaming::earlier_field()])
        .with_routes(&streaming::ROUTES)
}

fn squeeze_operation() -> Operation {
    Operation::new(
        "squeeze",
        4,
        [message_field(), length_field(), Field::numbers("reads").only_on(&["pieces"])],
    )
    .with_routes(&["plain", "pieces"])
}

/// The last two routes are other constructors: one for a key of the full length, and one that takes all parameters.
fn keyed_operation() -> Operation {
    Operation::new(
        "keyed",
        4,
        [key_field(), message_field(), streaming::chunks_field(), streaming::earlier_field()],
    )
    .with_routes(&["plain", "stream", "clone", "reset", "reuse", "fixed-key", "parameters"])
}

fn sized_operation() -> Operation {
    Operation::new("sized", 1, [message_field(), length_field()])
}

fn salted_operation() -> Operation {
    Operation::new(
        "salted",
        1,
        [key_field(), message_field(), Field::bytes("salt"), Field::bytes("personal")],
    )
}

fn derive_key_operation() -> Operation {
    Operation::new("derive-key", 1, [Field::bytes("material"), Field::text("context")])
}

fn rules() -> Vec<Rule> {
    vec![
        Rule::profile("standard", "the function as it is specified"),
        Rule::habit("asserting", "a parameter that is out of range is a panic"),
        Rule::habit("empty-key-block", "an empty key is still fed in, as a block of zeros"),
        Rule::habit("empty-digest", "a length of zero gives an empty digest"),
    ]
}

const ASSERTING: usize = 1;
const EMPTY_KEY_BLOCK: usize = 2;
const EMPTY_DIGEST: usize = 3;

fn classes() -> Vec<Class> {
    vec![
        Class::ordinary(
            "ordinary",
            "The input is ordinary, so a wrong answer fails to match everyone else's.",
        ),
        Class::odd(
            "bad-parameter",
            "A key, a salt or a length is out of range. Accepting it drops a part of it, or makes up a new function.",
        ),
        Class::odd("empty-key", "The key is empty, which RFC 7693 defines as the unkeyed hash."),
    ]
}

/// One message in this many is over 4 KiB. BLAKE3 needs such lengths to reach its widest vectors.
const RARITY: u32 = 256;
const BLAKE3_RARITY: u32 = 16;

pub fn all() -> impl Iterator<Item = Hash> {
    ALGORITHMS.iter().map(|algorithm| {
        let (operations, rule_count, class_count) = match algorithm.kind {
            Kind::Fixed | Kind::Unstandardised => (vec![digest_operation()], 1, 1),
            Kind::Extendable => (vec![digest_operation(), squeeze_operation()], 1, 1),
            Kind::Blake2 => {
                (vec![digest_operation(), keyed_operation(), sized_operation(), salted_operation()], 4, 3)
            }
            Kind::Blake3 => (
                vec![digest_operation(), keyed_operation(), squeeze_operation(), derive_key_operation()],
                1,
                2,
            ),
        };
        let spec = Spec {
            name: algorithm.name.to_owned(),
            about: format!("the hash function, as in {}", algorithm.standard),
            operations,
            rules: rules()[..rule_count].to_vec(),
            classes: classes()[..class_count].to_vec(),
        };
        let message = Secret::key(0, 96, |message| streaming::plain(Case::new(0).bytes(message)));
        let key = spec.operation("keyed").map(|at| {
            Secret::key(at, 32, move |key| {
                streaming::plain(Case::new(at).bytes(key).bytes(b"a public message"))
            })
        });
        let secrets = [Secret { is_presumed: true, ..message }].into_iter().chain(key).collect();
        Hash { algorithm, spec, secrets }
    })
}

impl Primitive for Hash {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        let &Algorithm { block, size, kind, .. } = self.algorithm;
        let (shape, case) = (source.below(4), Case::new(operation));
        let rarity = if kind == Kind::Blake3 { BLAKE3_RARITY } else { RARITY };
        let message = if shape == 0 { source.rest().to_vec() } else { source.blocks(block, rarity) };
        // Libraries panic on some lengths, which is slow, so those are few.
        let up_to = |most: usize, source: &mut Source| match source.dice.u8(..32) {
            0 => source.roll(&[0, most + 1, 2 * most, 2 * most + 1]),
            1..16 => most,
            _ if kind == Kind::Blake3 => most,
            _ => source.dice.usize(1..=most),
        };
        let parameter = |most: usize, source: &mut Source| {
            let length = up_to(most, source);
            source.filler(length)
        };
        match self.name_of(operation) {
            "digest" => streaming::finish(case.bytes(&message), route, block, source),
            "keyed" => {
                let case = case.bytes(&parameter(size, source)).bytes(&message);
                streaming::finish(case, route, block, source)
            }
            "squeeze" => {
                let rate = if kind == Kind::Blake3 { 64 } else { block };
                let length = source.blocks(rate, RARITY).len();
                let reads = if route == 0 { Vec::new() } else { streaming::pieces(rate, source) };
                case.bytes(&message).number(length).numbers(&reads)
            }
            "sized" => case.bytes(&message).number(up_to(size, source)),
            "salted" => {
                let case = case.bytes(&parameter(size, source)).bytes(&message);
                case.bytes(&parameter(size / 4, source)).bytes(&parameter(size / 4, source))
            }
            _ => {
                let context: Vec<u8> = source.blocks(64, RARITY).iter().map(|byte| byte & 0x7f).collect();
                case.bytes(&message).bytes(&context)
            }
        }
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let (algorithm, first) = (self.algorithm, case.field(0));
        let ordinary = |answer: &[u8]| Settled::ok("ordinary", answer);
        let keyed = || Parameters { key: first, length: algorithm.size, ..Parameters::default() };
        Box::new(match self.name_of(case.operation()) {
            "digest" => ordinary(&algorithm.digest(&[first])),
            "squeeze" => ordinary(&algorithm.squeeze(&[first], case.number_at(1))),
            "keyed" if algorithm.kind == Kind::Blake3 => match first.try_into() {
                Ok(key) => ordinary(blake3::keyed_hash(key, case.field(1)).as_bytes()),
                Err(_) => Settled::rejected("bad-parameter"),
            },
            "keyed" => self.blake2(keyed, true, case.field(1)),
            "salted" => self.blake2(
                || Parameters { salt: case.field(2), personal: case.field(3), ..keyed() },
                true,
                case.field(1),
            ),
            "sized" => self.blake2(
                || Parameters { length: case.number_at(1), ..Parameters::default() },
                false,
                first,
            ),
            _ => match std::str::from_utf8(case.field(1)) {
                Ok(context) => ordinary(&blake3::derive_key(context, first)),
                Err(_) => Settled::rejected("bad-parameter"),
            },
        })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let (case, message, key) = (Case::new(operation), random_bytes(size, dice), random_bytes(32, dice));
        match self.name_of(operation) {
            "digest" => streaming::plain(case.bytes(&message)),
            "keyed" => streaming::plain(case.bytes(&key).bytes(&message)),
            "squeeze" => case.bytes(&key).number(size).numbers(&[]),
            "sized" => case.bytes(&message).number(20),
            "salted" => case.bytes(&key).bytes(&message).bytes(b"a salt").bytes(b"a name"),
            _ => case.bytes(&message).bytes(b"a context"),
        }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::Generated)
    }
}

impl Hash {
    fn name_of(&self, operation: u16) -> &str {
        &self.spec.operations[usize::from(operation)].name
    }

    fn blake2<'a>(&self, parameters: impl Fn() -> Parameters<'a>, is_keyed: bool, message: &[u8]) -> Settled {
        let hash = |message: &[u8]| self.algorithm.blake2(parameters(), message);
        match hash(message) {
            None => Settled::rejected("bad-parameter")
                .but_under(ASSERTING, Status::Panic)
                .but_under(EMPTY_DIGEST, (parameters().length == 0).then(Vec::new)),
            Some(digest) if is_keyed && parameters().key.is_empty() => {
                let after_zeros = hash(&[&vec![0; self.algorithm.block], message].concat());
                // A MAC may well refuse to work with no key.
                Settled::ok("empty-key", digest)
                    .or(Status::Rejected.into())
                    .but_under(EMPTY_KEY_BLOCK, after_zeros)
            }
            Some(digest) => Settled::ok("ordinary", digest),
        }
    }
}
