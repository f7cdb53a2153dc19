//! RSA signatures and encryption, as in RFC 8017.

mod ciphertexts;
mod der;
mod encryption_padding;
mod fields;
mod generate;
mod hashes;
mod key;
mod model;
mod plaintexts;
mod signature_padding;
mod signatures;
mod spec;
mod throwaway;

use std::sync::LazyLock;

use num_bigint::BigUint;

use self::ciphertexts::{Kind, ciphertext};
use self::encryption_padding::Padding;
use self::fields::{Fields, Parameters};
use self::key::SecretKey;
use self::model::{Answer, Model, Ruling};
use self::signature_padding::Pss;
use self::spec::*;
use self::throwaway::STORED;
use super::examples;
use crate::case::Case;
use crate::outcome::Outcome;
use crate::primitive::{Example, Primitive, Reading};
use crate::secret::{Secret, random_bytes};
use crate::source::Source;
use crate::spec::Spec;

/// Its secrets are made when they are first asked for, as that takes arithmetic on the stored keys.
pub struct Rsa(LazyLock<[Secret; 4]>);

struct Read {
    operation: u16,
    fields: Fields,
    /// Under the first rule. The others are seldom asked for.
    standard: Ruling,
}

/// The length of a key that RSA might carry, and of a SHA-256 digest.
const SECRET_LENGTH: usize = 32;

impl Rsa {
    pub fn new() -> Self {
        Rsa(LazyLock::new(Self::all_secrets))
    }

    fn all_secrets() -> [Secret; 4] {
        let message_of = |operation: u16| {
            let build = move |message: &[u8]| {
                let fields = Fields { message: message.to_vec(), ..Fields::default() };
                fields.with_public_key(&STORED.usual[0].public).case(operation)
            };
            // Few libraries promise to hide a message while they raise it to a public power.
            Secret { field: 2, is_presumed: true, ..Secret::key(operation, SECRET_LENGTH, build) }
        };
        [
            message_of(ENCRYPT_PKCS1),
            message_of(ENCRYPT_OAEP),
            plaintexts::secret(DECRYPT_PKCS1),
            plaintexts::secret(DECRYPT_OAEP),
        ]
    }
}

impl Primitive for Rsa {
    fn spec(&self) -> &Spec {
        &SPEC
    }

    fn generate(&self, operation: u16, _route: u16, source: &mut Source) -> Case {
        generate::case(operation, source)
    }

    fn read<'a>(&self, case: &'a Case) -> Box<dyn Reading + 'a> {
        let (operation, fields) = (case.operation(), Fields::of(case));
        let standard = Model { operation, fields: &fields, rule: 0 }.ruling();
        Box::new(Read { operation, fields, standard })
    }

    fn examples(&self) -> Vec<Example> {
        examples::of(&SPEC)
    }

    fn honest(&self, operation: u16, size: usize, dice: &mut fastrand::Rng) -> Case {
        let key = &STORED.usual[0];
        let (public, mut message) = (&key.public, random_bytes(size, dice));
        let parameters = Parameters { salt_length: SECRET_LENGTH, ..Parameters::default() };
        let padding = Padding::of(operation, &parameters);
        let sign = |block: Vec<u8>| public.bytes_of(&key.invert(&BigUint::from_bytes_be(&block)));
        let seed = dice.u64(..).to_le_bytes();
        let source = &mut Source::new(&seed);
        let mut fields = Fields { secret_key: key.to_pkcs8(), ..Fields::default() }.with_public_key(public);
        match operation {
            VERIFY_PKCS1 => {
                fields.signature =
                    sign(signatures::pkcs1(public.size(), parameters.hash(), &message, 0, source))
            }
            VERIFY_PSS => {
                fields.signature =
                    sign(signatures::pss(&Pss { key: public, parameters: &parameters }, &message, 0, source))
            }
            DECRYPT_PKCS1 | DECRYPT_OAEP => {
                fields.ciphertext =
                    ciphertext(public, padding, Kind::Valid, &message, dice).expect("the key has room");
            }
            ENCRYPT_PKCS1 | ENCRYPT_OAEP => {
                message.truncate(padding.capacity(public.size()).expect("the key has room"))
            }
            _ => {}
        }
        Fields { message, parameters, ..fields }.case(operation)
    }

    fn secrets(&self) -> &[Secret] {
        &*self.0
    }

    /// What one subject makes at random, all must verify or decrypt.
    fn sequel(&self, case: &Case, answer: &[u8]) -> Option<Case> {
        let next = match case.operation() {
            SIGN_PSS => VERIFY_PSS,
            ENCRYPT_PKCS1 => DECRYPT_PKCS1,
            ENCRYPT_OAEP => DECRYPT_OAEP,
            _ => return None,
        };
        let fields = Fields::of(case);
        let fields = if next == VERIFY_PSS {
            let key = SecretKey::from_pkcs8(&fields.secret_key)?;
            Fields { signature: answer.to_vec(), ..fields }.with_public_key(&key.public)
        } else {
            let key = STORED.secret_of(&fields.public_key())?;
            Fields { secret_key: key.to_pkcs8(), ciphertext: answer.to_vec(), ..fields }
        };
        Some(fields.case(next))
    }
}

impl Read {
    fn under<T>(&self, rule: usize, use_it: impl FnOnce(&Model, &Ruling) -> T) -> T {
        let model = Model { operation: self.operation, fields: &self.fields, rule };
        if rule == 0 { use_it(&model, &self.standard) } else { use_it(&model, &model.ruling()) }
    }
}

impl Reading for Read {
    fn class(&self) -> &'static str {
        self.standard.class
    }

    fn expected(&self, rule: usize) -> Option<Outcome> {
        self.under(rule, |_, ruling| match &ruling.answer {
            Answer::Value(value) => Some(Outcome::ok(value.clone())),
            Answer::Rejection | Answer::RejectionOr(_) => Some(Outcome::rejected()),
            Answer::Randomised | Answer::Any => None,
        })
    }

    fn allows(&self, rule: usize, outcome: &Outcome) -> bool {
        let is_refusal = *outcome == Outcome::rejected();
        self.under(rule, |model, ruling| match &ruling.answer {
            Answer::Any => !outcome.status.is_failure(),
            Answer::Rejection | Answer::RejectionOr(_) if is_refusal => true,
            _ if !outcome.is_ok() => is_refusal && ruling.is_optional,
            Answer::Value(value) | Answer::RejectionOr(value) => outcome.bytes == *value,
            Answer::Randomised => model.could_make(&outcome.bytes),
            Answer::Rejection => false,
        })
    }

    /// A library that takes what it should refuse may then answer at random too, through a salt or by blinding.
    fn is_repeatable(&self) -> bool {
        match self.operation {
            SIGN_PSS | ENCRYPT_PKCS1 | ENCRYPT_OAEP => false,
            LOAD_SECRET_KEY => true,
            _ => self.standard.answer != Answer::Any,
        }
    }
}
