//! Why a measurement was refused.

/// A measurement was set up in a way that would make its result meaningless.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Length is public, so a difference in length must not pass for a leak.
    #[error(
        "a fixed input has {fixed_bytes} bytes and its random partner {random_bytes}; \
         give both classes the same length"
    )]
    UnequalLengths {
        /// The length of the fixed input.
        fixed_bytes: usize,
        /// The length of the random input.
        random_bytes: usize,
    },
    /// A list that needs an entry had none.
    #[error("there are no {0} to measure; give at least one")]
    Empty(&'static str),
}
