//! Cost against size: a straight-line fit, and a test for a changed growth rate.

use dissent_results::{Fit, Interval};

use super::report::{Scaling, SizeCost, Slope};

/// Well short of the 1 between linear and quadratic, and above the 0.1 that a logarithmic factor
/// adds at 64 KiB.
const EXPONENT_THRESHOLD: f64 = 0.2;

impl Scaling {
    pub(super) fn of(sizes: &[SizeCost]) -> Option<Self> {
        let large = sizes.last()?;
        let small = sizes.iter().rfind(|at| (1..=large.size_bytes / 2).contains(&at.size_bytes))?;
        let ln_span = (large.size_bytes as f64 / small.size_bytes as f64).ln();
        let (large, small) = (large.ratio?, small.ratio?);
        // Opposite ends make the interval conservative however the two errors are related.
        let change = Interval {
            estimate: (large.estimate / small.estimate).ln() / ln_span,
            low: (large.low / small.high).ln() / ln_span,
            high: (large.high / small.low).ln() / ln_span,
        };
        let slope = if change.low > EXPONENT_THRESHOLD {
            Slope::Steeper
        } else if change.high < -EXPONENT_THRESHOLD {
            Slope::Flatter
        } else if change.low >= -EXPONENT_THRESHOLD && change.high <= EXPONENT_THRESHOLD {
            Slope::Alike
        } else {
            Slope::Inconclusive
        };
        Some(Self { exponent_change: change, slope })
    }
}

pub(super) fn fit(sizes: &[SizeCost]) -> Option<Fit> {
    Fit::through(sizes.iter().filter_map(|at| Some((at.size_bytes, at.call_ns?.estimate))))
}
