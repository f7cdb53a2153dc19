//! HMAC, as in RFC 2104, over each hash function.

use super::examples;
use super::hash::{Algorithm, streaming};
use super::settled::Settled;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Hmac {
    hash: &'static Algorithm,
    spec: Spec,
    secrets: Vec<Secret>,
}

const MAC: u16 = 0;
const VERIFY: u16 = 1;

fn key_field() -> Field {
    Field::bytes("key")
}

fn message_field() -> Field {
    Field::bytes("message")
}

fn checked_fields() -> Vec<Field> {
    vec![key_field(), message_field(), Field::bytes("tag")]
}

fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            "mac",
            4,
            [key_field(), message_field(), streaming::chunks_field(), streaming::earlier_field()],
        )
        .with_routes(&streaming::ROUTES),
        Operation::new("verify", 2, checked_fields()),
        Operation::new("verify-truncated", 1, checked_fields()),
    ]
}

fn rules() -> Vec<Rule> {
    vec![
        Rule::profile(
            "rfc2104",
            "a key of any length; a tag must be whole, unless it is said to be truncated",
        ),
        Rule::habit("no-empty-key", "an empty key is refused"),
    ]
}

const NO_EMPTY_KEY: usize = 1;

fn classes() -> Vec<Class> {
    vec![
        Class::ordinary(
            "ordinary",
            "The input is ordinary, so a wrong answer fails to match everyone else's.",
        ),
        Class::ordinary("wrong-tag", "The tag is not the message's, so accepting it is accepting a forgery."),
        Class::odd("empty-key", "The key is empty, which RFC 2104 pads like any other short key."),
        Class::odd("long-key", "The key is longer than a block, so it must be hashed first."),
        Class::odd(
            "truncated-tag",
            "The tag is the start of the right one. Accepting that unasked lets a forger choose how many bytes to guess.",
        ),
        Class::odd("empty-tag", "The tag is empty, so accepting it accepts any message."),
        Class::odd(
            "long-tag",
            "Bytes follow the right tag. Accepting them gives one message any number of tags.",
        ),
    ]
}

/// RFC 2104 advises against fewer bytes than this, or than half of the tag.
const SHORTEST_TAG: usize = 10;

/// A guess at a tag is this far from the right one.
const GUESSES: &[Fixed] = &[
    Fixed { name: "differing-late", shape: |gap| only_at(gap, gap.len() - 1) },
    Fixed { name: "differing-early", shape: |gap| only_at(gap, 0) },
];

pub fn all() -> impl Iterator<Item = Hmac> {
    Algorithm::keyable().map(|hash| {
        let (name, about) = (format!("hmac-{}", hash.name), format!("HMAC over {}", hash.name));
        let (key, message) = (b"a key", b"a public message");
        let guess = Secret::key(VERIFY, hash.size, move |gap| {
            let tag: Vec<u8> = hash.hmac(key, &[message]).iter().zip(gap).map(|(a, b)| a ^ b).collect();
            Case::new(VERIFY).bytes(key).bytes(message).bytes(&tag)
        });
        let secrets = vec![
            Secret::key(MAC, 32, move |key| streaming::plain(Case::new(MAC).bytes(key).bytes(message))),
            Secret { field: 2, fixed: GUESSES, ..guess },
        ];
        Hmac {
            hash,
            spec: Spec { name, about, operations: operations(), rules: rules(), classes: classes() },
            secrets,
        }
    })
}

impl Primitive for Hmac {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        let &Algorithm { block, size, .. } = self.hash;
        let (shape, change) = (source.below(4), if operation == MAC { 0 } else { source.below(8) });
        let key = match shape {
            0 => source.filler(32),
            1 => {
                source.one_of(&[0, 1, size, block / 2, block / 2 + 1, block - 1, block, block + 1, 2 * block])
            }
            2 => source.up_to(3 * block),
            _ => source.array::<32>().to_vec(),
        };
        let mut message = if shape == 0 { source.rest().to_vec() } else { source.blocks(block, 256) };
        if operation == MAC {
            return streaming::finish(Case::new(MAC).bytes(&key).bytes(&message), route, block, source);
        }
        let mut tag = self.hash.hmac(&key, &[&message]);
        if change == 1 || (operation != VERIFY && source.dice.bool()) {
            tag.truncate(source.dice.usize(..size));
        }
        match change {
            2 | 3 => source.flip(&mut tag),
            4 => source.flip(&mut message),
            5 => tag.extend(source.one_of(&[1, size])),
            _ => {}
        }
        Case::new(operation).bytes(&key).bytes(&message).bytes(&tag)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let (key, operation) = (case.field(0), case.operation());
        let right = self.hash.hmac(key, &[case.field(1)]);
        let class = match key.len() {
            0 => "empty-key",
            length if length > self.hash.block => "long-key",
            _ => "ordinary",
        };
        let settled = match case.field(2) {
            _ if operation == MAC => Settled::ok(class, right),
            tag if tag == right => Settled::ok(class, []),
            [] => Settled::rejected("empty-tag"),
            tag if tag.starts_with(&right) => Settled::rejected("long-tag"),
            tag if !right.starts_with(tag) => Settled::rejected("wrong-tag"),
            _ if operation == VERIFY => Settled::rejected("truncated-tag"),
            tag if tag.len() < SHORTEST_TAG.max(right.len() / 2) => {
                Settled::ok("truncated-tag", []).or(Outcome::rejected())
            }
            _ => Settled::ok("truncated-tag", []),
        };
        Box::new(if key.is_empty() { settled.but_under(NO_EMPTY_KEY, Outcome::rejected()) } else { settled })
    }

    fn examples(&self) -> Vec<Example> {
        let checks = |Example { case, answer }: Example| {
            let check = |operation| Example {
                case: Case::new(operation).bytes(case.field(0)).bytes(case.field(1)).bytes(&answer.bytes),
                answer: Outcome::decision(true),
            };
            let [whole, truncated] = [VERIFY, VERIFY + 1].map(check);
            [Example { case, answer }, whole, truncated]
        };
        examples::of(&self.spec).into_iter().flat_map(checks).collect()
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let (key, message) = (random_bytes(32, dice), random_bytes(size, dice));
        let case = Case::new(operation).bytes(&key).bytes(&message);
        if operation == MAC { streaming::plain(case) } else { case.bytes(&self.hash.hmac(&key, &[&message])) }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    /// The same case with an ordinary key, and with no message.
    fn simpler(&self, case: &Case) -> Vec<Case> {
        let right = |case: &Case| self.hash.hmac(case.field(0), &[case.field(1)]);
        let plainer = [(0, b"k".as_slice()), (1, b"")].map(|(field, value)| {
            let other = case.with_field(field, value);
            if case.operation() == MAC {
                return other;
            }
            // The tag stays as far from the right one as it was.
            let mut tag = case.field(2).to_vec();
            let change = right(case).into_iter().zip(right(&other));
            tag.iter_mut().zip(change).for_each(|(byte, (was, is))| *byte ^= was ^ is);
            other.with_field(2, &tag)
        });
        plainer.into_iter().filter(|other| other != case).collect()
    }
}

fn only_at(gap: &mut [u8], at: usize) {
    gap.fill(0);
    gap[at] = 1;
}
