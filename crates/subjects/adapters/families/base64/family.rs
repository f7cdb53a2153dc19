//! The choices that base64 adapters receive.

// An adapter may ignore either choice.
#![allow(dead_code)]

use crate::api::Field;

#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Standard,
    Url,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    Yes,
    No,
}

impl Field<'_> for Alphabet {
    fn read(bytes: &[u8]) -> Self {
        [Alphabet::Standard, Alphabet::Url][usize::read(bytes)]
    }
}

impl Field<'_> for Padding {
    fn read(bytes: &[u8]) -> Self {
        [Padding::Yes, Padding::No][usize::read(bytes)]
    }
}
