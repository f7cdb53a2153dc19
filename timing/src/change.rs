//! Change points in a history of measurements.
//!
//! Runs are grouped by context: all that is known to bear on the cost. Where a context first appears,
//! it is compared with the nearest earlier one, and a change is laid to what differs. Within a context
//! nothing should move, and Page's cumulative sum (Biometrika 41, 1954) watches for a step. Its
//! increments are clipped, as in Huber's robust sequential test (Ann. Math. Stat. 36, 1965), so that no
//! bad night or two can raise an alarm. A context keeps its own level, so runners may take turns.

use std::collections::HashMap;

pub use dissent_results::Measure;

use crate::quantile::median;

/// The step that is watched for is at least this many deviations of the noise between runs.
const DEVIATIONS: f64 = 5.0;
/// In steps. With increments of at most a third, it takes three runs.
const ALARM: f64 = 0.7;
/// A level is settled from this many runs and then kept, so that a slow drift adds up.
const SETTLING_RUNS: usize = 64;
/// The runs on each side of a change that give its size.
const NEARBY_RUNS: usize = 7;
/// The median distance between two standard normal values.
const MEDIAN_DISTANCE: f64 = 0.954;

/// One run's value.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    /// Equal for runs that should measure alike.
    pub context: u32,
    /// The natural logarithm of the measurement.
    pub value: f64,
    /// Its standard deviation, as far as the run itself can tell.
    pub noise: f64,
}

/// A step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change {
    /// The position of the first sample after it.
    pub at: usize,
    /// The new level over the old.
    pub factor: f64,
    /// The context that the old level was measured in. `None` if it is the same, so that nothing explains it.
    pub from_context: Option<u32>,
    /// Nothing explains it, and the last sample's context is still away from where it began.
    pub is_open: bool,
}

fn least_step(measure: Measure) -> f64 {
    match measure {
        Measure::Ratio => 1.03f64.ln(),
        Measure::Instructions => 1.01f64.ln(),
        Measure::Time => 2.5f64.ln(),
    }
}

/// The changes, oldest first. A new context is compared with one on the same machine, if there is any.
pub fn changes(
    samples: &[Sample],
    measure: Measure,
    share_a_machine: impl Fn(u32, u32) -> bool,
) -> Vec<Change> {
    let mut contexts: HashMap<u32, Vec<usize>> = HashMap::new();
    let mut start = 0;
    for stretch in samples.chunk_by(|a, b| a.context == b.context) {
        contexts.entry(stretch[0].context).or_default().extend(start..start + stretch.len());
        start += stretch.len();
    }
    let level = |runs: &[usize]| median(runs.iter().map(|&at| samples[at].value));
    let mut found = Vec::new();
    for (&context, runs) in &contexts {
        let (earlier, after) = (&samples[..runs[0]], &runs[..runs.len().min(NEARBY_RUNS)]);
        let nearest =
            earlier.iter().rfind(|sample| share_a_machine(sample.context, context)).or(earlier.last());
        let is_telling = |&from: &u32| measure != Measure::Time || !share_a_machine(from, context);
        if let Some(from) = nearest.map(|sample| sample.context).filter(is_telling) {
            let before = &contexts[&from][..contexts[&from].partition_point(|&at| at < runs[0])];
            let before = &before[before.len().saturating_sub(NEARBY_RUNS)..];
            let variance = |runs: &[usize]| {
                let own = median(runs.iter().map(|&at| samples[at].noise));
                own.max(scatter(samples, runs)).powi(2) / runs.len() as f64
            };
            let step = level(after) - level(before);
            if step.abs()
                > ALARM * least_step(measure).max(DEVIATIONS * (variance(before) + variance(after)).sqrt())
            {
                found.push(Change {
                    at: runs[0],
                    factor: step.exp(),
                    from_context: Some(from),
                    is_open: false,
                });
            }
        }
        if measure != Measure::Time {
            let mut steps = watch(samples, runs, measure);
            let drift: f64 = steps.iter().map(|step| step.factor.ln()).sum();
            let is_current = runs.last() == Some(&(samples.len() - 1));
            if let Some(last) = steps.last_mut() {
                last.is_open = is_current && drift.abs() > last.factor.ln().abs() / 2.0;
            }
            found.extend(steps);
        }
    }
    found.sort_by_key(|change| change.at);
    found
}

/// The noise between runs, from the distances between neighbours, which a step hardly moves. It is
/// taken larger the fewer there are.
fn scatter(samples: &[Sample], runs: &[usize]) -> f64 {
    if runs.len() < 2 {
        return 0.0;
    }
    let distances = runs.windows(2).map(|pair| (samples[pair[1]].value - samples[pair[0]].value).abs());
    median(distances) / MEDIAN_DISTANCE * (1.0 + 4.0 / runs.len() as f64)
}

/// The steps within one context.
fn watch(samples: &[Sample], runs: &[usize], measure: Measure) -> Vec<Change> {
    // Among so few runs, the step itself would pass for noise.
    let scatter = if runs.len() < 4 { 0.0 } else { scatter(samples, runs) };
    let step = least_step(measure).max(DEVIATIONS * scatter);
    // For one run, the step is also at least so many of that run's own deviations. A ratio's interval
    // assumes nothing of the noise, and so overstates it about twice.
    let (least_runs, most_increment, own_deviations) =
        if measure == Measure::Ratio { (5, 1.0 / 3.0, 1.5) } else { (1, 1.0, 3.0) };
    let level_of = |runs: &[usize]| median(runs.iter().map(|&at| samples[at].value));
    let (mut found, mut start, mut level) = (Vec::new(), 0, 0.0);
    // Upward and downward: the sum, and where it last left zero.
    let mut sums = [(0.0, 0); 2];
    for (now, sample) in runs.iter().map(|&at| samples[at]).enumerate() {
        let age = now - start;
        if age < least_runs {
            continue;
        }
        if age <= 8 || (age <= SETTLING_RUNS && age.is_power_of_two()) {
            level = level_of(&runs[start..now]);
        }
        let distance = (sample.value - level) / step.max(own_deviations * sample.noise);
        for ((sum, since), distance) in sums.iter_mut().zip([distance, -distance]) {
            *since = if *sum == 0.0 { now } else { *since };
            *sum = (*sum + (distance - 0.5).min(most_increment)).max(0.0);
        }
        if let Some(&(_, since)) = sums.iter().find(|(sum, _)| *sum > ALARM) {
            let factor = (level_of(&runs[since..=now]) - level).exp();
            found.push(Change { at: runs[since], factor, from_context: None, is_open: false });
            (start, sums) = (since, [(0.0, 0); 2]);
            level = level_of(&runs[since..=now]);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::synthetic::normal;

    /// A year of ratios with noise of 0.4%, and one night in fifty that is far off.
    fn year(seed: u64, level: impl Fn(usize) -> (u32, f64)) -> Vec<Sample> {
        let mut rng = fastrand::Rng::with_seed(seed);
        let sample = |day| {
            let (context, factor) = level(day);
            let deviation = if rng.u8(..50) == 0 { 0.03 } else { 0.004 };
            Sample { context, value: factor.ln() + deviation * normal(&mut rng), noise: 0.003 }
        };
        (0..365).map(sample).collect()
    }

    fn of(samples: &[Sample]) -> Vec<Change> {
        changes(samples, Measure::Ratio, |a, b| a / 10 == b / 10)
    }

    #[test]
    fn three_percent_is_found_within_three_runs_and_an_unchanged_year_is_quiet() {
        let is_found = |&seed: &u64| {
            let (day, factor) = (20 + seed as usize % 340, if seed % 2 == 0 { 1.03 } else { 1.0 / 1.03 });
            let samples = year(seed, |at| (0, if at < day { 1.0 } else { factor }));
            matches!(of(&samples[..day + 3])[..], [change] if change.is_open && change.at.abs_diff(day) <= 2)
        };
        let found = (0..400).filter(is_found).count();
        assert!(found >= 380, "{found}");
        let is_alarmed = |&seed: &u64| {
            let samples = year(seed, |_| (0, 1.0));
            (1..40).chain([365]).any(|days| !of(&samples[..days]).is_empty())
        };
        assert!((0..400).filter(is_alarmed).count() <= 4);
    }

    #[test]
    fn runners_that_take_turns_differ_once_and_hide_no_step() {
        let runner = |day: usize| if day % 3 == 2 { (10, 0.3) } else { (0, 1.0) };
        let found = of(&year(1, runner));
        assert!(matches!(found[..], [Change { at: 2, from_context: Some(0), .. }]), "{found:?}");
        let found = of(&year(1, |day| (runner(day).0, runner(day).1 * if day < 200 { 1.0 } else { 1.05 })));
        assert!(found.iter().any(|change| change.is_open && (198..203).contains(&change.at)), "{found:?}");
    }

    #[test]
    fn an_upgrade_is_compared_with_the_last_run_on_its_own_machine() {
        let found = of(&year(2, |day| [(0, 1.0), (10, 0.3), (1, 1.1)][(day / 100).min(2)]));
        assert_eq!((found.len(), found[1].at, found[1].from_context), (2, 200, Some(0)));
        assert!((found[1].factor - 1.1).abs() < 0.01);
    }

    #[test]
    fn a_shift_that_has_gone_back_is_closed_and_a_slow_drift_is_seen() {
        let found = of(&year(3, |day| (0, if (100..120).contains(&day) { 1.1 } else { 1.0 })));
        assert!(found.len() == 2 && found.iter().all(|change| !change.is_open), "{found:?}");
        assert!(
            of(&year(4, |day| (0, 1.0 + day as f64 / 3650.0))).last().is_some_and(|change| change.is_open)
        );
    }

    #[test]
    fn a_busy_night_is_not_laid_to_an_upgrade_and_a_new_machine_shows_in_times() {
        let times = |context| {
            [(0, 0.0), (context, 1.0)].map(|(context, value)| Sample { context, value, noise: 0.0 })
        };
        let found = |context| changes(&times(context), Measure::Time, |a, b| a / 10 == b / 10).len();
        assert_eq!((found(1), found(10)), (0, 1));
    }

    #[test]
    fn one_run_shows_a_change_of_instructions_and_none_shows_one_of_time() {
        let samples = [1.0, 1.02f64].map(|count| Sample { context: 0, value: count.ln(), noise: 0.0 });
        assert!(changes(&samples, Measure::Instructions, |_, _| true)[0].is_open);
        assert!(
            changes(&year(5, |day| (0, 1.0 + (day / 100) as f64)), Measure::Time, |_, _| true).is_empty()
        );
    }
}
