//! What AEAD adapters share.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use core::fmt::Debug;

use crate::api::{Answer, Field, Refusal};

/// The length that both sides have agreed on, in bytes.
#[derive(Clone, Copy)]
pub struct TagLength(pub usize);

impl Field<'_> for TagLength {
    fn read(bytes: &[u8]) -> Self {
        TagLength(16 - 4 * usize::read(bytes))
    }
}

/// The buffer of a call that worked in place: as its answer, or as what it left with its refusal.
pub fn left_in(buffer: Vec<u8>, result: Result<(), impl Debug + 'static>) -> Answer {
    match result {
        Ok(()) => Ok(buffer),
        Err(error) => Err(Refusal::Rejected { error: Box::new(error), residue: buffer }),
    }
}
