//! Confidence intervals for a stream whose noise drifts, in constant memory.

use dissent_results::Interval;

/// With fewer spans than this, their variance is itself too uncertain to use.
const MIN_SPANS: usize = 8;
const MAX_SPANS: usize = 32;

/// The 0.995 quantiles of Student's t, from `MIN_SPANS - 1` degrees of freedom up.
const STUDENT_T: [f64; MAX_SPANS - MIN_SPANS] = [
    3.499, 3.355, 3.250, 3.169, 3.106, 3.055, 3.012, 2.977, 2.947, 2.921, 2.898, 2.878, 2.861, 2.845, 2.831,
    2.819, 2.807, 2.797, 2.787, 2.779, 2.771, 2.763, 2.756, 2.750,
];

/// A weighted mean, with an interval by the method of batch means.
///
/// The stream is cut into at most 32 consecutive spans, which double in length as it goes on. The
/// interval assumes that the spans' means are roughly normal and independent. Values within a span
/// may depend on each other, so a burst of load widens the interval and doesn't mislead it.
#[derive(Debug, Clone, Default)]
pub(crate) struct SpanMean {
    spans: Vec<Span>,
    open: Span,
    doublings: u32,
}

#[derive(Debug, Clone, Copy, Default)]
struct Span {
    values: u64,
    weight: f64,
    weighted_sum: f64,
}

impl SpanMean {
    pub fn push(&mut self, value: f64, weight: f64) {
        self.push_weighted(value * weight, weight);
    }

    /// Adds a value already multiplied by its weight, which may then be zero or even negative.
    pub fn push_weighted(&mut self, weighted_sum: f64, weight: f64) {
        self.open = self.open.join(Span { values: 1, weight, weighted_sum });
        if self.open.values == 1 << self.doublings {
            self.spans.push(std::mem::take(&mut self.open));
        }
        if self.spans.len() == MAX_SPANS {
            self.spans = self.spans.chunks(2).map(|two| two[0].join(two[1])).collect();
            self.doublings += 1;
        }
    }

    /// `None` until there are enough values.
    pub fn interval(&self) -> Option<Interval> {
        let student_t = STUDENT_T[self.spans.len().checked_sub(MIN_SPANS)?];
        let total = self.spans.iter().copied().fold(Span::default(), Span::join);
        if total.weight <= 0.0 || self.spans.iter().any(|span| span.weight >= total.weight) {
            return None;
        }
        let estimate = total.weighted_sum / total.weight;
        // Each span's residual is taken from the mean of the others (a jackknife), so that one
        // heavy span can't pull the mean to itself and look precise.
        let shift = |span: &Span| (span.weighted_sum - estimate * span.weight) / (total.weight - span.weight);
        let squares: f64 = self.spans.iter().map(|span| shift(span).powi(2)).sum();
        let half_width = student_t * (squares * (1.0 - 1.0 / self.spans.len() as f64)).sqrt();
        Some(Interval { estimate, low: estimate - half_width, high: estimate + half_width })
    }
}

impl Span {
    fn join(self, other: Self) -> Self {
        Self {
            values: self.values + other.values,
            weight: self.weight + other.weight,
            weighted_sum: self.weighted_sum + other.weighted_sum,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::normal;

    #[test]
    fn interval_covers_the_mean_of_a_correlated_stream() {
        let covers = |&seed: &u64| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut mean, mut wander) = (SpanMean::default(), 0.0);
            for _ in 0..2000 {
                wander = 0.9 * wander + normal(&mut rng);
                mean.push(5.0 + wander, 1.0 + rng.f64());
            }
            mean.interval().unwrap().contains(5.0)
        };
        assert!((0..200).filter(covers).count() >= 193);
    }

    #[test]
    fn interval_needs_eight_values_and_memory_stays_bounded() {
        let mut mean = SpanMean::default();
        for count in 1..10_000 {
            mean.push(1.0, 1.0);
            assert_eq!(mean.interval().is_some(), count >= MIN_SPANS);
            assert!(mean.spans.len() < MAX_SPANS);
        }
    }
}
