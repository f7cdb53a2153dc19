//! PBKDF2 with HMAC, as in RFC 8018, over SHA-1 and SHA-2.

use sha2::Digest;
use sha2::digest::common::BlockSizeUser;

use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Filler, Primitive, Reading};
use crate::primitives::examples;
use crate::primitives::hash::Algorithm;
use crate::primitives::password::common::{PATIENCE, Unworked, empty_output, ordinary, text};
use crate::primitives::settled::Settled;
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Pbkdf2 {
    hash: &'static Algorithm,
    derive: Derive,
    spec: Spec,
    secrets: [Secret; 1],
}

type Derive = fn(password: &[u8], salt: &[u8], iterations: usize, length: usize) -> Vec<u8>;

const DERIVE: u16 = 0;
const ZERO_IS_ONE: usize = 1;

/// In blocks given to the hash.
const AFFORDABLE: u128 = 1 << 14;

impl Pbkdf2 {
    pub fn over(hash: &str, derive: Derive) -> Self {
        let fields = [
            Field::bytes("password"),
            Field::bytes("salt"),
            Field::number("iterations"),
            Field::number("length"),
        ];
        let spec = Spec {
            name: format!("pbkdf2-{hash}"),
            about: format!("PBKDF2 with HMAC over {hash}, as in RFC 8018"),
            operations: vec![Operation::new("derive", 1, fields)],
            rules: vec![
                Rule::profile("rfc8018", "any password and salt, and at least one iteration"),
                Rule::habit("zero-is-one", "no iterations are taken for one"),
            ],
            classes: vec![
                ordinary(),
                Class::odd("empty-password", "The password is empty, which RFC 8018 permits."),
                Class::odd(
                    "long-password",
                    "The password is longer than a block, so HMAC must hash it first.",
                ),
                Class::odd("empty-salt", "The salt is empty, which RFC 8018 permits."),
                Class::odd(
                    "zero-iterations",
                    "The count must be positive. Accepting zero gives a key that cost nothing.",
                ),
                empty_output(),
                Class::odd(
                    "high-cost",
                    "There are over 255 iterations or blocks, too many for a count of one byte.",
                ),
            ],
        };
        let secrets = [Secret::key(DERIVE, 32, |password| case(password, b"a salt", 2, 32))];
        Pbkdf2 { hash: Algorithm::named(hash), derive, spec, secrets }
    }

    fn cost(&self, case: &Case) -> u128 {
        let per_block = 2 * case.number_at(2) + case.field(1).len() / self.hash.block + 2;
        case.number_at(3).div_ceil(self.hash.size) as u128 * per_block as u128
    }
}

impl Primitive for Pbkdf2 {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, _operation: u16, _route: u16, source: &mut Source) -> Case {
        let &Algorithm { block, size, .. } = self.hash;
        let (password_shape, salt_shape) = (source.below(10), source.dice.usize(1..12));
        let (password, mut salt) = (text(password_shape, block, source), text(salt_shape, block, source));
        let (mut iterations, mut length) = (source.dice.usize(1..=8), source.dice.usize(1..=3 * size + 1));
        match source.dice.u8(..128) {
            0 => iterations = source.roll(&[255, 256, 257, 1000]),
            1 => {
                (iterations, length) = (1, 255 * size + source.roll(&[0, 1, size, size + 1]));
                salt.truncate(2 * block);
            }
            2..5 => iterations = 0,
            5..8 => length = 0,
            _ => {}
        }
        case(&password, &salt, iterations, length)
    }

    fn is_affordable(&self, case: &Case) -> bool {
        self.cost(case) <= AFFORDABLE
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        if self.cost(case) > PATIENCE * AFFORDABLE {
            return Box::new(Unworked);
        }
        let (password, salt) = (case.field(0), case.field(1));
        let (iterations, length) = (case.number_at(2), case.number_at(3));
        let key = (self.derive)(password, salt, iterations.max(1), length);
        Box::new(match (iterations, length) {
            (0, _) => Settled::rejected("zero-iterations").but_under(ZERO_IS_ONE, Outcome::ok(key)),
            (_, 0) => Settled::ok("empty-output", key).or(Outcome::rejected()),
            _ if iterations > 255 || length > 255 * self.hash.size => Settled::ok("high-cost", key),
            _ if password.is_empty() => Settled::ok("empty-password", key),
            _ if salt.is_empty() => Settled::ok("empty-salt", key),
            _ if password.len() > self.hash.block => Settled::ok("long-password", key),
            _ => Settled::ok("ordinary", key),
        })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, _operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        case(&random_bytes(size, dice), &random_bytes(16, dice), 100, 32)
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn filler(&self) -> Option<Filler> {
        Some(Filler::Generated)
    }
}

/// HMAC is written out, so that its two keyed states are made once. That halves the model's time.
pub fn derive<H: Digest + BlockSizeUser + Clone>(
    password: &[u8],
    salt: &[u8],
    iterations: usize,
    length: usize,
) -> Vec<u8> {
    let mut key =
        if password.len() > H::block_size() { H::digest(password).to_vec() } else { password.to_vec() };
    key.resize(H::block_size(), 0);
    let keyed = |pad: u8| H::new_with_prefix(key.iter().map(|byte| byte ^ pad).collect::<Vec<u8>>());
    let (inner, outer) = (keyed(0x36), keyed(0x5c));
    let hmac = |start: &H, rest: &[u8]| {
        outer.clone().chain_update(start.clone().chain_update(rest).finalize()).finalize()
    };

    let (salted, mut output) = (inner.clone().chain_update(salt), Vec::new());
    for index in 1..=length.div_ceil(<H as Digest>::output_size()) as u32 {
        let mut link = hmac(&salted, &index.to_be_bytes());
        let mut sum = link.clone();
        for _ in 1..iterations {
            link = hmac(&inner, &link);
            sum.iter_mut().zip(&link).for_each(|(sum, byte)| *sum ^= byte);
        }
        output.extend_from_slice(&sum);
    }
    output.truncate(length);
    output
}

fn case(password: &[u8], salt: &[u8], iterations: usize, length: usize) -> Case {
    Case::new(DERIVE).bytes(password).bytes(salt).number(iterations).number(length)
}
