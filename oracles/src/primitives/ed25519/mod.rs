//! Ed25519, as in RFC 8032, without context or prehash.

mod construct;
mod generate;
mod signing;
mod spec;
mod verifying;

use self::signing::Key;
use self::spec::{DERIVE, SIGN, SIGN_WITH_PUBLIC_KEY, SPEC, VERIFY, VERIFY_BATCH, verification};
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Fixed, Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

pub struct Ed25519;

/// Signing with a public key is left out: that key would have to vary with the secret, and is public.
static SECRETS: [Secret; 2] = [
    Secret {
        operation: DERIVE,
        field: 0,
        length: 32,
        public_head: 0,
        public_tail: 0,
        fresh: 0,
        fixed: Fixed::USUAL,
        build: &|seed| Case::new(DERIVE).bytes(seed),
        is_presumed: false,
        computed: None,
    },
    Secret {
        operation: SIGN,
        field: 0,
        length: 32,
        public_head: 0,
        public_tail: 0,
        fresh: 0,
        fixed: Fixed::USUAL,
        build: &|seed| Case::new(SIGN).bytes(seed).bytes(b"a public message").numbers(&[]),
        is_presumed: false,
        computed: None,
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
