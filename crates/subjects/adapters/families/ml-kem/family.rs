//! What ML-KEM adapters share.

// An adapter whose library has only expanded keys uses none of this file.
#![allow(dead_code)]

use crate::api::Field;

/// How a secret key is given.
#[derive(Clone, Copy)]
pub enum KeyForm {
    Expanded,
    Seed,
}

impl Field<'_> for KeyForm {
    fn read(bytes: &[u8]) -> Self {
        [KeyForm::Expanded, KeyForm::Seed][usize::read(bytes)]
    }
}
