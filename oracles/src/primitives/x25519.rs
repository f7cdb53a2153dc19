//! X25519 key exchange, as in RFC 7748.

use std::sync::LazyLock;

use curve25519_dalek::MontgomeryPoint;
use curve25519_dalek::constants::{EIGHT_TORSION, X25519_BASEPOINT};

use super::examples;
use super::settled::Settled;
use crate::case::Case;
use crate::outcome::{Outcome, Status};
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct X25519([Secret; 2]);

const DERIVE: u16 = 0;
const AGREE: u16 = 1;
fn secret_key_field() -> Field {
    Field::bytes("secret_key")
}

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "x25519".to_owned(),
    about: "RFC 7748 key exchange on Curve25519".to_owned(),
    operations: vec![
        Operation::new("derive-public-key", 1, [secret_key_field()]),
        Operation::new("agree", 7, [secret_key_field(), Field::bytes("public_key")])
            .with_routes(&["plain", "function"]),
    ],
    rules: vec![
        Rule::profile(
            "contributory",
            "RFC 7748 with its check: a result of all zeros is refused, as TLS 1.3 requires",
        ),
        Rule::profile("unchecked", "RFC 7748 without that check, which it makes optional"),
        Rule::habit("panics-on-no-key", "a peer's key of no bytes is a panic"),
    ],
    classes: vec![
        Class::ordinary(
            "ordinary",
            "The keys are ordinary, so a wrong answer gives two parties different secrets.",
        ),
        Class::odd(
            "low-order-point",
            "The peer's key has small order, so the result is all zeros whatever our secret is, and the peer alone has chosen it.",
        ),
        Class::odd("high-bit", "The top bit of the peer's key is set. RFC 7748 has it ignored."),
        Class::odd("non-canonical-point", "The peer's key is p or more. RFC 7748 has it reduced."),
        Class::odd("wrong-length", "A key isn't 32 bytes long. Accepting it drops or makes up a part of it."),
    ],
});
const UNCHECKED: usize = 1;
const PANICS_ON_NO_KEY: usize = 2;

/// The lowest byte of p = 2^255 - 19. All the others are ones, bar the top bit.
const P_LOW: u8 = 0xed;

impl X25519 {
    pub fn new() -> Self {
        let peer = X25519_BASEPOINT.to_bytes();
        X25519([
            Secret::key(DERIVE, 32, |key| Case::new(DERIVE).bytes(key)),
            Secret::key(AGREE, 32, move |key| Case::new(AGREE).bytes(key).bytes(&peer)),
        ])
    }
}

impl Primitive for X25519 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        let shape = source.byte();
        let wrong = |source: &mut Source| source.one_of(&[0, 1, 31, 33, 64]);
        if operation == DERIVE {
            let key = if shape % 16 == 15 { wrong(source) } else { source.array::<32>().to_vec() };
            return Case::new(DERIVE).bytes(&key);
        }
        let mut point = match shape % 16 {
            0..6 => source.array(),
            6 | 7 => EIGHT_TORSION[source.below(8)].to_montgomery().to_bytes(),
            // From just below p, where -1 has small order on the twist, to the top.
            8 | 9 => near_the_prime(P_LOW - 2 + source.below(21) as u8),
            10 => std::array::from_fn(|at| if at == 0 { source.byte() } else { 0 }),
            // Runs of ones and zeros are where carries between limbs go wrong.
            _ => std::array::from_fn(|_| source.roll(&[0, 0, 0xff, 0xff, 0xff, 0x80, 1, 0xfe])),
        };
        point[31] = if shape % 16 < 6 { point[31] } else { point[31] & 0x7f | shape & 0x80 };
        let key = if source.dice.u8(..64) == 0 { wrong(source) } else { source.filler(32) };
        let point = if source.dice.u8(..32) == 0 { wrong(source) } else { point.to_vec() };
        Case::new(AGREE).bytes(&key).bytes(&point)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let point = if case.operation() == DERIVE { X25519_BASEPOINT.as_bytes() } else { case.field(1) };
        let (Ok(key), Ok(point)) = (case.field(0).try_into(), <[u8; 32]>::try_from(point)) else {
            let refused = Settled::rejected("wrong-length");
            return Box::new(if point.is_empty() {
                refused.but_under(PANICS_ON_NO_KEY, Status::Panic)
            } else {
                refused
            });
        };
        let shared = MontgomeryPoint(point).mul_clamped(key).to_bytes();
        Box::new(match point {
            _ if shared == [0; 32] => {
                Settled::rejected("low-order-point").but_under(UNCHECKED, Outcome::ok(shared))
            }
            [.., 0x80..=0xff] => Settled::ok("high-bit", shared),
            [low @ P_LOW..=0xff, ..] if point == near_the_prime(low) => {
                Settled::ok("non-canonical-point", shared)
            }
            _ => Settled::ok("ordinary", shared),
        })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, _size: usize, dice: &mut fastrand::Rng) -> Case {
        let case = Case::new(operation).bytes(&random_bytes(32, dice));
        let peer = MontgomeryPoint::mul_base_clamped(std::array::from_fn(|_| dice.u8(..)));
        if operation == DERIVE { case } else { case.bytes(peer.as_bytes()) }
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }
}

fn near_the_prime(low: u8) -> [u8; 32] {
    let mut bytes = [0xff; 32];
    (bytes[0], bytes[31]) = (low, 0x7f);
    bytes
}
