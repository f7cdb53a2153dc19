//! The choice that ECDSA adapters receive.

// An adapter may ignore it.
#![allow(dead_code)]

use crate::api::Field;

#[derive(Clone, Copy)]
pub enum Format {
    /// r and then s, each as wide as the curve.
    Fixed,
    Der,
}

impl Field<'_> for Format {
    fn read(bytes: &[u8]) -> Self {
        [Format::Fixed, Format::Der][usize::read(bytes)]
    }
}
