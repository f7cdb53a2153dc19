//! The typical value of a quantity that was read in many rounds, in each of a few processes.

use crate::Interval;
use crate::quantile::median;

/// The fewest values whose range holds their median 99 times in 100.
pub const LEAST_ROUNDS: usize = 8;
/// The 0.995 quantile of the normal distribution.
const Z: f64 = 2.576;

/// The median, with the sign test's interval, which assumes no shape of the noise. Each process lays
/// the code out anew, so the interval is widened to hold every process's own median.
pub fn typical(processes: &[Vec<f64>]) -> Option<Interval> {
    let mut all = processes.concat();
    if all.len() < LEAST_ROUNDS {
        return None;
    }
    all.sort_by(f64::total_cmp);
    let count = all.len() as f64;
    let outside = ((count - Z * count.sqrt() - 1.0) / 2.0).max(0.0) as usize;
    let own =
        processes.iter().filter(|values| !values.is_empty()).map(|values| median(values.iter().copied()));
    let (low, high) = (all[outside], all[all.len() - 1 - outside]);
    let (low, high) = own.fold((low, high), |(low, high), own| (low.min(own), high.max(own)));
    Some(Interval { estimate: median(all.into_iter()), low, high })
}

/// The standard deviation of an estimate's logarithm, as its interval implies it.
pub fn relative_noise(interval: Interval) -> f64 {
    (interval.high / interval.low).ln() / (2.0 * Z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_holds_the_median_of_skewed_noise_at_every_count() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in [8, 9, 12, 20, 200] {
            let mut draw = || vec![(0..count).map(|_| 0.5 / rng.f64()).collect()];
            let held = (0..2000).filter(|_| typical(&draw()).unwrap().contains(1.0)).count();
            assert!((1970..2000).contains(&held), "{count}: {held}");
        }
    }

    #[test]
    fn a_process_that_stands_apart_widens_it_and_too_few_rounds_give_none() {
        let interval = typical(&[vec![1.0; 100], vec![1.0; 100], vec![1.1; 20]]).unwrap();
        assert_eq!((interval.estimate, interval.high), (1.0, 1.1));
        assert_eq!(typical(&[vec![1.0; 7]]), None);
    }
}
