//! Every lead ends as a finding, or in the ledger.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::SeqCst;

use dissent_oracles::{Case, Kind, Outcome, Status};
use dissent_results::{Disposition, End, Fault, Needs, Note, Verdict};

use super::fake::{Context, Fake, NEW, case, echo, input_of, lead, shortfalls};
use crate::campaign::race;

fn unconfirmed(observed: Status) -> End {
    End::Failed(Fault::Unconfirmed { observed })
}

/// With a key that is none, the model allows any answer, and two calls may differ.
fn randomised() -> Case {
    let spec = dissent_oracles::primitive("ecdsa-p256").unwrap().spec();
    let operation = spec.operation("sign-randomised").unwrap();
    let fields = &spec.operations[usize::from(operation)].fields;
    fields.iter().fold(Case::new(operation), |case, field| case.blank(&field.kind))
}

fn panics_seldom(context: &Context, _: &[u8]) -> Outcome {
    if context.one_in(150) { Status::Panic.into() } else { Outcome::rejected() }
}

fn rejects(_: &Context, _: &[u8]) -> Outcome {
    Outcome::rejected()
}

#[test]
fn a_change_is_confirmed_and_cut_down_to_its_trigger() {
    let fake = Fake::new(echo, |_, input| Outcome::ok(if input.contains(&b'!') { b"" } else { input }));
    let report = fake.follow([lead(case(b"a long input! with more"), Status::Ok)]);
    let [finding] = &report.findings[..] else { panic!("{} findings", report.findings.len()) };
    assert_eq!((finding.status, input_of(finding)), (Disposition::New, b"!".to_vec()));
    assert_eq!(shortfalls(&report), []);
}

#[test]
fn crashes_that_both_sides_share_do_not_use_up_the_turns_of_a_new_one() {
    let fake = Fake::new(
        |_, input| if input.starts_with(b"old") { Status::Crash.into() } else { Outcome::ok(input) },
        |_, input| if input.len() >= 3 { Status::Crash.into() } else { Outcome::ok(input) },
    );
    let shared = || (0..10).map(|at| lead(case(&[b'o', b'l', b'd', at]), Status::Crash));
    let report = fake.follow(shared());
    assert_eq!((report.findings[0].status, report.verdict()), (Disposition::Shared, Verdict::Pass));
    let report = fake.follow(shared().chain([lead(case(b"new"), Status::Crash)]));
    assert_eq!(report.verdict(), Verdict::Findings);
}

#[test]
fn a_lead_that_never_shows_again_leaves_the_run_incomplete() {
    let report = Fake::new(echo, echo).follow([lead(case(b"once"), Status::Ok)]);
    assert_eq!((shortfalls(&report), report.verdict()), (vec![unconfirmed(Status::Ok)], Verdict::Incomplete));
}

#[test]
fn so_does_one_on_a_randomised_operation() {
    let report = Fake::of("ecdsa-p256", rejects, rejects).follow([lead(randomised(), Status::Panic)]);
    assert_eq!(shortfalls(&report), [unconfirmed(Status::Panic)]);
}

#[test]
fn a_flood_of_one_kind_of_lead_crowds_out_no_other() {
    let flood = (0..300u16).map(|at| lead(case(&at.to_le_bytes()), Status::Ok));
    let report = Fake::new(echo, echo).follow(flood.chain([lead(case(b"last"), Status::Panic)]));
    assert_eq!(shortfalls(&report), [End::Failed(Fault::TooManyLeads), unconfirmed(Status::Panic)]);
}

#[test]
fn a_lead_that_the_old_side_explains_excuses_no_other() {
    let old_wavers = |context: &Context, input: &[u8]| match input == b"old" && context.calls() > 100 {
        true => Outcome::ok([]),
        false => Outcome::ok(input),
    };
    let new_wavers = |context: &Context, input: &[u8]| match input == b"new" && context.calls() > 100 {
        true => Outcome::ok([]),
        false => Outcome::ok(input),
    };
    let leads = || [b"old", b"new"].map(|input| lead(case(input), Status::Ok));
    let report = Fake::new(old_wavers, new_wavers).follow(leads());
    assert!(matches!(report.notes[..], [Note::OldSideKeepsState { .. }]));
    assert!(matches!(report.findings[0].needs, Some(Needs::EarlierCalls { rounds: 101, .. })));
    assert_eq!((report.verdict(), shortfalls(&report)), (Verdict::Findings, vec![]));
    assert_eq!(shortfalls(&Fake::new(old_wavers, echo).follow(leads())), [unconfirmed(Status::Ok)]);
}

#[test]
fn a_rare_fault_is_shared_if_the_old_side_has_it_and_new_if_not() {
    let fake = Fake::of("ecdsa-p256", panics_seldom, panics_seldom);
    for _ in 0..10 {
        let report = fake.follow([lead(randomised(), Status::Panic)]);
        assert_eq!((report.findings[0].status, report.verdict()), (Disposition::Shared, Verdict::Pass));
    }
    let report = Fake::of("ecdsa-p256", rejects, panics_seldom).follow([lead(randomised(), Status::Panic)]);
    assert_eq!(report.verdict(), Verdict::Findings);
}

#[test]
fn shared_scratch_space_is_a_race_however_short_the_time() {
    static SCRATCH: AtomicU8 = AtomicU8::new(0);
    let racy = |_: &Context, input: &[u8]| {
        SCRATCH.store(input[0], SeqCst);
        (0..200).for_each(|_| std::hint::spin_loop());
        Outcome::ok([SCRATCH.load(SeqCst)])
    };
    let samples = [b"a", b"b"].map(|input| (case(input), Outcome::ok(input)));
    let report = Fake::new(echo, racy).triage(|triage, report| race::check(triage, NEW, &samples, 0, report));
    assert_eq!((report.findings[0].kind, report.findings[0].status), (Kind::Race, Disposition::New));
    let report = Fake::new(echo, echo).triage(|triage, report| race::check(triage, NEW, &samples, 0, report));
    assert_eq!((report.verdict(), shortfalls(&report)), (Verdict::Pass, vec![]));
}

#[test]
fn a_lead_that_comes_when_the_time_for_confirming_is_up_leaves_the_run_incomplete() {
    let report = Fake::new(echo, rejects).triage(|triage, report| {
        triage.time_left = std::time::Duration::ZERO;
        triage.follow(lead(case(b"late"), Status::Rejected), report)
    });
    assert_eq!((report.findings.len(), shortfalls(&report)), (0, vec![End::Failed(Fault::TooManyChanges)]));
}
