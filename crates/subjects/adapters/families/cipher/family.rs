//! What the adapters of stream ciphers share. Each function is first given the means to make a cipher.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use crate::api::{Answer, Chunks, Refusal};

pub type Done = Result<(), Refusal>;
pub type Made = Result<Box<dyn Keystream>, Refusal>;

/// `variant` is the option of `rounds` or of `counter`.
pub type New = fn(key: &[u8], nonce: &[u8], variant: usize) -> Made;

pub trait Keystream {
    fn seek(&mut self, position: u64) -> Done;
    fn apply(&mut self, data: &mut [u8]) -> Done;
    fn position(&self) -> Result<u64, Refusal>;

    fn apply_apart(&mut self, _input: &[u8], _output: &mut [u8]) -> Done {
        Err(Refusal::Unsupported)
    }
}

/// The number in the field `position` or `earlier`.
pub fn offset(digits: &[u8]) -> Result<u64, Refusal> {
    if digits.len() > 8 {
        return Err(Refusal::Unsupported);
    }
    Ok(digits.iter().fold(0, |number, &digit| number << 8 | u64::from(digit)))
}

/// Most callers start at zero, and never seek.
fn placed(mut cipher: Box<dyn Keystream>, position: u64) -> Made {
    if position > 0 {
        cipher.seek(position)?;
    }
    Ok(cipher)
}

pub fn apply(new: New, key: &[u8], nonce: &[u8], position: &[u8], data: &[u8], variant: usize) -> Answer {
    let mut buffer = data.to_vec();
    placed(new(key, nonce, variant)?, offset(position)?)?.apply(&mut buffer)?;
    Ok(buffer)
}

pub fn apply_apart(
    new: New,
    key: &[u8],
    nonce: &[u8],
    position: &[u8],
    data: &[u8],
    variant: usize,
) -> Answer {
    let mut output = vec![0xaa; data.len()];
    placed(new(key, nonce, variant)?, offset(position)?)?.apply_apart(data, &mut output)?;
    Ok(output)
}

pub fn stream(
    new: New,
    key: &[u8],
    nonce: &[u8],
    position: &[u8],
    data: &[u8],
    variant: usize,
    chunks: Chunks,
) -> Answer {
    let mut cipher = placed(new(key, nonce, variant)?, offset(position)?)?;
    in_pieces(data, chunks, |piece| cipher.apply(piece))
}

pub fn resume(
    new: New,
    key: &[u8],
    nonce: &[u8],
    position: &[u8],
    data: &[u8],
    variant: usize,
    chunks: Chunks,
) -> Answer {
    let mut cipher = placed(new(key, nonce, variant)?, offset(position)?)?;
    in_pieces(data, chunks, |piece| {
        cipher.apply(piece)?;
        cipher = placed(new(key, nonce, variant)?, cipher.position()?)?;
        Ok(())
    })
}

pub fn reseek(
    new: New,
    key: &[u8],
    nonce: &[u8],
    position: &[u8],
    data: &[u8],
    variant: usize,
    earlier: &[u8],
) -> Answer {
    let (mut cipher, mut buffer) = (new(key, nonce, variant)?, data.to_vec());
    // A refusal here must leave the cipher fit for the next seek.
    let _ = cipher.seek(offset(earlier)?).and_then(|()| cipher.apply(&mut [0]));
    cipher.seek(offset(position)?)?;
    cipher.apply(&mut buffer)?;
    Ok(buffer)
}

/// Empty data is one empty piece, so that the library sees what it does on the plain route.
fn in_pieces(data: &[u8], chunks: Chunks, mut apply: impl FnMut(&mut [u8]) -> Done) -> Answer {
    let (mut buffer, mut start) = (data.to_vec(), 0);
    for piece in chunks.split(data).chain(data.is_empty().then_some(data)) {
        apply(&mut buffer[start..][..piece.len()])?;
        start += piece.len();
    }
    Ok(buffer)
}

/// For a library with no seek: the counter block of AES-CTR at a position, and how many bytes to pass over.
pub fn counter_block_at(nonce: &[u8], position: &[u8]) -> Result<([u8; 16], usize), Refusal> {
    let (initial, position) = (u128::from_be_bytes(crate::api::sized(nonce)?), offset(position)?);
    Ok((initial.wrapping_add((position / 16).into()).to_be_bytes(), (position % 16) as usize))
}
