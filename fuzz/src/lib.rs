//! What the cargo-fuzz targets share: the adapters and oracles of `dissent`, linked into one static binary.

mod adapters;
#[rustfmt::skip]
#[path = "../../crates/subjects/runtime/api.rs"]
pub mod api;
mod harness;
mod mutate;
mod panel;
pub mod subjects;
mod target;

pub use harness::{Finding, Harness};
pub use mutate::mutate;
pub use panel::Subject;
pub use target::Target;

/// Defines the libFuzzer entry points for one function of [`subjects`].
#[macro_export]
macro_rules! target {
    ($family:ident) => {
        static TARGET: std::sync::LazyLock<$crate::Target> =
            std::sync::LazyLock::new($crate::subjects::$family);

        libfuzzer_sys::fuzz_target!(init: $crate::Finding::abort_on_any(TARGET.check_known_answers()), |input: &[u8]| {
            $crate::Finding::abort_on_any(TARGET.check(input))
        });

        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, limit: usize, seed: u32| {
            $crate::mutate(buffer, length, limit, seed, libfuzzer_sys::fuzzer_mutate)
        });
    };
}
