//! The schemes of RFC 8017's sections 7 and 8, and which keys a library must take.

use num_bigint::BigUint;

use super::encryption_padding::{Padding, synthetic_message};
use super::fields::Fields;
use super::hashes::SHA1;
use super::key::{PublicKey, SecretKey};
use super::signature_padding::{Pss, check_pkcs1, encode_pkcs1};
use super::spec::*;
use super::throwaway::STORED;

/// Neither OpenSSL nor AWS-LC goes further, and the arithmetic for more would stall a search.
const MOST_BITS: usize = 16384;
const USUAL_BITS: [usize; 3] = [2048, 3072, 4096];
const USUAL_EXPONENT: u32 = 65537;

/// One case, under one rule.
pub struct Model<'a> {
    pub operation: u16,
    pub fields: &'a Fields,
    pub rule: usize,
}

pub struct Ruling {
    pub class: &'static str,
    pub answer: Answer,
    /// The key or the hash function is one that a library may refuse.
    pub is_optional: bool,
}

#[derive(PartialEq)]
pub enum Answer {
    Value(Vec<u8>),
    Rejection,
    /// Either a rejection, or the message that implicit rejection gives.
    RejectionOr(Vec<u8>),
    /// A signature or a ciphertext that differs each time. [`Model::could_make`] checks one.
    Randomised,
    /// The standard doesn't say.
    Any,
}

impl Model<'_> {
    pub fn ruling(&self) -> Ruling {
        match self.operation {
            VERIFY_PKCS1 | VERIFY_PSS | ENCRYPT_PKCS1 | ENCRYPT_OAEP => self.with_public_key(),
            _ => self.with_secret_key(),
        }
    }

    /// Whether this is a right answer to a case whose answer is [`Answer::Randomised`].
    pub fn could_make(&self, value: &[u8]) -> bool {
        if self.operation == SIGN_PSS {
            let key = SecretKey::from_pkcs8(&self.fields.secret_key);
            return key.is_some_and(|key| Model { rule: 0, ..*self }.verify(&key.public, value).is_ok());
        }
        let public = self.fields.public_key();
        let Ok(number) = (Model { rule: 0, ..*self }).integer(&public, value) else { return false };
        // Under a key that isn't ours, no more can be known.
        STORED.secret_of(&public).is_none_or(|key| {
            let padding = Padding::of(self.operation, &self.fields.parameters);
            padding.decode(&public.bytes_of(&key.invert(&number))).as_ref() == Ok(&self.fields.message)
        })
    }

    fn with_public_key(&self) -> Ruling {
        let key = self.fields.public_key();
        if key.bits() > MOST_BITS {
            return Ruling::new("unusual-key-size", Answer::Any);
        }
        let is_exponent_valid = key.e.bit(0) && key.e.bits() > 1;
        if !key.n.bit(0) || key.e >= key.n || !(is_exponent_valid || self.rule == SHORT_VALUES_ANY_EXPONENT) {
            return Ruling::new("invalid-public-key", Answer::Rejection);
        }
        let Fields { modulus, exponent, message, signature, parameters, .. } = self.fields;
        let ruling = match self.operation {
            VERIFY_PKCS1 | VERIFY_PSS => match self.verify(&key, signature) {
                Ok(()) => Ruling::valid(Answer::Value(Vec::new()), &[signature]),
                Err(class) => Ruling::new(class, Answer::Rejection),
            },
            _ => match Padding::of(self.operation, parameters).capacity(key.size()) {
                Some(capacity) if message.len() <= capacity => Ruling::new("valid", Answer::Randomised),
                _ => Ruling::new("too-long", Answer::Rejection),
            },
        };
        self.allowing_for(&key, modulus.starts_with(&[0]) || exponent.starts_with(&[0]), ruling)
    }

    fn with_secret_key(&self) -> Ruling {
        let Some(key) = SecretKey::from_pkcs8(&self.fields.secret_key) else {
            return Ruling::new("malformed-secret-key", Answer::Any);
        };
        if key.public.bits() > MOST_BITS {
            return Ruling::new("unusual-key-size", Answer::Any);
        }
        if !key.is_consistent() {
            return Ruling::new("inconsistent-secret-key", Answer::Any);
        }
        let (public, Fields { message, parameters, .. }) = (&key.public, self.fields);
        let ruling = match self.operation {
            SIGN_PKCS1 => match encode_pkcs1(public.size(), parameters.hash(), message) {
                Ok(block) => {
                    let signature = public.bytes_of(&key.invert(&BigUint::from_bytes_be(&block)));
                    Ruling::valid(Answer::Value(signature.clone()), &[&signature])
                }
                Err(class) => Ruling::new(class, Answer::Rejection),
            },
            SIGN_PSS if (Pss { key: public, parameters }).has_room() => {
                Ruling::new("valid", Answer::Randomised)
            }
            SIGN_PSS => Ruling::new("too-long", Answer::Rejection),
            LOAD_SECRET_KEY => Ruling::new("valid", Answer::Value(Vec::new())),
            _ => self.decrypt(&key),
        };
        let is_balanced = key.factors.iter().all(|factor| 2 * factor.prime.bits() == public.n.bits());
        self.allowing_for(public, !is_balanced, ruling)
    }

    fn verify(&self, key: &PublicKey, signature: &[u8]) -> Result<(), &'static str> {
        let Fields { message, parameters, .. } = self.fields;
        let mut block = key.bytes_of(&key.apply(&self.integer(key, signature)?));
        if self.operation == VERIFY_PKCS1 {
            return check_pkcs1(&block, parameters.hash(), message);
        }
        let pss = Pss { key, parameters };
        if self.rule == LOOSE_INTEGERS {
            block[..key.size() - pss.length()].fill(0);
        }
        pss.check(&block, message)
    }

    fn decrypt(&self, key: &SecretKey) -> Ruling {
        let (public, ciphertext) = (&key.public, &self.fields.ciphertext);
        let number = match self.integer(public, ciphertext) {
            Ok(number) => number,
            Err(class) => return Ruling::new(class, Answer::Rejection),
        };
        let padding = Padding::of(self.operation, &self.fields.parameters);
        let mut block = public.bytes_of(&key.invert(&number));
        if (self.rule, self.operation) == (UNCHECKED_FIRST_BYTE, DECRYPT_OAEP) {
            block[0] = 0;
        }
        let class = match padding.decode(&block) {
            Ok(message) => return Ruling::valid(Answer::Value(message.clone()), &[ciphertext, &message]),
            Err(class) => class,
        };
        let may_hide = self.operation == DECRYPT_PKCS1 && self.rule != EXPLICIT_REJECTION;
        let Some(capacity) = padding.capacity(public.size()).filter(|_| may_hide) else {
            return Ruling::new(class, Answer::Rejection);
        };
        let synthetic = synthetic_message(key, &public.bytes_of(&number), capacity);
        let is_required = self.rule == IMPLICIT_REJECTION;
        Ruling::new(
            class,
            if is_required { Answer::Value(synthetic) } else { Answer::RejectionOr(synthetic) },
        )
    }

    /// A signature or a ciphertext is as long as the modulus, and less than it.
    fn integer(&self, key: &PublicKey, bytes: &[u8]) -> Result<BigUint, &'static str> {
        let is_length_right = match (self.rule, self.operation) {
            (SHORT_VALUES_ANY_EXPONENT, VERIFY_PSS | DECRYPT_PKCS1 | DECRYPT_OAEP) => {
                bytes.len() <= key.size()
            }
            (LOOSE_INTEGERS, DECRYPT_PKCS1) => true,
            _ => bytes.len() == key.size(),
        };
        if !is_length_right {
            return Err("wrong-length");
        }
        let number = BigUint::from_bytes_be(bytes);
        let is_reduced_anyway = (self.rule, self.operation) == (LOOSE_INTEGERS, VERIFY_PSS);
        if number < key.n || is_reduced_anyway { Ok(number) } else { Err("out-of-range") }
    }

    /// Every library has limits of its own on keys, and some systems turn off signatures with SHA-1. A library
    /// may refuse those, and must be right if it doesn't.
    fn allowing_for(&self, key: &PublicKey, has_unusual_form: bool, ruling: Ruling) -> Ruling {
        let oddity = match () {
            () if !USUAL_BITS.contains(&key.bits()) => Some("unusual-key-size"),
            () if key.e < USUAL_EXPONENT.into() => Some("small-exponent"),
            () if key.e > USUAL_EXPONENT.into() => Some("large-exponent"),
            () => has_unusual_form.then_some("unusual-key"),
        };
        let is_signature = matches!(self.operation, VERIFY_PKCS1 | VERIFY_PSS | SIGN_PKCS1 | SIGN_PSS);
        Ruling {
            class: oddity.filter(|_| ruling.class == "valid").unwrap_or(ruling.class),
            is_optional: oddity.is_some() || (is_signature && self.fields.parameters.hash == SHA1),
            ..ruling
        }
    }
}

impl Ruling {
    fn new(class: &'static str, answer: Answer) -> Self {
        Ruling { class, answer, is_optional: false }
    }

    /// `values` are those of the case that pass through an integer.
    fn valid(answer: Answer, values: &[&[u8]]) -> Self {
        let has_zeros = values.iter().any(|value| value.starts_with(&[0]));
        Ruling::new(if has_zeros { "leading-zeros" } else { "valid" }, answer)
    }
}
