//! What makes a guest one of SP1's.
//!
//! SP1's own compiler is a fork that no registry holds. The stock one has a target for another zkVM, with the
//! same instructions and the same `target_os`, and SP1's runtime supplies what its standard library calls.

use toml::Value;

/// Of the executor and of the runtime.
pub const VERSION: &str = "5.2.4";
/// The executor's. It also pins what SP1 adds to a guest.
pub(crate) const LOCKFILE: &str = include_str!("../sp1-executor/Cargo.lock");
pub(crate) const RUNTIME_PACKAGE: &str = "sp1-zkvm";

/// Those that the crate sp1-build gives to the compiler.
pub(crate) const FLAGS: [&str; 6] = [
    "-Cpasses=lower-atomic",
    "-Clink-arg=-Ttext=0x00201000",
    "-Clink-arg=--image-base=0x00200800",
    "--cfg=getrandom_backend=\"custom\"",
    "-Cllvm-args=-misched-prera-direction=bottomup",
    "-Cllvm-args=-misched-postra-direction=bottomup",
];

/// A manifest's entry for the runtime. With the compiler's `memcpy` in place of the runtime's, a key exchange
/// by precompiles counts a third more cycles.
pub(crate) fn runtime_dependency() -> Value {
    let version = format!("={VERSION}");
    toml::toml! { version = version default-features = false }.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lockfile;

    #[test]
    fn the_release_that_reports_name_is_the_pinned_one() {
        let pinned = lockfile::read(LOCKFILE).unwrap();
        for name in [RUNTIME_PACKAGE, "sp1-core-executor"] {
            let entry = pinned.iter().find(|entry| entry.name == name).unwrap();
            assert_eq!(entry.version.to_string(), VERSION, "{name}");
        }
    }
}
