//! Schnorr signatures on secp256k1, as in BIP 340.

mod model;

use std::sync::LazyLock;

use self::model::Even;
use super::curve::{Curve, Secp256k1 as K, ZERO, add, small};
use super::ecdsa::{SECRET_KEYS, generate::secret_key};
use super::examples;
use super::settled::Settled;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::{Class, Field, Operation, Rule, Spec};

pub struct Schnorr([Secret; 2]);

const DERIVE: u16 = 0;
const SIGN: u16 = 1;
const VERIFY: u16 = 2;

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "schnorr".to_owned(),
    about: "BIP 340 Schnorr signatures on secp256k1".to_owned(),
    operations: vec![
        Operation::new("derive-public-key", 1, [Field::bytes("secret_key")]),
        Operation::new("sign", 2, [Field::bytes("secret_key"), Field::bytes("message"), Field::bytes("aux")]),
        Operation::new(
            "verify",
            13,
            [Field::bytes("public_key"), Field::bytes("message"), Field::bytes("signature")],
        ),
    ],
    rules: vec![
        Rule::profile("bip340", "BIP 340, with messages of any length"),
        Rule::habit("short-messages", "a message must be 32 bytes long, as BIP 340 had it until 2023"),
    ],
    classes: vec![
        Class::ordinary(
            "valid",
            "The input is valid, so a wrong answer refuses an honest party or exposes its key.",
        ),
        Class::ordinary(
            "wrong-signature",
            "The signature's equation doesn't hold, so accepting it is accepting a forgery.",
        ),
        Class::odd(
            "unusual-message-length",
            "The message isn't 32 bytes long, which BIP 340 has allowed since 2023.",
        ),
        Class::odd(
            "odd-r",
            "R has the right x and an odd y. Accepting it splits verifiers, and batches from single checks.",
        ),
        Class::odd(
            "r-at-infinity",
            "The verifier's sum is the point at infinity, which has no x to compare with r.",
        ),
        Class::odd("zero-r", "r is zero, which some libraries take for the x of the point at infinity."),
        Class::odd("zero-s", "s is zero, and the equation doesn't hold."),
        Class::odd("r-out-of-range", "r is p or more. Reducing it gives one signature a second encoding."),
        Class::odd("s-out-of-range", "s is n or more. Reducing it gives one signature a second encoding."),
        Class::odd("invalid-point", "No point of the curve has the key as its x."),
        Class::odd(
            "non-canonical-point",
            "The key is p or more. Reducing it gives one key another encoding.",
        ),
        Class::odd(
            "invalid-secret-key",
            "The secret is zero, or n or more. Reducing it gives a key that others won't derive.",
        ),
        Class::odd(
            "short-secret-key",
            "The secret is under 32 bytes long. A library may pad it or refuse it.",
        ),
        Class::odd(
            "wrong-length",
            "A key or a signature has the wrong length, as input from a peer may have.",
        ),
    ],
});
const SHORT_MESSAGES: usize = 1;

/// Keys and nonces, so that an honest signature costs no multiplication.
static POOL: LazyLock<Vec<Even>> = LazyLock::new(|| {
    let mut dice = fastrand::Rng::with_seed(0);
    let edges = [1, 2, 3].map(|number| K::reduce(&small(number)));
    edges
        .into_iter()
        .chain(std::iter::repeat_with(|| K::random(&mut dice)))
        .filter_map(Even::of)
        .take(48)
        .collect()
});

impl Schnorr {
    pub fn new() -> Self {
        let secrets = [
            Secret::key(DERIVE, 32, |key| Case::new(DERIVE).bytes(key)),
            Secret::key(SIGN, 32, |key| Case::new(SIGN).bytes(key).bytes(&[1; 32]).bytes(&[2; 32])),
        ];
        Schnorr(secrets.map(|secret| Secret { fixed: SECRET_KEYS, ..secret }))
    }
}

impl Primitive for Schnorr {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        let shape = source.byte();
        let message = |source: &mut Source| {
            if shape < 0xc0 { source.array::<32>().to_vec() } else { source.payload(512) }
        };
        if operation != VERIFY {
            let case = Case::new(operation).bytes(&secret_key::<K>(shape, source));
            return if operation == DERIVE {
                case
            } else {
                case.bytes(&message(source)).bytes(&source.filler(32))
            };
        }
        let (mut message, key, nonce) = (message(source), source.roll(&POOL), source.roll(&POOL));
        let zero = <K as Curve>::Scalar::ZERO;
        let (mut x, mut r, mut s) = (key.x, nonce.x, key.answer(nonce.scalar, &nonce.x, &message));
        match shape % 32 {
            18 => s = key.answer(-nonce.scalar, &r, &message),
            19 | 20 => {
                r = source.roll(&[ZERO, ZERO, small(1), K::PRIME, r]);
                s = key.answer(zero, &r, &message);
            }
            21 => {
                (r, s) = source.roll(&[(ZERO, s), (r, ZERO), (ZERO, ZERO), (r, K::ORDER), (r, K::negate(&s))])
            }
            22 => r = K::edge(source),
            23 => s = K::edge(source),
            24 => x = K::edge(source),
            25 => x = add(&K::lift_from(small(source.dice.u64(..1000)), false).0, &K::PRIME).unwrap_or(x),
            26 => source.flip(&mut x),
            27 => source.flip(&mut message),
            _ => {}
        }
        let (mut key, mut signature) = (x.to_vec(), [r, s].concat());
        match shape % 32 {
            28 => source.flip(&mut signature),
            29 => signature.resize(source.roll(&[0, 1, 31, 32, 33, 63, 65]), 0),
            30 => key.resize(source.roll(&[0, 31, 33, 64]), 0),
            31 => key.insert(0, source.roll(&[0, 2])),
            _ => {}
        }
        Case::new(VERIFY).bytes(&key).bytes(&message).bytes(&signature)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let first = case.field(0);
        let key = || {
            super::curve::padded(first)
                .and_then(|word| Even::of(K::scalar(&word)?))
                .ok_or("invalid-secret-key")
        };
        let answer = match case.operation() {
            DERIVE => key().map(|key| key.x.to_vec()),
            SIGN => key().and_then(|key| {
                let aux = case.field(2).try_into().map_err(|_| "wrong-length")?;
                key.sign(case.field(1), aux).ok_or("invalid-secret-key")
            }),
            _ => model::verify(first, case.field(1), case.field(2)).map(|()| Vec::new()),
        };
        Box::new(match answer {
            Err(class) => Settled::rejected(class),
            Ok(bytes) if first.len() != 32 => Settled::ok("short-secret-key", bytes).or(Outcome::rejected()),
            Ok(bytes) if case.operation() != DERIVE && case.field(1).len() != 32 => {
                Settled::ok("unusual-message-length", bytes).but_under(SHORT_MESSAGES, Outcome::rejected())
            }
            Ok(bytes) => Settled::ok("valid", bytes),
        })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let (key, message) = (Even::of(K::random(dice)).expect("it isn't zero"), random_bytes(size, dice));
        match operation {
            DERIVE => Case::new(DERIVE).bytes(&K::word(key.scalar)),
            SIGN => Case::new(SIGN).bytes(&K::word(key.scalar)).bytes(&message).bytes(&ZERO),
            _ => Case::new(VERIFY)
                .bytes(&key.x)
                .bytes(&message)
                .bytes(&key.sign(&message, &ZERO).unwrap_or_default()),
        }
    }

    fn secrets(&self) -> &[Secret] {
        &self.0
    }
}
