//! Reads the parts of a program or a transcript, in order. `None` means that it is cut short.

use std::cell::Cell;

pub struct Reader<'a>(Cell<&'a [u8]>);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Reader(Cell::new(bytes))
    }

    pub fn is_empty(&self) -> bool {
        self.0.get().is_empty()
    }

    pub fn take(&self, length: usize) -> Option<&'a [u8]> {
        let (part, rest) = self.0.get().split_at_checked(length)?;
        self.0.set(rest);
        Some(part)
    }

    pub fn byte(&self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    pub fn u16(&self) -> Option<u16> {
        Some(u16::from_le_bytes(self.take(2)?.try_into().ok()?))
    }

    pub fn u32(&self) -> Option<u32> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?))
    }

    pub fn number(&self) -> Option<u128> {
        let digits = self.take(self.byte()?.into())?;
        Some(digits.iter().rev().fold(0, |number, &digit| number << 8 | u128::from(digit)))
    }

    pub fn bytes(&self) -> Option<&'a [u8]> {
        self.take(self.u32()? as usize)
    }
}

pub fn write_number(to: &mut Vec<u8>, number: u128) {
    let length = (u128::BITS - number.leading_zeros()).div_ceil(8) as usize;
    to.push(length as u8);
    to.extend_from_slice(&number.to_le_bytes()[..length]);
}

pub fn write_bytes(to: &mut Vec<u8>, bytes: &[u8]) {
    to.extend_from_slice(&(bytes.len() as u32).to_le_bytes());
    to.extend_from_slice(bytes);
}
