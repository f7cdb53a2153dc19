//! Ways for our own tests to spend less time building subjects. A release build has none of them.

/// Subjects are not optimised.
pub(crate) fn is_unoptimised() -> bool {
    is_asked("DISSENT_TEST_UNOPTIMISED")
}

/// Every subject shares compiled dependencies, as otherwise only our pinned ones do. A build that is
/// confined stays so, but may write to what it shares.
pub(crate) fn is_sharing() -> bool {
    is_asked("DISSENT_TEST_SHARING")
}

fn is_asked(variable: &str) -> bool {
    cfg!(debug_assertions) && std::env::var_os(variable).is_some()
}
