//! The result of a cost comparison, as data.

use dissent_results::{Fit, Interval};
use serde::{Deserialize, Serialize};

/// Every side's cost at every size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CostReport {
    /// The side that ratios are taken against.
    pub baseline: SideCost,
    /// Its identical twin, whose ratios show the error of the method itself.
    pub control: SideCost,
    /// The other sides, in the order given.
    pub candidates: Vec<SideCost>,
}

/// One side's cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SideCost {
    /// By increasing size.
    pub sizes: Vec<SizeCost>,
    /// `None` without times at two sizes.
    pub fit: Option<Fit>,
    /// `None` without ratios at two sizes, one at least twice the other.
    pub scaling: Option<Scaling>,
}

/// One side's cost at one size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SizeCost {
    /// The size of the inputs.
    pub size_bytes: usize,
    /// The rounds timed.
    pub rounds: u64,
    /// The typical time of a call. It moves with the machine's load, which the ratio mostly doesn't.
    pub call_ns: Option<Interval>,
    /// This side's time over the baseline's. `None` with too few rounds.
    pub ratio: Option<Interval>,
    /// The ratio, judged against the threshold.
    pub change: Change,
}

/// How a side's cost compares with the baseline's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// The whole interval lies above the threshold.
    Slower,
    /// The whole interval lies below the threshold's reciprocal.
    Faster,
    /// The whole interval lies within the threshold.
    Within,
    /// The interval is missing or straddles the threshold, or the control casts doubt on it.
    Inconclusive,
}

/// How a side's growth rate differs from the baseline's.
///
/// If cost goes as size to some power, the slope of log ratio against log size is the difference of
/// the two powers. It is taken at the largest sizes, and assumes that fixed costs are small there.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    /// This side's power minus the baseline's: 1 for quadratic against linear.
    pub exponent_change: Interval,
    /// The change, judged against a threshold of 0.2.
    pub slope: Slope,
}

/// Whether cost grows with size as the baseline's does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Slope {
    /// It grows faster.
    Steeper,
    /// It grows more slowly, as when part of the input is skipped.
    Flatter,
    /// It grows alike, though perhaps at another cost per byte.
    Alike,
    /// The interval straddles the threshold.
    Inconclusive,
}
