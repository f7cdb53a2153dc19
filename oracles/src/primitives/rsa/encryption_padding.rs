//! The two encodings of RFC 8017's section 7. A block is as long as the modulus, and an error is a class.

use super::fields::Parameters;
use super::key::SecretKey;
use super::signature_padding::LEAST_PADDING;
use super::spec::{DECRYPT_OAEP, ENCRYPT_OAEP};
use crate::primitives::hash::Algorithm;

#[derive(Clone, Copy)]
pub enum Padding<'a> {
    /// `00 02`, bytes that aren't zero, `00`, and the message.
    Pkcs1,
    /// `00`, a seed and the data, each masked by the other. The data is the label's hash, zeros, `01`, and
    /// the message.
    Oaep(&'a Parameters),
}

impl<'a> Padding<'a> {
    pub fn of(operation: u16, parameters: &'a Parameters) -> Self {
        if matches!(operation, DECRYPT_OAEP | ENCRYPT_OAEP) {
            Padding::Oaep(parameters)
        } else {
            Padding::Pkcs1
        }
    }

    /// The length of the longest message, or `None` if not even an empty one fits.
    pub fn capacity(self, size: usize) -> Option<usize> {
        size.checked_sub(match self {
            Padding::Pkcs1 => LEAST_PADDING + 3,
            Padding::Oaep(parameters) => 2 * parameters.hash().size() + 2,
        })
    }

    pub fn decode(self, block: &[u8]) -> Result<Vec<u8>, &'static str> {
        self.capacity(block.len()).ok_or("too-long")?;
        if block[0] != 0 {
            return Err("wrong-first-byte");
        }
        match self {
            Padding::Pkcs1 => decode_pkcs1(&block[1..]),
            Padding::Oaep(parameters) => decode_oaep(&block[1..], parameters),
        }
    }
}

/// Section 7.2.2, step 3.
fn decode_pkcs1(block: &[u8]) -> Result<Vec<u8>, &'static str> {
    let rest = block.strip_prefix(&[2]).ok_or("wrong-block-type")?;
    let padding = rest.iter().position(|&byte| byte == 0).ok_or("no-separator")?;
    if padding < LEAST_PADDING { Err("short-padding") } else { Ok(rest[padding + 1..].to_vec()) }
}

/// Section 7.1.2, step 3.
fn decode_oaep(block: &[u8], parameters: &Parameters) -> Result<Vec<u8>, &'static str> {
    let (masked_seed, masked_data) = block.split_at(parameters.hash().size());
    let seed = parameters.mask_hash().mask(masked_data, masked_seed);
    let data = parameters.mask_hash().mask(&seed, masked_data);
    let label_hash = parameters.hash().digest(&[&parameters.label]);
    let rest = data.strip_prefix(label_hash.as_slice()).ok_or("wrong-label")?;
    let zeros = rest.iter().position(|&byte| byte != 0).ok_or("no-separator")?;
    if rest[zeros] == 1 { Ok(rest[zeros + 1..].to_vec()) } else { Err("bad-padding") }
}

/// What implicit rejection gives for a v1.5 ciphertext with bad padding, as in draft-irtf-cfrg-rsa-guidance.
/// `capacity` is the length of the longest real message.
pub fn synthetic_message(key: &SecretKey, ciphertext: &[u8], capacity: usize) -> Vec<u8> {
    const CANDIDATES: usize = 128;
    let sha256 = Algorithm::named("sha256");
    let derivation_key = sha256.hmac(&sha256.digest(&[&key.public.bytes_of(&key.d)]), &[ciphertext]);
    let expand = |label: &[u8], length: usize| -> Vec<u8> {
        let bits = (8 * length as u16).to_be_bytes();
        let block = |counter: u16| sha256.hmac(&derivation_key, &[&counter.to_be_bytes(), label, &bits]);
        (0..).flat_map(block).take(length).collect()
    };
    // The length is the last candidate that fits, once each is cut to as many bits as the capacity has.
    let mask = (capacity + 1).next_power_of_two() - 1;
    let candidates = expand(b"length", 2 * CANDIDATES);
    let mut lengths =
        candidates.chunks(2).map(|pair| usize::from(u16::from_be_bytes([pair[0], pair[1]])) & mask);
    let length = lengths.rfind(|&length| length <= capacity).unwrap_or(0);
    expand(b"message", key.public.size()).split_off(key.public.size() - length)
}
