//! What there is to call, and with which types for its generic parameters.

mod foreign;
mod functions;
mod idioms;
mod instances;
mod signature;
mod values;

pub use instances::{Instance, Values, instantiate};
pub use signature::{Callee, Signature};

use std::collections::BTreeSet;

use dissent_oracles::calls::Purpose;

use crate::types::World;

/// The names of the crate's own safe functions.
pub fn tested_names(world: &World) -> BTreeSet<String> {
    functions::own(world).into_iter().filter(|it| it.purpose == Purpose::Tested).map(|it| it.name).collect()
}

pub fn signatures(world: &World) -> Vec<Signature> {
    let types = foreign::types(world);
    let mut signatures = functions::own(world);
    signatures.extend(values::all(world, &types));
    signatures.extend(foreign::signatures(world, &types));
    signatures
}
