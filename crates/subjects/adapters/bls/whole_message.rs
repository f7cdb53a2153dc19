//! Before 0.9, bls12_381 hashes a message that is one slice.

pub fn framed(message: &[u8]) -> &[u8] {
    message
}
