//! What RustCrypto's `Mac` trait has gained from digest 0.10 on.

// Each adapter uses only a part of this file.
#![allow(dead_code)]

use core::fmt::Debug;

use digest::FixedOutputReset;
use hmac::Mac;

use crate::api::Answer;

type New<M, E> = fn(&[u8]) -> Result<M, E>;

pub fn mac_reset<M: Mac + FixedOutputReset, E: Debug + 'static>(
    new: New<M, E>,
    key: &[u8],
    message: &[u8],
    earlier: &[u8],
) -> Answer {
    let mut state = new(key)?.chain_update(earlier);
    Mac::reset(&mut state);
    Ok(state.chain_update(message).finalize().into_bytes().to_vec())
}

pub fn mac_reuse<M: Mac + FixedOutputReset, E: Debug + 'static>(
    new: New<M, E>,
    key: &[u8],
    message: &[u8],
    earlier: &[u8],
) -> Answer {
    let mut state = new(key)?.chain_update(earlier);
    let _ = state.finalize_reset();
    Ok(state.chain_update(message).finalize().into_bytes().to_vec())
}

pub fn verify<M: Mac, E: Debug + 'static>(new: New<M, E>, key: &[u8], message: &[u8], tag: &[u8]) -> Answer {
    new(key)?.chain_update(message).verify_slice(tag)?;
    Ok(Vec::new())
}

pub fn verify_truncated<M: Mac, E: Debug + 'static>(
    new: New<M, E>,
    key: &[u8],
    message: &[u8],
    tag: &[u8],
) -> Answer {
    new(key)?.chain_update(message).verify_truncated_left(tag)?;
    Ok(Vec::new())
}
