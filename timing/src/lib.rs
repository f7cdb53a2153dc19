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
//! | Does it use other threads? | [`parallelism::measure`] | [`parallelism::Usage::thread_use`] |
//! | How slow can a call be? | [`latency::measure`] | [`latency::Histogram`] |
//!
//! ```no_run
//! use dissent_timing::leak::{self, Class, LeakOptions, Detection};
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
//! if let Detection::Leak { size: Some(size) } = report.detection {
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
mod error;
mod harness;
mod interval;
mod pair;
mod quantile;
#[cfg(test)]
mod synthetic;

pub use budget::Budget;
pub use dissent_results::Interval;
pub use error::Error;
pub use harness::Call;
