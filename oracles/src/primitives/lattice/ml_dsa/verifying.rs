//! The model's view of a verification: algorithms 3 and 8 of FIPS 204.

use super::algebra::{Decomposition, norm};
use super::encoding::Hints;
use super::parameters::{LONGEST_CONTEXT, Parameters, Poly};
use super::scheme::{Message, hash_of_key};

pub struct Verdict {
    pub class: &'static str,
    pub is_valid: bool,
}

pub fn verify(set: &Parameters, public_key: &[u8], message: Message, signature: &[u8]) -> Verdict {
    let refused = |class| Verdict { class, is_valid: false };
    if public_key.len() != set.public_length() || signature.len() != set.signature_length() {
        return refused("wrong-length");
    }
    if message.context.len() > LONGEST_CONTEXT {
        return refused("context-too-long");
    }
    let signature = set.decode_signature(signature);
    if let Some(flaw) = set.flaw_in_hints(&signature.hints) {
        return refused(flaw);
    }
    let z_norm = norm(&signature.z);
    if z_norm >= set.z_bound() {
        return refused("z-out-of-range");
    }
    let (w, hints) = (set.approximate_w(public_key, &signature), set.unpack_hints(&signature.hints));
    let is_valid = set.challenge(&message.mu(&hash_of_key(public_key)), &w, &hints) == signature.challenge;

    let class = match edge_in(set, &w, &hints) {
        Some(edge) => edge,
        None if !is_valid => "wrong-challenge",
        None if z_norm == set.z_bound() - 1 => "largest-z",
        None if signature.hints.last() == Some(&(set.omega as u8)) => "most-hints",
        None if message.context.len() == LONGEST_CONTEXT => "longest-context",
        None => "ordinary",
    };
    Verdict { class, is_valid }
}

/// The class of a commitment with a coefficient that is easily rounded the wrong way.
fn edge_in(set: &Parameters, w: &[Poly], hints: &Hints) -> Option<&'static str> {
    let (gamma2, mut edge) = (set.gamma2 as i32, None);
    for (row, hints) in w.iter().zip(hints) {
        for (&value, &is_hinted) in row.0.iter().zip(hints) {
            let Decomposition { low, .. } = set.decompose(value);
            if is_hinted && low == 0 {
                return Some("hint-at-zero");
            }
            if low == gamma2 || low <= 1 - gamma2 || (is_hinted && low.abs() == 1) {
                edge = Some("decomposition-edge");
            }
        }
    }
    edge
}
