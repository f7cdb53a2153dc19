//! Ed25519, as in RFC 8032, without context or prehash.

mod construct;
mod generate;
mod signing;
mod verifying;

use std::sync::LazyLock;

use self::signing::Key;
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::{Case, Class, Example, Field, Operation, Outcome, Primitive, Reading, Rule, Spec};

pub struct Ed25519;

const DERIVE: u16 = 0;
const SIGN: u16 = 1;
const VERIFY: u16 = 2;
const VERIFY_BATCH: u16 = 3;
const SIGN_WITH_PUBLIC_KEY: u16 = 4;

const STREAM: u16 = 1;

fn secret_key_field() -> Field {
    Field::bytes("secret_key")
}

fn public_key_field() -> Field {
    Field::bytes("public_key")
}

fn message_field() -> Field {
    Field::bytes("message")
}

fn signature_field() -> Field {
    Field::bytes("signature")
}

fn chunks_field() -> Field {
    Field::numbers("chunks").only_on(&["stream"])
}

fn columns_fields() -> Vec<Field> {
    vec![Field::list("public_keys"), Field::list("messages"), Field::list("signatures")]
}

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec {
    name: "ed25519".to_owned(),
    about: "RFC 8032 Ed25519 signatures".to_owned(),
    operations: vec![
        Operation::new("derive-public-key", 1, [secret_key_field()]),
        Operation::new("sign", 3, [secret_key_field(), message_field(), chunks_field()])
            .with_routes(&["plain", "stream", "keypair"]),
        Operation::new(
            "verify",
            10,
            [public_key_field(), message_field(), signature_field(), chunks_field()],
        )
        .with_routes(&["plain", "stream"]),
        Operation::new("verify-batch", 1, columns_fields()),
        Operation::new("sign-with-public-key", 1, [secret_key_field(), public_key_field(), message_field()]),
    ],
    // In the order of `verifying::RULES`.
    rules: vec![
        Rule::profile("rfc8032", "RFC 8032 with its cofactored equation; A and R canonical"),
        Rule::profile("rfc8032-cofactorless", "RFC 8032 with the cofactorless equation that it also permits"),
        Rule::profile("zip215", "ZIP-215: cofactored, and any encoding of a point on the curve"),
        Rule::profile("strict", "cofactorless; A and R canonical and not of small order"),
        Rule::habit("cofactorless-any-key", "cofactorless; R canonical, A in any encoding"),
        Rule::habit("cofactored-strict", "cofactored; A and R canonical and not of small order"),
        Rule::habit("no-zero-seed", "RFC 8032, except that a secret key of all zeros is refused"),
        Rule::habit(
            "loose-lengths",
            "cofactorless; a zero byte may follow the signature, and an empty key is a panic",
        ),
    ],
    classes: vec![
        Class::ordinary("valid", "The input is honest, so a wrong answer breaks ordinary use."),
        Class::ordinary(
            "invalid-signature",
            "The signature satisfies neither equation, so accepting it is a forgery.",
        ),
        Class::odd(
            "wrong-length",
            "A key or signature has the wrong length. Accepting it gives one value several encodings.",
        ),
        Class::odd(
            "key-off-curve",
            "The public key is not a point of the curve, so nothing can be valid under it.",
        ),
        Class::odd("r-off-curve", "R is not a point of the curve, so the signature can't be valid."),
        Class::odd(
            "non-canonical-s",
            "S is not below the group order. Accepting it lets anyone make a second signature from a valid one.",
        ),
        Class::odd("non-canonical-r", "R has an encoding that RFC 8032 refuses and ZIP-215 allows."),
        Class::odd(
            "non-canonical-key",
            "The key has an encoding that RFC 8032 refuses, so one key has two names.",
        ),
        Class::odd(
            "non-canonical-key-cofactored-only",
            "Such a key, with a signature that only the cofactored equation accepts.",
        ),
        Class::odd(
            "small-order-key",
            "With a key of small order, one signature fits many messages and needs no secret.",
        ),
        Class::odd(
            "small-order-key-cofactored-only",
            "Such a key, with a signature that only the cofactored equation accepts.",
        ),
        Class::odd("small-order-r", "R has small order, which no honest signer produces."),
        Class::odd(
            "small-order-r-cofactored-only",
            "Such an R, in a signature that only the cofactored equation accepts.",
        ),
        Class::odd(
            "small-order-key-and-r",
            "Both have small order, so S = 0 verifies with no secret at all.",
        ),
        Class::odd(
            "mixed-order",
            "The key has a torsion part, yet both equations hold. Only a subgroup check refuses it.",
        ),
        Class::odd(
            "cofactored-only",
            "Only the cofactored equation holds. A signer can use that to split verifiers that must agree.",
        ),
        Class::odd(
            "zero-seed",
            "The secret key is all zeros. RFC 8032 allows it, but it often means a buffer that was never filled.",
        ),
        Class::odd("empty-batch", "The batch holds no signature."),
        Class::odd(
            "batch-with-torsion",
            "A batch holds torsion or an odd encoding, and its verdict may not be that of its signatures one by one.",
        ),
        Class::odd(
            "mismatched-public-key",
            "The public key isn't the secret's. Two such signatures of one message share R and give away the secret scalar.",
        ),
    ],
});

/// Signing with a public key is left out: that key would have to vary with the secret, and is public.
static SECRETS: [Secret; 2] = [
    Secret {
        operation: DERIVE,
        field: 0,
        length: 32,
        public_tail: 0,
        fixed: Fixed::USUAL,
        build: &|seed| Case::new(DERIVE).bytes(seed),
        is_presumed: false,
    },
    Secret {
        operation: SIGN,
        field: 0,
        length: 32,
        public_tail: 0,
        fixed: Fixed::USUAL,
        build: &|seed| Case::new(SIGN).bytes(seed).bytes(b"a public message").numbers(&[]),
        is_presumed: false,
    },
];

impl Primitive for Ed25519 {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, route: u16, source: &mut Source) -> Case {
        generate::case(operation, route, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        match case.operation() {
            VERIFY => verifying::read(case),
            VERIFY_BATCH => Box::new(verifying::Batch::of(case)),
            _ => signing::read(case),
        }
    }

    fn examples(&self) -> Vec<Example> {
        // RFC 8032, section 7.1, tests 1 to 3: secret key, public key, message, signature.
        const TESTS: [[&str; 4]; 3] = [
            [
                "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
                "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
                "",
                "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e065224901555fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
            ],
            [
                "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
                "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
                "72",
                "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00",
            ],
            [
                "c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7",
                "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025",
                "af82",
                "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a",
            ],
        ];
        let examples = |test: [&str; 4]| {
            let [secret, public, message, signature] =
                test.map(|text| hex::decode(text).expect("the examples are hex"));
            let example = |case, answer: &[u8]| Example { case, answer: Outcome::ok(answer) };
            [
                example(Case::new(DERIVE).bytes(&secret), &public),
                example(Case::new(SIGN).bytes(&secret).bytes(&message).numbers(&[]), &signature),
                example(verification(&public, &message, &signature), &[]),
                example(Case::new(VERIFY_BATCH).list([&public]).list([&message]).list([&signature]), &[]),
                example(
                    Case::new(SIGN_WITH_PUBLIC_KEY).bytes(&secret).bytes(&public).bytes(&message),
                    &signature,
                ),
            ]
        };
        TESTS.into_iter().flat_map(examples).collect()
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let (seed, message) = (std::array::from_fn(|_| dice.u8(..)), random_bytes(size, dice));
        let case = Case::new(operation);
        match operation {
            DERIVE => return case.bytes(&seed),
            SIGN => return case.bytes(&seed).bytes(&message).numbers(&[]),
            _ => {}
        }
        let key = Key::from_seed(&seed);
        match operation {
            VERIFY => verification(&key.public, &message, &key.sign(&message)),
            VERIFY_BATCH => case.list([key.public; 4]).list([&message; 4]).list([key.sign(&message); 4]),
            _ => case.bytes(&seed).bytes(&key.public).bytes(&message),
        }
    }

    /// Many signers of one message, as when validators vote.
    fn batch(&self, operation: u16, count: usize, size: usize, dice: &mut fastrand::Rng) -> Option<Case> {
        (operation == VERIFY_BATCH).then(|| {
            let message = random_bytes(size, dice);
            let keys: Vec<Key> =
                (0..count).map(|_| Key::from_seed(&std::array::from_fn(|_| dice.u8(..)))).collect();
            let case =
                Case::new(operation).list(keys.iter().map(|key| key.public)).list(vec![&message; count]);
            case.list(keys.iter().map(|key| key.sign(&message)))
        })
    }

    fn secrets(&self) -> &'static [Secret] {
        &SECRETS
    }

    /// A signature can't be cut and stay what it is, so the same class is constructed afresh, small.
    fn simpler(&self, case: &Case) -> Vec<Case> {
        if case.operation() != VERIFY {
            return Vec::new();
        }
        let class = self.read(case).class();
        let specimens = construct::specimens().iter().filter(|(of, _)| *of == class);
        let routed = specimens.map(|(_, specimen)| specimen.with_field(3, case.field(3)).via(case.route()));
        routed.take_while(|specimen| specimen != case).collect()
    }

    fn mend(&self, case: &Case, class: &str) -> Option<Case> {
        let is_whole = |case: &Case| case.field(0).len() == 32 && case.field(2).len() == 64;
        (case.operation() == VERIFY && class == "valid" && is_whole(case)).then(|| {
            let key = Key::from_seed(&[1; 32]);
            case.with_field(0, &key.public).with_field(2, &key.sign(case.field(1)))
        })
    }
}

fn verification(public_key: &[u8], message: &[u8], signature: &[u8]) -> Case {
    Case::new(VERIFY).bytes(public_key).bytes(message).bytes(signature).numbers(&[])
}
