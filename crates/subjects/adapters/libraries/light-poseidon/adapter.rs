//! light-poseidon. The plain route keeps a hasher for each arity, as a Merkle tree would.

use core::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};

use ark_bn254::Fr;
use light_poseidon::{Poseidon, PoseidonBytesHasher};

use crate::api::{Answer, Refusal, adapter};

adapter! {
    "poseidon" {
        "hash" => hash(inputs, byte_order),
        "hash" via "unprepared" => hash_afresh(inputs, byte_order),
    }
}

thread_local!(static HASHERS: RefCell<BTreeMap<usize, Poseidon<Fr>>> = const { RefCell::new(BTreeMap::new()) });

fn hash(inputs: Vec<&[u8]>, byte_order: usize) -> Answer {
    HASHERS.with_borrow_mut(|hashers| match hashers.entry(inputs.len()) {
        Entry::Occupied(kept) => run(kept.into_mut(), &inputs, byte_order),
        Entry::Vacant(place) => run(place.insert(hasher(inputs.len())?), &inputs, byte_order),
    })
}

fn hash_afresh(inputs: Vec<&[u8]>, byte_order: usize) -> Answer {
    run(&mut hasher(inputs.len())?, &inputs, byte_order)
}

/// It has parameters for up to 12 inputs, and says so.
fn hasher(arity: usize) -> Result<Poseidon<Fr>, Refusal> {
    Poseidon::<Fr>::new_circom(arity)
        .map_err(|error| if arity > 12 { Refusal::Unsupported } else { error.into() })
}

fn run(hasher: &mut Poseidon<Fr>, inputs: &[&[u8]], byte_order: usize) -> Answer {
    Ok(if byte_order == 0 { hasher.hash_bytes_be(inputs) } else { hasher.hash_bytes_le(inputs) }?.to_vec())
}
