//! How a gate's time is shared among its primitives.

use dissent_engine::primitives::family_of;

/// A case of these takes microseconds. One of any other takes a hundred times as long, or is the user's own.
const QUICK_FAMILIES: [&str; 9] =
    ["aead", "base64", "cipher", "ct-eq", "encoding", "hash", "hkdf", "hmac", "password"];
const SLOW_WEIGHT: f64 = 4.0;

/// Each one's share of the whole. The members of a quick family run much the same code, and so have one share in all.
pub fn of<'a>(primitives: impl Iterator<Item = &'a str>) -> Vec<f64> {
    let families: Vec<&str> = primitives.map(|name| family_of(name).unwrap_or(name)).collect();
    let weight = |family: &&str| match QUICK_FAMILIES.contains(family) {
        true => 1.0 / families.iter().filter(|other| *other == family).count() as f64,
        false => SLOW_WEIGHT,
    };
    let total: f64 = families.iter().map(weight).sum();
    families.iter().map(|family| weight(family) / total).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn more_variants_of_a_hash_take_nothing_from_a_signature() {
        assert_eq!(super::of(["sha256", "ecdsa-p256"].into_iter()), [0.2, 0.8]);
        assert_eq!(super::of(["sha256", "sha512", "ecdsa-p256"].into_iter()), [0.1, 0.1, 0.8]);
    }
}
