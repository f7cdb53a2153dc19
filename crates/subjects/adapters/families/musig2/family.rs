//! The fields that adapters for MuSig2 receive.

use crate::api::{Field, Refusal, sized};

pub struct Tweak {
    pub value: [u8; 32],
    pub is_x_only: bool,
}

pub fn tweaks(records: &[u8]) -> Result<Vec<Tweak>, Refusal> {
    let tweak = |record: &[u8]| Ok(Tweak { value: sized(&record[1..])?, is_x_only: record[0] & 1 == 1 });
    records.chunks(33).map(tweak).collect()
}

pub struct HasMessage(pub bool);

impl Field<'_> for HasMessage {
    fn read(bytes: &[u8]) -> Self {
        HasMessage(usize::read(bytes) == 0)
    }
}

/// An empty field is an absent one.
pub fn given(field: &[u8]) -> Option<&[u8]> {
    Some(field).filter(|field| !field.is_empty())
}

pub fn each<T>(items: &[&[u8]], read: fn(&[u8]) -> Result<T, Refusal>) -> Result<Vec<T>, Refusal> {
    items.iter().map(|item| read(item)).collect()
}
