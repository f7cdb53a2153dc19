//! What every Groth16 adapter needs: values that are kept between calls, and the byte order of inputs.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use core::any::Any;
use core::cell::RefCell;
use std::rc::Rc;

use crate::api::{Answer, Refusal};

type Kept = Option<(Vec<u8>, Rc<dyn Any>)>;

/// The prepared form of a key. The last one is kept, as a verifier would keep its own.
pub fn prepared<T: 'static>(key: &[u8], prepare: fn(&[u8]) -> Result<T, Refusal>) -> Result<Rc<T>, Refusal> {
    thread_local!(static LAST: RefCell<Kept> = const { RefCell::new(None) });
    let last = LAST.with_borrow(|last| last.as_ref().filter(|last| last.0 == key)?.1.clone().downcast().ok());
    if let Some(last) = last {
        return Ok(last);
    }
    let fresh = Rc::new(prepare(key)?);
    LAST.set(Some((key.to_vec(), fresh.clone())));
    Ok(fresh)
}

pub fn little_endian(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().rev().copied().collect()
}

/// Reads a value from a stream. What follows it is never put to the library.
pub fn whole<T>(mut bytes: &[u8], read: impl FnOnce(&mut &[u8]) -> Result<T, Refusal>) -> Result<T, Refusal> {
    let value = read(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(Refusal::Unsupported) }
}

pub fn verdict(is_valid: bool) -> Answer {
    Ok(is_valid.then(Vec::new).ok_or("the equation doesn't hold")?)
}
