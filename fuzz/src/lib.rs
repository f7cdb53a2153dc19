//! What the cargo-fuzz targets share: the adapters and oracles of `dissent`, linked into one static binary.

#[rustfmt::skip]
#[path = "../../crates/subjects/runtime/api.rs"]
pub mod api;
mod harness;
mod linked;
mod mutate;
pub mod subjects;
mod target;

pub use harness::{Finding, Harness};
pub use linked::Subject;
pub use mutate::{mutate, readdress};
pub use target::Target;

/// Defines the libFuzzer entry points for a family of primitives, over one function of [`subjects`].
#[macro_export]
macro_rules! target {
    ($family:literal, $subjects:ident) => {
        static TARGET: std::sync::LazyLock<$crate::Target> =
            std::sync::LazyLock::new(|| $crate::Target::new($family, &$crate::subjects::$subjects()));

        libfuzzer_sys::fuzz_target!(init: $crate::Finding::abort_on_any(TARGET.check_known_answers()), |input: &[u8]| {
            $crate::Finding::abort_on_any(TARGET.check(input))
        });

        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, limit: usize, seed: u32| {
            let length = $crate::mutate(buffer, length, limit, seed, libfuzzer_sys::fuzzer_mutate);
            $crate::readdress(TARGET.family, &mut buffer[..limit], length, seed)
        });
    };
}
