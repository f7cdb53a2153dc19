//! RustCrypto's AEAD traits, from aead 0.4 on. Each function is first given the means to make a cipher.

// `AeadInPlace` is the one name that all of them have, and in 0.6 it passes calls on to its successor.
#![allow(deprecated)]

use aead::{Aead, AeadInPlace, Nonce, Payload, Tag};

use super::{TagLength, left_in};
use crate::api::{Answer, Refusal};

/// The lengths of a nonce and of a tag are parts of a cipher's type.
pub type New = fn(key: &[u8], nonce: &[u8], TagLength) -> Result<Box<dyn Cipher>, Refusal>;

pub enum Call<'a> {
    Encrypt,
    EncryptInPlace,
    EncryptDetached,
    Decrypt,
    DecryptInPlace,
    DecryptDetached(&'a [u8]),
}

pub trait Cipher {
    fn call(&self, call: Call, nonce: &[u8], aad: &[u8], buffer: Vec<u8>) -> Answer;
}

impl<A: Aead + AeadInPlace> Cipher for A {
    fn call(&self, call: Call, nonce: &[u8], aad: &[u8], mut buffer: Vec<u8>) -> Answer {
        let nonce: &Nonce<A> = &typed(nonce)?;
        let result = match call {
            Call::Encrypt => return Ok(self.encrypt(nonce, Payload { msg: &buffer, aad })?),
            Call::Decrypt => return Ok(self.decrypt(nonce, Payload { msg: &buffer, aad })?),
            Call::EncryptInPlace => self.encrypt_in_place(nonce, aad, &mut buffer),
            Call::DecryptInPlace => self.decrypt_in_place(nonce, aad, &mut buffer),
            Call::EncryptDetached => {
                self.encrypt_in_place_detached(nonce, aad, &mut buffer).map(|tag| buffer.extend(tag))
            }
            Call::DecryptDetached(tag) => {
                self.decrypt_in_place_detached(nonce, aad, &mut buffer, &typed::<Tag<A>>(tag)?)
            }
        };
        left_in(buffer, result)
    }
}

/// Older arrays panic where newer ones refuse a slice of another length.
fn typed<T: Default + AsMut<[u8]>>(bytes: &[u8]) -> Result<T, Refusal> {
    let mut array = T::default();
    if array.as_mut().len() != bytes.len() {
        return Err(Refusal::Unsupported);
    }
    array.as_mut().copy_from_slice(bytes);
    Ok(array)
}

pub fn encrypt(new: New, key: &[u8], nonce: &[u8], aad: &[u8], text: &[u8], length: TagLength) -> Answer {
    new(key, nonce, length)?.call(Call::Encrypt, nonce, aad, text.to_vec())
}

pub fn encrypt_in_place(
    new: New,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    length: TagLength,
) -> Answer {
    new(key, nonce, length)?.call(Call::EncryptInPlace, nonce, aad, text.to_vec())
}

pub fn encrypt_detached(
    new: New,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    length: TagLength,
) -> Answer {
    new(key, nonce, length)?.call(Call::EncryptDetached, nonce, aad, text.to_vec())
}

pub fn decrypt(
    new: New,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    length: TagLength,
    tag: &[u8],
) -> Answer {
    new(key, nonce, length)?.call(Call::Decrypt, nonce, aad, [text, tag].concat())
}

pub fn decrypt_in_place(
    new: New,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    length: TagLength,
    tag: &[u8],
) -> Answer {
    new(key, nonce, length)?.call(Call::DecryptInPlace, nonce, aad, [text, tag].concat())
}

pub fn decrypt_detached(
    new: New,
    key: &[u8],
    nonce: &[u8],
    aad: &[u8],
    text: &[u8],
    length: TagLength,
    tag: &[u8],
) -> Answer {
    new(key, nonce, length)?.call(Call::DecryptDetached(tag), nonce, aad, text.to_vec())
}
