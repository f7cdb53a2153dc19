//! A difference counts only where the old side agrees with itself.

use std::sync::atomic::Ordering::Relaxed;

use dissent_oracles::{Outcome, Status};
use dissent_results::{End, Fault, Report, Skip, Verdict};

use super::fake::{Context, Fake, Function, case, echo, input_of, lead, shortfalls};
use crate::campaign::varying;

fn in_either_order(is_reversed: bool, input: &[u8]) -> Outcome {
    let mut bytes = input.to_vec();
    if is_reversed {
        bytes.reverse();
    }
    Outcome::ok(bytes)
}

fn by_call(context: &Context, input: &[u8]) -> Outcome {
    in_either_order(context.one_in(2), input)
}

fn by_process(context: &Context, input: &[u8]) -> Outcome {
    in_either_order(context.process.is_multiple_of(2), input)
}

/// Follows a hundred leads of noise and then `more`, and looks through the `corpus`.
fn search(old: Function, new: Function, more: Option<(&[u8], Status)>, corpus: &[&[u8]]) -> Report {
    Fake::new(old, new).triage(|triage, report| {
        let noise = (0..100).map(|at| lead(case(&[at, 200]), Status::Ok));
        for lead in noise.chain(more.map(|(input, observed)| lead(case(input), observed))) {
            triage.follow(lead, report)?;
        }
        let corpus: Vec<_> = corpus.iter().map(|input| case(input)).collect();
        varying::compare_steady_cases(triage, &corpus, &[], report)
    })
}

#[test]
fn an_answer_that_varies_on_both_sides_is_listed_and_passes() {
    for function in [by_call, by_process] {
        let report = search(function, function, None, &[b"a", b"ab"]);
        assert_eq!((report.findings.len(), report.verdict()), (0, Verdict::Pass));
        assert!(matches!(shortfalls(&report)[..], [End::Skipped(Skip::Varies { .. })]));
    }
}

#[test]
fn noise_hides_no_change_on_a_steady_input_even_if_no_worker_reported_it() {
    let changed = |context: &Context, input: &[u8]| {
        if input == b"xyx" { Outcome::ok([]) } else { by_process(context, input) }
    };
    let reported = search(by_process, changed, Some((b"xyx", Status::Ok)), &[b"a"]);
    let unreported = search(by_process, changed, None, &[b"a", b"ab", b"xyx"]);
    for report in [reported, unreported] {
        assert_eq!((report.verdict(), input_of(&report.findings[0])), (Verdict::Findings, b"xyx".to_vec()));
    }
}

#[test]
fn a_new_panic_counts_on_an_input_whose_value_varies() {
    let panics = |context: &Context, input: &[u8]| {
        if input == b"xy" { Status::Panic.into() } else { by_call(context, input) }
    };
    assert_eq!(search(by_call, panics, Some((b"xy", Status::Panic)), &[b"a"]).verdict(), Verdict::Findings);
}

#[test]
fn an_answer_that_always_varies_was_never_compared() {
    let address = |context: &Context, _: &[u8]| Outcome::ok(context.process.to_le_bytes());
    assert_eq!(shortfalls(&search(address, address, None, &[b"a"])), [End::Failed(Fault::AlwaysVaries)]);
}

#[test]
fn the_old_side_is_asked_to_agree_with_itself_once_for_each_change() {
    let starts = |leads: u8| {
        let fake = Fake::new(echo, |_, _| Outcome::ok(vec![7]));
        let report = fake.follow((0..leads).map(|at| lead(case(&[at, 200]), Status::Ok)));
        assert_eq!(report.verdict(), Verdict::Findings);
        fake.starts.load(Relaxed)
    };
    assert!(starts(1) > 20);
    assert!(starts(4) - starts(1) < 20);
}
