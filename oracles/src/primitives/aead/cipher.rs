//! What tells the ciphers apart, and what the model of each offers.

use crate::source::Source;

pub struct Cipher {
    pub name: &'static str,
    pub about: &'static str,
    pub key_lengths: &'static [usize],
    pub nonce_length: usize,
    /// Other lengths of nonce, and shorter tags, are defined.
    pub is_flexible: bool,
    /// It has the route `slice`, and its generator steers. Either would change what the stored inputs of the first
    /// two ciphers mean.
    pub is_extended: bool,
    pub keys: Derive,
}

/// `None` if the key or the nonce is of a length that isn't defined.
type Derive = fn(key: &[u8], nonce: &[u8]) -> Option<Box<dyn Keys>>;

/// A cipher under one key and nonce.
pub trait Keys {
    fn seal(&self, aad: &[u8], plaintext: &[u8]) -> Sealed;

    /// Decrypts whether or not the tag is right.
    fn open(&self, aad: &[u8], ciphertext: &[u8], tag: &[u8]) -> Opened;

    /// Changes a plaintext into one that reaches a state which chance would not.
    fn steer(&self, _aad: &[u8], _plaintext: &mut Vec<u8>, _source: &mut Source) {}
}

pub struct Sealed {
    pub ciphertext: Vec<u8>,
    /// All 16 bytes.
    pub tag: Vec<u8>,
}

pub struct Opened {
    pub plaintext: Vec<u8>,
    pub right_tag: Vec<u8>,
}

pub fn masked(text: &[u8], keystream: &[u8]) -> Vec<u8> {
    text.iter().zip(keystream).map(|(byte, mask)| byte ^ mask).collect()
}
