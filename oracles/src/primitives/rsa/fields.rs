//! A case's fields by name, since each operation has another few of them.

use num_bigint::BigUint;

use super::hashes::{HASHES, Hash};
use super::key::PublicKey;
use super::spec::SPEC;
use crate::case::Case;

/// A field that the operation lacks is empty, or zero.
#[derive(Clone, Default)]
pub struct Fields {
    pub secret_key: Vec<u8>,
    pub modulus: Vec<u8>,
    pub exponent: Vec<u8>,
    pub message: Vec<u8>,
    pub signature: Vec<u8>,
    pub ciphertext: Vec<u8>,
    pub parameters: Parameters,
}

/// What a padding depends on, beside the size of the key.
#[derive(Clone, Default)]
pub struct Parameters {
    /// A position in [`HASHES`].
    pub hash: usize,
    /// Zero for the same function, or else one more than a position.
    pub mask_hash: usize,
    pub salt_length: usize,
    pub label: Vec<u8>,
}

enum Slot<'a> {
    Bytes(&'a mut Vec<u8>),
    Number(&'a mut usize),
}

impl Fields {
    pub fn of(case: &Case) -> Self {
        let mut fields = Fields::default();
        for (at, field) in SPEC.operation_of(case).fields.iter().enumerate() {
            match fields.slot(&field.name) {
                Slot::Bytes(bytes) => *bytes = case.field(at).to_vec(),
                Slot::Number(number) => *number = case.number_at(at),
            }
        }
        fields
    }

    pub fn case(mut self, operation: u16) -> Case {
        let mut case = Case::new(operation);
        for field in &SPEC.operations[usize::from(operation)].fields {
            case = match self.slot(&field.name) {
                Slot::Bytes(bytes) => case.bytes(bytes),
                Slot::Number(number) => case.number(*number),
            };
        }
        case
    }

    pub fn with_public_key(self, key: &PublicKey) -> Self {
        Fields { modulus: key.n.to_bytes_be(), exponent: key.e.to_bytes_be(), ..self }
    }

    pub fn public_key(&self) -> PublicKey {
        PublicKey { n: BigUint::from_bytes_be(&self.modulus), e: BigUint::from_bytes_be(&self.exponent) }
    }

    fn slot(&mut self, name: &str) -> Slot<'_> {
        match name {
            "secret_key" => Slot::Bytes(&mut self.secret_key),
            "modulus" => Slot::Bytes(&mut self.modulus),
            "exponent" => Slot::Bytes(&mut self.exponent),
            "message" => Slot::Bytes(&mut self.message),
            "signature" => Slot::Bytes(&mut self.signature),
            "ciphertext" => Slot::Bytes(&mut self.ciphertext),
            "label" => Slot::Bytes(&mut self.parameters.label),
            "hash" => Slot::Number(&mut self.parameters.hash),
            "mask_hash" => Slot::Number(&mut self.parameters.mask_hash),
            "salt_length" => Slot::Number(&mut self.parameters.salt_length),
            _ => unreachable!("the spec has no field {name}"),
        }
    }
}

impl Parameters {
    pub fn hash(&self) -> &'static Hash {
        &HASHES[self.hash]
    }

    pub fn mask_hash(&self) -> &'static Hash {
        &HASHES[self.mask_hash.checked_sub(1).unwrap_or(self.hash)]
    }
}
