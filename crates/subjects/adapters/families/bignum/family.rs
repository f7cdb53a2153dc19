//! The choices that adapters for `bigint` and `uint` receive, and the forms of their answers.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use crate::api::{Field, Refusal};

/// In bits.
#[derive(Clone, Copy)]
pub struct Width(pub usize);

impl Field<'_> for Width {
    fn read(bytes: &[u8]) -> Self {
        Width([256, 64, 128, 160, 192, 521, 1024, 1280][usize::read(bytes)])
    }
}

#[derive(Clone, Copy)]
pub struct Radix(pub u32);

impl Field<'_> for Radix {
    fn read(bytes: &[u8]) -> Self {
        Radix([10, 16, 2, 8, 3, 7, 32, 36][usize::read(bytes)])
    }
}

/// What is to become of a result that doesn't fit, or of the bits that a right shift loses.
#[derive(Clone, Copy, PartialEq)]
pub enum Overflow {
    Wrap,
    Refuse,
    Saturate,
}

impl Field<'_> for Overflow {
    fn read(bytes: &[u8]) -> Self {
        [Overflow::Wrap, Overflow::Refuse, Overflow::Saturate][usize::read(bytes)]
    }
}

#[derive(Clone, Copy)]
pub enum Format {
    F64,
    F32,
}

impl Field<'_> for Format {
    fn read(bytes: &[u8]) -> Self {
        [Format::F64, Format::F32][usize::read(bytes)]
    }
}

/// The model's limits on a field, past which an honest call could be slow enough to pass for a hang.
pub const LONGEST: usize = 16 << 10;
pub const LONGEST_MODULAR: usize = 320;

pub fn within(longest: usize, bytes: &[u8]) -> Result<&[u8], Refusal> {
    if bytes.len() <= longest { Ok(bytes) } else { Err(Refusal::Unsupported) }
}

/// The number as a machine integer, for an API that takes nothing larger.
pub fn word<T: TryFrom<u64>>(bytes: &[u8]) -> Result<T, Refusal> {
    let number = within(8, bytes)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte));
    T::try_from(number).map_err(|_| Refusal::Unsupported)
}

/// The same number in `length` bytes, or in more if it needs them. It looks at no byte within that length,
/// so a residue stays secret.
pub fn padded(bytes: &[u8], length: usize) -> Vec<u8> {
    let excess = &bytes[..bytes.len().saturating_sub(length)];
    let kept = &bytes[excess.iter().take_while(|&&byte| byte == 0).count()..];
    let mut padded = vec![0; length.saturating_sub(kept.len())];
    padded.extend_from_slice(kept);
    padded
}

pub fn trimmed(bytes: &[u8]) -> Vec<u8> {
    padded(bytes, 0)
}
