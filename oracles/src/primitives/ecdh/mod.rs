//! Diffie-Hellman on P-256, P-384 and secp256k1, as in SEC 1, section 3.3.1. The result is the x of a point.

mod generate;
mod spec;

use self::generate::Generator;
use self::spec::{AGREE, DERIVE, PUBLIC_KEY, SECRET_KEY, spec, takes};
use super::curve::{Curve, Integer, P256, P384, Secp256k1, exactly, generator, padded};
use super::ecdsa::SECRET_KEYS;
use super::ecdsa::forms::{KeyForm, read_key, write_key};
use super::ecdsa::signing::public_key;
use super::examples;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::Secret;
use crate::source::Source;
use crate::spec::Spec;

pub struct Ecdh<C: Curve> {
    spec: Spec,
    generator: Generator<C>,
    secrets: [Secret; 2],
}

/// What the model knows of a case. It has an answer if its keys can be read.
struct Agreement {
    class: &'static str,
    answer: Option<Vec<u8>>,
    form: KeyForm,
    has_short_secret: bool,
}

pub fn p256() -> Ecdh<P256> {
    Ecdh::new("ecdh-p256", "Diffie-Hellman on NIST P-256")
}

pub fn p384() -> Ecdh<P384> {
    Ecdh::new("ecdh-p384", "Diffie-Hellman on NIST P-384")
}

pub fn secp256k1() -> Ecdh<Secp256k1> {
    Ecdh::new("ecdh-secp256k1", "Diffie-Hellman on secp256k1")
}

impl<C: Curve> Ecdh<C> {
    fn new(name: &str, about: &str) -> Self {
        let width = C::Word::WIDTH;
        let peer = write_key(&generator::<C>(), KeyForm::Uncompressed);
        let secrets = [
            Secret::key(DERIVE, width, |key| Case::new(DERIVE).bytes(key)),
            Secret::key(AGREE, width, move |key| Case::new(AGREE).bytes(key).bytes(&peer)),
        ];
        Ecdh {
            spec: spec(name, about, width),
            generator: Generator::new(),
            secrets: secrets.map(|secret| Secret { fixed: SECRET_KEYS, ..secret }),
        }
    }
}

impl<C: Curve> Primitive for Ecdh<C> {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        self.generator.case(operation, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let refused =
            |class| Agreement { class, answer: None, form: KeyForm::Uncompressed, has_short_secret: false };
        Box::new(Agreement::of::<C>(case).unwrap_or_else(refused))
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, operation: u16, _size: usize, dice: &mut fastrand::Rng) -> Case {
        let case = Case::new(operation).bytes(C::word(C::random(dice)).as_ref());
        if operation == DERIVE { case } else { case.bytes(&uncompressed::<C>(C::random(dice))) }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    /// The same with the peer's key uncompressed.
    fn simpler(&self, case: &Case) -> Vec<Case> {
        if case.operation() == DERIVE {
            return Vec::new();
        }
        let point = read_key::<C>(case.field(PUBLIC_KEY)).ok().and_then(|(point, _)| C::coordinates(point));
        let plain = point.map(|point| case.with_field(PUBLIC_KEY, &write_key(&point, KeyForm::Uncompressed)));
        plain.into_iter().filter(|plain| plain != case).collect()
    }
}

impl Agreement {
    /// The error is the class of a key that nothing may accept.
    fn of<C: Curve>(case: &Case) -> Result<Self, &'static str> {
        let secret_key = case.field(SECRET_KEY);
        let secret = padded(secret_key).and_then(|word| C::scalar(&word)).ok_or("invalid-secret-key")?;
        let has_short_secret = secret_key.len() < C::Word::WIDTH;
        let (answer, form) = if case.operation() == DERIVE {
            (uncompressed::<C>(secret), KeyForm::Uncompressed)
        } else {
            let (peer, form) = read_peer::<C>(case.field(PUBLIC_KEY))?;
            let (x, _) = C::coordinates(peer * secret).expect("the group's order is prime");
            (x.as_ref().to_vec(), form)
        };
        let class = match form {
            KeyForm::Hybrid => "hybrid-key",
            KeyForm::Compact => "compact-key",
            KeyForm::Bare => "bare-key",
            KeyForm::Compressed => "compressed-key",
            KeyForm::Uncompressed if has_short_secret => "short-secret-key",
            KeyForm::Uncompressed if answer[0] == 0 => "leading-zeros",
            KeyForm::Uncompressed => "valid",
        };
        Ok(Agreement { class, answer: Some(answer), form, has_short_secret })
    }
}

impl Reading for Agreement {
    fn class(&self) -> &'static str {
        self.class
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        Some(self.answer.clone().filter(|_| takes(rule, self.form)).map_or(Outcome::rejected(), Outcome::ok))
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        self.expected(rule).as_ref() == Some(outcome)
            || (self.has_short_secret && *outcome == Outcome::rejected())
    }
}

/// An x below p belongs either to the curve or to its twist.
fn read_peer<C: Curve>(bytes: &[u8]) -> Result<(C::Point, KeyForm), &'static str> {
    read_key::<C>(bytes).map_err(|class| {
        let start = usize::from(bytes.len() != 2 * C::Word::WIDTH);
        let x = bytes.get(start..start + C::Word::WIDTH).and_then(exactly);
        let is_on_twist = class == "invalid-point" && x.is_some_and(|x| C::lift(&x, false).is_none());
        if is_on_twist { "twist-point" } else { class }
    })
}

fn uncompressed<C: Curve>(secret: C::Scalar) -> Vec<u8> {
    write_key(&public_key::<C>(secret), KeyForm::Uncompressed)
}
