//! Names that are easily taken for others.

/// Shorter names are too often a letter apart.
const SHORTEST: usize = 5;
/// Well-known crates whose names differ only in a number.
const FAMILIES: [&str; 7] = ["sha", "blake", "pkcs", "base", "wasip", "utf", "lz"];

pub fn is_near_miss(name: &str, locked: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let (one, other) = (plain(name), plain(locked));
    let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_family = stem(&one) == stem(&other) && FAMILIES.iter().any(|family| one.starts_with(family));
    if name == locked || is_family {
        return false;
    }
    let is_swap = || strsim::damerau_levenshtein(&one, &other) == 1 && strsim::levenshtein(&one, &other) == 2;
    let is_affixed =
        || ["rs", "rust"].iter().any(|it| one == format!("{other}{it}") || one == format!("{it}{other}"));
    let is_long = one.len().max(other.len()) >= SHORTEST;
    one == other || is_swap() || (is_long && (strsim::levenshtein(&one, &other) == 1 || is_affixed()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_of_one_letter_is_near_and_a_sibling_is_not() {
        let near = [
            "serdee serde",
            "rnad rand",
            "rustdecimal rust_decimal",
            "proc-macro9 proc-macro2",
            "tokio-rs tokio",
        ];
        let far =
            ["serde serde", "sha3 sha2", "blake3 blake2", "rend rand", "serde_core serde", "base32 base64"];
        for (pairs, is_near) in [(&near[..], true), (&far, false)] {
            for (name, locked) in pairs.iter().filter_map(|pair| pair.split_once(' ')) {
                assert_eq!(is_near_miss(name, locked), is_near, "{name}");
            }
        }
    }
}
