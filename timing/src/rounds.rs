//! The typical value of a quantity that was read in many rounds, in each of a few processes.

use crate::quantile::median;
use dissent_results::Interval;

/// The fewest values whose range holds their median 99 times in 100.
pub const LEAST_ROUNDS: usize = 8;
/// Fewer would say nothing of how far the layout of code moves a time.
pub const LEAST_PROCESSES: usize = 3;
/// The 0.995 quantile of the normal distribution.
const Z: f64 = 2.576;
/// A process whose calls take this much longer than another's shared its core with something.
const DISTURBED: f64 = 1.1;

/// The typical time of one side, in its calm rounds.
pub fn time(processes: &[Vec<f64>]) -> Option<Interval> {
    calmly(processes.iter().map(|rounds| rounds.iter().map(|&ns| (ns, ns)).collect()).collect())
}

/// The typical ratio of two sides that were timed in the same rounds, in the calm ones.
pub fn ratio(over: &[Vec<f64>], under: &[Vec<f64>]) -> Option<Interval> {
    let process = |(over, under): (&Vec<f64>, &Vec<f64>)| {
        over.iter().zip(under).map(|(over, under)| ((over * under).sqrt(), over / under)).collect()
    };
    calmly(over.iter().zip(under).map(process).collect())
}

/// Each round is a time and a value. A neighbour on the core slows two programs unequally, and has been
/// seen to move their ratio by a fifth. So this keeps the quickest quarter of each process's rounds, and
/// then only the processes that weren't disturbed throughout.
fn calmly(mut processes: Vec<Vec<(f64, f64)>>) -> Option<Interval> {
    processes.retain(|rounds| !rounds.is_empty());
    for rounds in &mut processes {
        rounds.sort_by(|a, b| a.0.total_cmp(&b.0));
        rounds.truncate(LEAST_ROUNDS.max(rounds.len() / 4));
    }
    let level = |rounds: &[(f64, f64)]| rounds[rounds.len() / 2].0;
    processes.sort_by(|a, b| level(a).total_cmp(&level(b)));
    let calm = processes.partition_point(|rounds| level(rounds) <= DISTURBED * level(&processes[0]));
    processes.truncate(calm.max(LEAST_PROCESSES));
    typical(&processes.iter().map(|rounds| rounds.iter().map(|round| round.1).collect()).collect::<Vec<_>>())
}

/// The median, with the sign test's interval, which assumes no shape of the noise. Each process lays
/// the code out anew, so the interval is widened to hold that of the processes' own medians.
fn typical(processes: &[Vec<f64>]) -> Option<Interval> {
    let all = processes.concat();
    if all.len() < LEAST_ROUNDS {
        return None;
    }
    let own = sign_interval(processes.iter().map(|values| median(values.iter().copied())).collect());
    let (estimate, (low, high)) = (median(all.iter().copied()), sign_interval(all));
    Some(Interval { estimate, low: low.min(own.0), high: high.max(own.1) })
}

/// The whole range, if the values are few.
fn sign_interval(mut values: Vec<f64>) -> (f64, f64) {
    values.sort_by(f64::total_cmp);
    let count = values.len() as f64;
    let outside = ((count - Z * count.sqrt() - 1.0) / 2.0).max(0.0) as usize;
    (values[outside], values[values.len() - 1 - outside])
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
    fn a_neighbour_that_slows_the_sides_unequally_for_most_of_the_run_moves_no_ratio() {
        let side = |calm: f64, disturbed: f64| -> Vec<Vec<f64>> {
            let round = |process, at| if process % 4 == 0 && at < 30 { calm } else { disturbed };
            (0..16).map(|process| (0..100).map(|at| round(process, at)).collect()).collect()
        };
        let (over, under) = (side(500.0, 800.0), side(100.0, 200.0));
        assert_eq!(ratio(&over, &under), Some(Interval { estimate: 5.0, low: 5.0, high: 5.0 }));
        assert_eq!(time(&under).unwrap().estimate, 100.0);
    }

    #[test]
    fn a_process_that_stands_apart_widens_it_and_too_few_rounds_give_none() {
        let interval = typical(&[vec![1.0; 100], vec![1.0; 100], vec![1.1; 20]]).unwrap();
        assert_eq!((interval.estimate, interval.high), (1.0, 1.1));
        assert_eq!(typical(&[vec![1.0; 7]]), None);
    }
}
