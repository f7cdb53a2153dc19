//! Sampling and statistics for timing, knowing nothing of how a subject is built or run.
//!
//! The thing measured is a [`Call`] on bytes. This crate owns the harness around it, because false
//! alarms come from harnesses and not from noise: inputs are made beforehand, every call reads one
//! scratch buffer from one call site, and chance decides the order.
//!
//! | question | measure it | statistics alone, with no clock |
//! | --- | --- | --- |
//! | Does time depend on the input? | [`leak::detect`] | [`leak::LeakTest`] |
//! | Does the new version leak more? | [`leak::compare`] | [`leak::GrowthTest`] |
//! | Is one side slower or faster? | [`cost::compare`] | [`cost::CostTest`] |
//! | Does it use other threads? | [`parallelism::measure`] | [`parallelism::Usage::verdict`] |
//! | How slow can a call be? | [`latency::measure`] | [`latency::Histogram`] |
//!
//! ```no_run
//! use dissent_timing::leak::{self, Class, LeakOptions, Verdict};
//! use std::hint::black_box;
//!
//! let secret = [7u8; 32];
//! let report = leak::detect(
//!     &mut |guess| _ = black_box(guess == secret),
//!     &mut |class| match class {
//!         Class::Fixed => secret.to_vec(),
//!         Class::Random => (0..32).map(|_| fastrand::u8(..)).collect(),
//!     },
//!     &LeakOptions::default(),
//!     None,
//! )?;
//! if let Verdict::Leak { size: Some(size) } = report.verdict {
//!     println!("the fixed class takes {:.1} ns longer", size.typical_ns.estimate);
//! }
//! # Ok::<(), dissent_timing::Error>(())
//! ```

#![deny(unsafe_code)]
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

pub mod change;
pub mod cost;
pub mod latency;
pub mod leak;
pub mod parallelism;
pub mod rounds;

mod budget;
#[allow(unsafe_code)]
mod clock;
mod harness;
mod interval;
mod quantile;
#[cfg(test)]
mod synthetic;

pub use budget::Budget;
pub use harness::Call;
pub use interval::Interval;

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
