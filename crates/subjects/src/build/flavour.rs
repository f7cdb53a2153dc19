//! The ways in which a subject is built, and the compiler's flags for each.

/// None sets `cfg(fuzzing)` or debug assertions: some crates fake their cryptography under the first,
/// and a backdoor can hide from either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flavour {
    /// Instrumented for the fuzzer, with overflow checks.
    Guided,
    /// What users ship.
    Plain,
    /// Instrumented for line coverage.
    Reach,
    /// Only checked, which is quick. It gives nothing that can be loaded.
    Check,
}

/// Calls that a guided build sends to the engine's own `__wrap_` functions first.
const WRAPPED: [&str; 12] = [
    "__sanitizer_cov_8bit_counters_init",
    "memcmp",
    "bcmp",
    "__sanitizer_cov_trace_switch",
    "__sanitizer_cov_trace_cmp1",
    "__sanitizer_cov_trace_cmp2",
    "__sanitizer_cov_trace_cmp4",
    "__sanitizer_cov_trace_cmp8",
    "__sanitizer_cov_trace_const_cmp1",
    "__sanitizer_cov_trace_const_cmp2",
    "__sanitizer_cov_trace_const_cmp4",
    "__sanitizer_cov_trace_const_cmp8",
];

impl Flavour {
    pub(crate) fn flags(self) -> Vec<String> {
        let own: &[&str] = match self {
            // Line tables let Valgrind name a line, and change no instruction.
            Flavour::Plain => &["-Cdebuginfo=line-tables-only", "-Cstrip=none"],
            Flavour::Check => &[],
            Flavour::Reach => crate::line_coverage::RUSTFLAGS,
            Flavour::Guided => &[
                "-Coverflow-checks=on",
                "-Ccodegen-units=1",
                "-Cpasses=sancov-module",
                "-Cllvm-args=-sanitizer-coverage-level=3",
                "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
                "-Cllvm-args=-sanitizer-coverage-pc-table",
                "-Cllvm-args=-sanitizer-coverage-trace-compares",
                // With pruning, a comparison that ends a loop is never traced.
                "-Cllvm-args=-sanitizer-coverage-prune-blocks=0",
                // Folded branches and expanded comparisons would hide the steps toward a trigger.
                "-Cllvm-args=-simplifycfg-branch-fold-threshold=0",
                "-Cllvm-args=-max-loads-per-memcmp=0",
            ],
        };
        let mut flags: Vec<String> = own.iter().map(ToString::to_string).collect();
        match self {
            Flavour::Guided if cfg!(target_os = "linux") => {
                flags.extend(WRAPPED.map(|name| format!("-Clink-arg=-Wl,--wrap={name}")))
            }
            Flavour::Guided => flags.push("-Clink-arg=-Wl,-undefined,dynamic_lookup".to_owned()),
            _ => {}
        }
        flags
    }
}
