//! ECDSA on P-256, secp256k1 and P-384, each with the SHA-2 function of its own width.

pub mod forms;
pub mod generate;
mod nonces;
pub mod signing;
mod spec;
mod verifying;

use self::forms::KeyForm;
use self::generate::Generator;
use self::signing::{Signing, public_key};
use self::spec::{
    DERIVE, RECOVER, SIGN, SIGN_PREHASH, SIGN_RANDOMISED, VERIFY, VERIFY_PREHASH, classes, operations, rules,
};
use super::curve::{Curve, Integer, P256, P384, Secp256k1, exactly};
use super::examples;
use crate::case::Case;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct Ecdsa<C: Curve> {
    spec: Spec,
    generator: Generator<C>,
    secrets: [Secret; 2],
}

/// Zero and all ones are no keys, so the edges are one and a run of ones below n.
pub const SECRET_KEYS: &[Fixed] = &[
    Fixed { name: "random", shape: |_| {} },
    Fixed {
        name: "one",
        shape: |secret| {
            secret.fill(0);
            secret[secret.len() - 1] = 1;
        },
    },
    Fixed {
        name: "mostly-ones",
        shape: |secret| {
            secret.fill(0xff);
            secret[0] = 0x7f;
        },
    },
];

pub fn p256() -> Ecdsa<P256> {
    Ecdsa::new("ecdsa-p256", "ECDSA with SHA-256 on NIST P-256")
}

pub fn secp256k1() -> Ecdsa<Secp256k1> {
    Ecdsa::new("ecdsa-secp256k1", "ECDSA with SHA-256 on secp256k1")
}

pub fn p384() -> Ecdsa<P384> {
    Ecdsa::new("ecdsa-p384", "ECDSA with SHA-384 on NIST P-384")
}

impl<C: Curve> Ecdsa<C> {
    fn new(name: &str, about: &str) -> Self {
        let secrets = [
            Secret::key(DERIVE, C::Word::WIDTH, |key| Case::new(DERIVE).bytes(key)),
            Secret::key(SIGN, C::Word::WIDTH, |key| Case::new(SIGN).bytes(key).bytes(b"a public message")),
        ];
        Ecdsa {
            spec: Spec {
                name: name.to_owned(),
                about: about.to_owned(),
                operations: operations(),
                rules: rules(),
                classes: classes(C::Word::WIDTH),
            },
            generator: Generator::new(),
            secrets: secrets.map(|secret| Secret { fixed: SECRET_KEYS, ..secret }),
        }
    }
}

impl<C: Curve> Primitive for Ecdsa<C> {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        self.generator.case(operation, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        match case.operation() {
            VERIFY | VERIFY_PREHASH => Box::new(verifying::Verification::read::<C>(case)),
            RECOVER => Box::new(verifying::recovery::<C>(case)),
            SIGN_RANDOMISED => Box::new(nonces::Randomised::<C>::read(case)),
            _ => signing::read::<C>(case),
        }
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&self.spec)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let (secret, message) = (C::random(dice), random_bytes(size, dice));
        let (signing, case) = (Signing::<C> { secret, digest: C::digest(&message) }, Case::new(operation));
        let (key, (r, s)) =
            (forms::write_key(&public_key::<C>(secret), KeyForm::Uncompressed), signing.deterministic());
        let signature = [r, C::negate(&s).min(s)].concat();
        match operation {
            DERIVE => case.bytes(C::word(secret).as_ref()),
            SIGN => case.bytes(C::word(secret).as_ref()).bytes(&message),
            SIGN_PREHASH => case.bytes(C::word(secret).as_ref()).bytes(signing.digest.as_ref()),
            SIGN_RANDOMISED => case.bytes(C::word(secret).as_ref()).bytes(&message).bytes(&key),
            VERIFY => case.bytes(&key).bytes(&message).bytes(&signature).number(0),
            VERIFY_PREHASH => case.bytes(&key).bytes(signing.digest.as_ref()).bytes(&signature).number(0),
            _ => case.bytes(signing.digest.as_ref()).bytes(&signature).number(0),
        }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn sequel(&self, case: &Case, signature: &[u8]) -> Option<Case> {
        let key = match case.operation() {
            SIGN => forms::write_key(
                &public_key::<C>(C::scalar(&exactly(case.field(0))?)?),
                KeyForm::Uncompressed,
            ),
            SIGN_RANDOMISED => case.field(2).to_vec(),
            _ => return None,
        };
        Some(Case::new(VERIFY).bytes(&key).bytes(case.field(1)).bytes(signature).number(0))
    }

    fn simpler(&self, case: &Case) -> Vec<Case> {
        if matches!(case.operation(), VERIFY | VERIFY_PREHASH) {
            verifying::repairs::<C>(case)
        } else {
            Vec::new()
        }
    }

    fn mend(&self, case: &Case, class: &str) -> Option<Case> {
        let is_signed = case.operation() == VERIFY
            && ["valid", "high-s", "s-out-of-range", "non-canonical-der", "trailing-data"].contains(&class);
        is_signed.then(|| verifying::mend::<C>(case))?
    }
}
