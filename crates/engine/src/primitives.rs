//! Primitives and their families, by name.

use anyhow::{Result, anyhow};
use dissent_oracles::{Family, PRIMITIVES, Primitive};

pub fn family_of(primitive: &str) -> Option<&'static str> {
    dissent_oracles::primitive(primitive)
        .and_then(|member| Family::of(member.spec()))
        .map(|family| family.name)
}

pub fn primitive(name: &str) -> Result<&'static dyn Primitive> {
    let known =
        || PRIMITIVES.iter().map(|primitive| primitive.spec().name.as_str()).collect::<Vec<_>>().join(", ");
    dissent_oracles::primitive(name)
        .ok_or_else(|| anyhow!("unknown primitive `{name}`; choose from: {}", known()))
}

/// The members of a family, or one primitive.
pub fn members(name: &str) -> Result<Vec<&'static dyn Primitive>> {
    dissent_oracles::family(name)
        .map_or_else(|| Ok(vec![primitive(name)?]), |family| Ok(family.members.clone()))
}
