//! From 0.9, bls12_381 hashes a message that comes in parts.

pub fn framed(message: &[u8]) -> [&[u8]; 1] {
    [message]
}
