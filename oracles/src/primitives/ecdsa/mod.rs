//! ECDSA with SHA-256, on P-256 and on secp256k1.

mod forms;
pub mod generate;
mod nonces;
mod signing;
mod verifying;

use sha2::{Digest, Sha256};

use self::forms::KeyForm;
use self::generate::Generator;
use self::signing::{Signing, public_key};
use super::curve::{Curve, P256, Secp256k1};
use super::examples;
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::{Case, Class, Example, Field, Operation, Primitive, Reading, Rule, Spec};

pub struct Ecdsa<C: Curve> {
    spec: Spec,
    generator: Generator<C>,
    secrets: [Secret; 2],
}

const DERIVE: u16 = 0;
const SIGN: u16 = 1;
const SIGN_PREHASH: u16 = 2;
const SIGN_RANDOMISED: u16 = 3;
const VERIFY: u16 = 4;
const VERIFY_PREHASH: u16 = 5;
const RECOVER: u16 = 6;

/// Positions of the fields of both verifications.
const KEY: usize = 0;
const MESSAGE: usize = 1;
const SIGNATURE: usize = 2;
const FORMAT: usize = 3;

fn formats_field() -> Field {
    Field::choice("format", &["fixed", "der"])
}

/// Keys come out uncompressed, and signatures as r and then s. `sign` and `sign-prehash` follow RFC 6979.
/// One case of `sign-randomised` takes a hundred signatures.
fn operations() -> Vec<Operation> {
    vec![
        Operation::new("derive-public-key", 6, [Field::bytes("secret_key")]),
        Operation::new("sign", 8, [Field::bytes("secret_key"), Field::bytes("message")]),
        Operation::new("sign-prehash", 8, [Field::bytes("secret_key"), Field::bytes("digest")]),
        Operation::new(
            "sign-randomised",
            1,
            [Field::bytes("secret_key"), Field::bytes("message"), Field::bytes("public_key")],
        ),
        Operation::new(
            "verify",
            65,
            [Field::bytes("public_key"), Field::bytes("message"), Field::bytes("signature"), formats_field()],
        ),
        Operation::new(
            "verify-prehash",
            24,
            [Field::bytes("public_key"), Field::bytes("digest"), Field::bytes("signature"), formats_field()],
        ),
        Operation::new(
            "recover",
            16,
            [
                Field::bytes("digest"),
                Field::bytes("signature"),
                Field::choice("recovery_id", &["0", "1", "2", "3"]),
            ],
        ),
    ]
}

/// In the order of `verifying::RULES`.
fn rules() -> Vec<Rule> {
    vec![
        Rule::profile("sec1", "SEC 1 and FIPS 186: any s, strict DER, and keys compressed or not"),
        Rule::profile("low-s", "the same, but s is in the lower half, as Bitcoin and Ethereum require"),
        Rule::habit("uncompressed-keys", "a compressed key is refused"),
        Rule::habit("compact-keys", "a key may be x alone, after the byte 05"),
        Rule::habit("low-s-compact-keys", "the same, and s must be low"),
        Rule::habit("hybrid-keys", "a key may be in X9.62's hybrid form"),
        Rule::habit("low-s-hybrid-keys", "the same, and s must be low"),
        Rule::habit("hybrid-and-bare-keys", "a key may be hybrid or lack its first byte"),
        Rule::habit("unreduced-digest", "the nonce comes from the digest as it is, and not reduced by n"),
        Rule::habit(
            "small-r-long-keys",
            "a key is uncompressed, and may have a byte too many; the x of R is below n",
        ),
        Rule::habit(
            "unsigned-integers",
            "keys are the same, and an integer in DER may lack its leading zero",
        ),
    ]
}

const UNREDUCED_DIGEST: usize = 8;

fn classes() -> Vec<Class> {
    vec![
        Class::ordinary(
            "valid",
            "The input is valid, so a wrong answer refuses an honest party or exposes its key.",
        ),
        Class::ordinary(
            "wrong-signature",
            "The signature's equation doesn't hold, so accepting it is accepting a forgery.",
        ),
        Class::odd(
            "high-s",
            "s is in the upper half. Anyone can turn a signature into its twin, so some systems refuse these, and most signers make them.",
        ),
        Class::odd(
            "large-r",
            "The x of R is n or more, so r is x - n. The signature is valid, and too rare to be met by chance.",
        ),
        Class::odd("zero-r", "r is zero. A verifier that lets it by can be made to accept any message."),
        Class::odd(
            "zero-s",
            "s is zero, which has no inverse. A verifier that lets it by can be made to accept any message.",
        ),
        Class::odd("r-out-of-range", "r is n or more. Reducing it gives one signature a second encoding."),
        Class::odd("s-out-of-range", "s is n or more. Reducing it gives one signature a second encoding."),
        Class::odd(
            "r-at-infinity",
            "The verifier's sum is the point at infinity, which has no x to compare with r.",
        ),
        Class::odd(
            "non-canonical-der",
            "The signature is BER but not DER. Accepting it gives one signature several encodings.",
        ),
        Class::odd(
            "trailing-data",
            "Bytes follow the DER signature. Accepting them gives it any number of encodings.",
        ),
        Class::odd("malformed-signature", "The signature has the wrong length, or is no pair of integers."),
        Class::odd(
            "compressed-key",
            "The key is x and the parity of y. SEC 1 defines that form, and some libraries refuse it.",
        ),
        Class::odd(
            "hybrid-key",
            "The key is in X9.62's hybrid form. Accepting it gives one key another encoding.",
        ),
        Class::odd(
            "compact-key",
            "The key is x alone, after the byte 05. Accepting it gives one key another encoding.",
        ),
        Class::odd("bare-key", "The key lacks its first byte. Accepting it gives one key another encoding."),
        Class::odd(
            "invalid-point",
            "The point isn't on the curve, and arithmetic on it takes place on a weaker one.",
        ),
        Class::odd(
            "non-canonical-point",
            "A coordinate is p or more. Reducing it gives one key another encoding.",
        ),
        Class::odd("point-at-infinity", "The key is the point at infinity, under which anyone can sign."),
        Class::odd("malformed-key", "The key has the wrong length or first byte."),
        Class::odd(
            "invalid-secret-key",
            "The secret is zero, or n or more. Reducing it gives a key that others won't derive.",
        ),
        Class::odd(
            "short-secret-key",
            "The secret is under 32 bytes long. A library may pad it or refuse it.",
        ),
        Class::odd(
            "large-digest",
            "The digest is n or more. RFC 6979 has it reduced before the nonce is made from it.",
        ),
        Class::odd(
            "unusual-digest-length",
            "The digest isn't 32 bytes long. A library may take its first 32, or refuse it.",
        ),
    ]
}

/// Zero and all ones are no keys, so the edges are one and a run of ones below n.
pub const SECRET_KEYS: &[Fixed] = &[
    Fixed { name: "random", shape: |_| {} },
    Fixed { name: "one", shape: |secret| secret.copy_from_slice(&super::curve::small(1)) },
    Fixed {
        name: "mostly-ones",
        shape: |secret| secret.copy_from_slice(&[[0x7f].as_slice(), &[0xff; 31]].concat()),
    },
];

pub fn p256() -> Ecdsa<P256> {
    Ecdsa::new("ecdsa-p256", "ECDSA with SHA-256 on NIST P-256")
}

pub fn secp256k1() -> Ecdsa<Secp256k1> {
    Ecdsa::new("ecdsa-secp256k1", "ECDSA with SHA-256 on secp256k1")
}

impl<C: Curve> Ecdsa<C> {
    fn new(name: &str, about: &str) -> Self {
        let secrets = [
            Secret::key(DERIVE, 32, |key| Case::new(DERIVE).bytes(key)),
            Secret::key(SIGN, 32, |key| Case::new(SIGN).bytes(key).bytes(b"a public message")),
        ];
        Ecdsa {
            spec: Spec {
                name: name.to_owned(),
                about: about.to_owned(),
                operations: operations(),
                rules: rules(),
                classes: classes(),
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
        let (signing, case) =
            (Signing::<C> { secret, digest: Sha256::digest(&message).into() }, Case::new(operation));
        let (key, (r, s)) =
            (forms::write_key(&public_key::<C>(secret), KeyForm::Uncompressed), signing.deterministic());
        let signature = [r, C::negate(&s).min(s)].concat();
        match operation {
            DERIVE => case.bytes(&C::word(secret)),
            SIGN => case.bytes(&C::word(secret)).bytes(&message),
            SIGN_PREHASH => case.bytes(&C::word(secret)).bytes(&signing.digest),
            SIGN_RANDOMISED => case.bytes(&C::word(secret)).bytes(&message).bytes(&key),
            VERIFY => case.bytes(&key).bytes(&message).bytes(&signature).number(0),
            VERIFY_PREHASH => case.bytes(&key).bytes(&signing.digest).bytes(&signature).number(0),
            _ => case.bytes(&signing.digest).bytes(&signature).number(0),
        }
    }

    fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    fn sequel(&self, case: &Case, signature: &[u8]) -> Option<Case> {
        let key = match case.operation() {
            SIGN => forms::write_key(
                &public_key::<C>(C::scalar(case.field(0).try_into().ok()?)?),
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
