//! RustCrypto's Poly1305.

use poly1305::Poly1305;
use poly1305::universal_hash::*;

use crate::api::{Answer, Chunks, Refusal, adapter};

adapter! {
    "poly1305" {
        "mac" => mac(key, message),
        "mac" via "stream" => stream(key, message, chunks),
    }
}

fn mac(key: &[u8], message: &[u8]) -> Answer {
    Ok(finish(load(key)?, message))
}

/// The crate buffers no part of a block, so sizes are rounded up to whole ones.
fn stream(key: &[u8], mut message: &[u8], chunks: Chunks) -> Answer {
    let mut state = load(key)?;
    for size in chunks.sizes() {
        let Some((piece, rest)) = message.split_at_checked(size.next_multiple_of(16)) else { break };
        state.update_padded(piece);
        message = rest;
    }
    Ok(finish(state, message))
}

fn load(key: &[u8]) -> Result<Poly1305, Refusal> {
    #[releases("<0.8")]
    let state = Poly1305::new(&crate::api::sized::<[u8; 32]>(key)?.into());
    #[releases(">=0.8")]
    let state = Poly1305::new_from_slice(key)?;
    Ok(state)
}

fn finish(state: Poly1305, rest: &[u8]) -> Vec<u8> {
    let tag = state.compute_unpadded(rest);
    #[releases("<0.8")]
    let tag = tag.into_bytes();
    tag.to_vec()
}
