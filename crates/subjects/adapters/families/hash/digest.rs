//! RustCrypto's traits for hashes, from digest 0.9 on. Each function is first given a constructor.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use core::fmt::Debug;

use digest::{Digest, DynDigest, ExtendableOutput, Reset, Update, XofReader};
use hmac::Mac;

use crate::api::{Answer, Chunks};

pub fn hash<D: Digest>(_new: fn() -> D, message: &[u8]) -> Answer {
    Ok(D::digest(message).to_vec())
}

pub fn hash_stream<D: Digest>(new: fn() -> D, message: &[u8], chunks: Chunks) -> Answer {
    Ok(chunks.feed(new(), message, |state, piece| state.update(piece)).finalize().to_vec())
}

pub fn hash_clone<D: Digest + Clone>(new: fn() -> D, message: &[u8], chunks: Chunks) -> Answer {
    Ok(chunks.feed_clones(new(), message, |state, piece| state.update(piece)).finalize().to_vec())
}

pub fn hash_reset<D: DynDigest>(new: fn() -> D, message: &[u8], earlier: &[u8]) -> Answer {
    let mut state = new();
    state.update(earlier);
    state.reset();
    state.update(message);
    Ok(state.finalize_reset().into())
}

pub fn hash_reuse<D: DynDigest>(new: fn() -> D, message: &[u8], earlier: &[u8]) -> Answer {
    let mut state = new();
    state.update(earlier);
    let _ = state.finalize_reset();
    state.update(message);
    Ok(state.finalize_reset().into())
}

pub fn xof<X: Update + ExtendableOutput>(new: fn() -> X, size: usize, message: &[u8]) -> Answer {
    squeeze(new, size, message, size)
}

pub fn xof_stream<X: Update + ExtendableOutput>(
    new: fn() -> X,
    size: usize,
    message: &[u8],
    chunks: Chunks,
) -> Answer {
    read(chunks.feed(new(), message, |state, piece| state.update(piece)), size)
}

pub fn xof_clone<X: Update + ExtendableOutput + Clone>(
    new: fn() -> X,
    size: usize,
    message: &[u8],
    chunks: Chunks,
) -> Answer {
    read(chunks.feed_clones(new(), message, |state, piece| state.update(piece)), size)
}

pub fn xof_reset<X: Update + ExtendableOutput + Reset>(
    new: fn() -> X,
    size: usize,
    message: &[u8],
    earlier: &[u8],
) -> Answer {
    let mut state = new().chain(earlier);
    state.reset();
    read(state.chain(message), size)
}

pub fn squeeze<X: Update + ExtendableOutput>(
    new: fn() -> X,
    _size: usize,
    message: &[u8],
    length: usize,
) -> Answer {
    read(new().chain(message), length)
}

pub fn squeeze_pieces<X: Update + ExtendableOutput>(
    new: fn() -> X,
    _size: usize,
    message: &[u8],
    length: usize,
    reads: Chunks,
) -> Answer {
    let mut reader = new().chain(message).finalize_xof();
    Ok(reads.fill(length, |piece| reader.read(piece)))
}

fn read(state: impl ExtendableOutput, length: usize) -> Answer {
    let mut output = vec![0; length];
    state.finalize_xof().read(&mut output);
    Ok(output)
}

pub type New<M, E> = fn(&[u8]) -> Result<M, E>;

pub fn mac<M: Mac, E: Debug + 'static>(new: New<M, E>, key: &[u8], message: &[u8]) -> Answer {
    tag_of(new(key)?, message)
}

pub fn mac_stream<M: Mac, E: Debug + 'static>(
    new: New<M, E>,
    key: &[u8],
    message: &[u8],
    chunks: Chunks,
) -> Answer {
    Ok(chunks.feed(new(key)?, message, M::update).finalize().into_bytes().to_vec())
}

pub fn mac_clone<M: Mac + Clone, E: Debug + 'static>(
    new: New<M, E>,
    key: &[u8],
    message: &[u8],
    chunks: Chunks,
) -> Answer {
    Ok(chunks.feed_clones(new(key)?, message, M::update).finalize().into_bytes().to_vec())
}

pub fn tag_of(mut state: impl Mac, message: &[u8]) -> Answer {
    state.update(message);
    Ok(state.finalize().into_bytes().to_vec())
}
