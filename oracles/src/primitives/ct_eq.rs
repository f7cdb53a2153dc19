//! Whether two byte strings are equal, decided in a time that doesn't depend on where they differ.
//!
//! The answer is a byte, 01 or 00, and not a rejection: an adapter that branched on it would leak.

use std::sync::LazyLock;

use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Spec};

pub struct CtEq;

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "ct-eq".to_owned(),
    about: "comparison of a secret with another byte string".to_owned(),
    operations: vec![Operation::new("compare", 1, [Field::bytes("secret"), Field::bytes("other")])],
    rules: vec![crate::spec::Rule::profile("equality", "01 if the strings are equal, and 00 if not")],
    classes: vec![
        Class::ordinary("equal", "The strings are equal, so a wrong answer refuses the right secret."),
        Class::ordinary("unequal", "The strings differ, so a wrong answer accepts a wrong secret."),
        Class::odd(
            "unequal-length",
            "The lengths differ. Comparing only the shorter part accepts a prefix of the secret.",
        ),
    ],
});

/// What every secret is compared with in a leak test.
const OTHER: &[u8; 32] = b"a tag of thirty-two bytes to fit";

static SECRETS: [Secret; 1] = [Secret {
    operation: 0,
    field: 0,
    length: OTHER.len(),
    public_head: 0,
    public_tail: 0,
    fresh: 0,
    fixed: &[
        Fixed { name: "equal", shape: |secret| secret.copy_from_slice(OTHER) },
        Fixed { name: "differing-late", shape: |secret| differing_at(secret, OTHER.len() - 1) },
        Fixed { name: "differing-early", shape: |secret| differing_at(secret, 0) },
    ],
    build: &|secret| case(secret, OTHER),
    is_presumed: false,
    computed: None,
}];

impl Primitive for CtEq {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, _operation: u16, _route: u16, source: &mut Source) -> Case {
        let shape = source.below(8);
        let secret = source.payload(256);
        let (mut other, dice) = (secret.clone(), &mut source.dice);
        let [first, second] = [(); 2].map(|()| dice.usize(..secret.len().max(1)));
        match shape {
            0 => return case(&secret[..secret.len() / 2], &secret[secret.len() / 2..]),
            1 => other.truncate(first),
            2 => other.push(0),
            _ if secret.is_empty() => {}
            3 | 4 => other[first] ^= 1 << dice.u8(..8),
            // Two differences, which cancel if they are summed or folded by exclusive or.
            5 => {
                let bit = 1 << dice.u8(..8);
                other[first] ^= bit;
                other[second] ^= bit;
            }
            _ => {}
        }
        if dice.bool() { case(&secret, &other) } else { case(&other, &secret) }
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        Box::new(Pair(case.field(0), case.field(1)))
    }

    fn examples(&self) -> Vec<Example> {
        let pairs = [("", "", 1), ("abc", "abc", 1), ("abc", "abd", 0), ("abc", "ab", 0)];
        let example = |(a, b, answer): (&str, &str, u8)| Example {
            case: case(a.as_bytes(), b.as_bytes()),
            answer: Outcome::ok([answer]),
        };
        pairs.map(example).into()
    }

    /// The same bytes go from both strings, since cutting one alone only changes its length.
    fn simpler(&self, whole: &Case) -> Vec<Case> {
        let (a, b) = (whole.field(0), whole.field(1));
        let shorter = a.len().min(b.len());
        let cuts = [shorter / 2, 8, 1].into_iter().filter(|cut| (1..=shorter).contains(cut));
        cuts.flat_map(|cut| [case(&a[cut..], &b[cut..]), case(&a[..a.len() - cut], &b[..b.len() - cut])])
            .collect()
    }

    fn honest(&self, _operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let secret = random_bytes(size, dice);
        case(&secret, &secret)
    }

    fn secrets(&self) -> &'static [Secret] {
        &SECRETS
    }
}

struct Pair<'a>(&'a [u8], &'a [u8]);

impl Reading for Pair<'_> {
    fn class(&self) -> &'static str {
        match (self.0.len() == self.1.len(), self.0 == self.1) {
            (false, _) => "unequal-length",
            (true, true) => "equal",
            (true, false) => "unequal",
        }
    }

    fn expected(&self, _rule: usize) -> Option<Outcome> {
        Some(Outcome::ok([u8::from(self.0 == self.1)]))
    }
}

fn case(secret: &[u8], other: &[u8]) -> Case {
    Case::new(0).bytes(secret).bytes(other)
}

fn differing_at(secret: &mut [u8], at: usize) {
    secret.copy_from_slice(OTHER);
    secret[at] ^= 1;
}
