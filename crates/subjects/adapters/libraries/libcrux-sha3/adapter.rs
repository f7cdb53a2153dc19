//! libcrux-sha3. Only its SHAKE can be fed and read in pieces.

use libcrux_sha3::portable::incremental::{Shake128Xof, Shake256Xof, Xof};
use libcrux_sha3::{sha224, sha256, sha384, sha512, shake128_ema, shake256_ema};

use crate::api::{Answer, Chunks, adapter};

adapter! {
    "sha3-224"(sha224) | "sha3-256"(sha256) | "sha3-384"(sha384) | "sha3-512"(sha512) {
        "digest" => hash(message),
    }
    "shake128"(shake128_ema, 32) | "shake256"(shake256_ema, 64) {
        "digest" => xof(message),
        "squeeze" => squeeze(message, length),
    }
    "shake128"(Shake128Xof::new, 32) | "shake256"(Shake256Xof::new, 64) {
        "digest" via "stream" => xof_stream(message, chunks),
        "squeeze" via "pieces" => squeeze_pieces(message, length, reads),
    }
}

fn hash<const SIZE: usize>(function: fn(&[u8]) -> [u8; SIZE], message: &[u8]) -> Answer {
    Ok(function(message).to_vec())
}

fn xof(function: fn(&mut [u8], &[u8]), size: usize, message: &[u8]) -> Answer {
    squeeze(function, size, message, size)
}

fn squeeze(function: fn(&mut [u8], &[u8]), _size: usize, message: &[u8], length: usize) -> Answer {
    let mut output = vec![0; length];
    function(&mut output, message);
    Ok(output)
}

fn xof_stream<const RATE: usize, X: Xof<RATE>>(
    new: fn() -> X,
    size: usize,
    message: &[u8],
    chunks: Chunks,
) -> Answer {
    let (mut state, mut pieces, mut output) = (new(), Vec::from_iter(chunks.split(message)), vec![0; size]);
    let last = pieces.pop().unwrap_or_default();
    pieces.into_iter().for_each(|piece| state.absorb(piece));
    state.absorb_final(last);
    state.squeeze(&mut output);
    Ok(output)
}

fn squeeze_pieces<const RATE: usize, X: Xof<RATE>>(
    new: fn() -> X,
    _size: usize,
    message: &[u8],
    length: usize,
    reads: Chunks,
) -> Answer {
    let mut state = new();
    state.absorb_final(message);
    Ok(reads.fill(length, |piece| state.squeeze(piece)))
}
