//! The measuring functions, end to end. Nothing here depends on how long a call takes.

use std::time::Duration;

use dissent_timing::cost::{self, CostOptions, Sides};
use dissent_timing::latency::{self, LatencyOptions};
use dissent_timing::leak::{self, Detection, GrowthOptions, LeakOptions};
use dissent_timing::{Budget, Error, parallelism};

#[test]
fn the_sink_gets_every_pair_and_the_budget_is_kept_to_a_batch() {
    let options = LeakOptions { search: Budget::samples(3000), ..LeakOptions::default() };
    let mut exported = 0;
    let mut sink = |batch: &[_]| exported += batch.len() as u64;
    let report = leak::detect(&mut |_| (), &mut |_| vec![], &options, Some(&mut sink)).unwrap();
    assert_eq!(exported, report.search_pairs + report.sizing_pairs);
    assert!(report.search_pairs < 3000 + 1024 && exported > 0);
}

#[test]
fn no_time_is_inconclusive() {
    let options = LeakOptions { search: Budget::time(Duration::ZERO), ..LeakOptions::default() };
    let report = leak::detect(&mut |_| (), &mut |_| vec![], &options, None).unwrap();
    assert_eq!(report.detection, Detection::Inconclusive { bound_ns: None });
}

#[test]
fn old_and_new_are_called_equally_often() {
    let options = GrowthOptions { budget: Budget::samples(1000), ..GrowthOptions::default() };
    let (mut old, mut new) = (0, 0);
    leak::compare(&mut |_| old += 1, &mut |_| new += 1, &mut |_| vec![0], &options).unwrap();
    assert!(old == new && old >= 2000);
}

#[test]
fn costs_are_reported_by_increasing_size() {
    let options = CostOptions { budget: Budget::samples(56), ..CostOptions::default() };
    let compare = |sizes: &[usize]| {
        let (mut baseline, mut control, mut other) = (|_: &_| (), |_: &_| (), |_: &_| ());
        let sides = Sides { baseline: &mut baseline, control: &mut control, candidates: vec![&mut other] };
        cost::compare(sides, sizes, &mut |size| vec![0; size], &options)
    };
    let sizes = compare(&[64, 8]).unwrap().candidates.remove(0).sizes;
    let found: Vec<_> = sizes.iter().map(|at| (at.size_bytes, at.ratio.is_some())).collect();
    assert_eq!(found, [(8, true), (64, true)]);
    assert_eq!(compare(&[]), Err(Error::Empty("input sizes")));
}

#[test]
fn latency_covers_each_set_and_refuses_an_empty_one() {
    let options = LatencyOptions { budget: Budget::samples(3), eviction_bytes: 4096, seed: 0 };
    let set = [vec![1], vec![2, 3]];
    let results = latency::measure(&mut |_| (), &[&set, &set], &options).unwrap();
    assert_eq!(results.iter().map(|set| set.evicted.calls).collect::<Vec<_>>(), [3, 3]);
    assert_eq!(latency::measure(&mut |_| (), &[&set, &[]], &options), Err(Error::Empty("inputs")));
}

#[test]
fn usage_counts_its_calls() {
    assert_eq!(parallelism::measure(&mut |_| (), &[], None, Budget::samples(5)).calls, 5);
}
