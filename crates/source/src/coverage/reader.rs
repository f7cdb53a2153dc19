//! A cursor over untrusted little-endian bytes, on which every read is checked.

use crate::error::Error;

pub struct Reader<'a> {
    rest: &'a [u8],
    total: usize,
    /// Names the bytes in errors.
    what: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], what: &'static str) -> Self {
        Reader { rest: bytes, total: bytes.len(), what }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn malformed(&self) -> Error {
        Error::Malformed(self.what)
    }

    pub fn take(&mut self, length: u64) -> Result<&'a [u8], Error> {
        let split = usize::try_from(length).ok().and_then(|at| self.rest.split_at_checked(at));
        let (taken, rest) = split.ok_or(self.malformed())?;
        self.rest = rest;
        Ok(taken)
    }

    /// An unsigned integer of at most eight bytes.
    pub fn int(&mut self, width: u64) -> Result<u64, Error> {
        let bytes = self.take(width)?.iter().rev();
        Ok(bytes.fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    pub fn leb128(&mut self) -> Result<u64, Error> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.int(1)?;
            value |= (byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.malformed())
    }

    /// Moves to the next multiple of eight. The last record of a section has no padding.
    pub fn align(&mut self) {
        let padding = (self.total - self.rest.len()).wrapping_neg() % 8;
        self.rest = self.rest.get(padding..).unwrap_or_default();
    }
}
