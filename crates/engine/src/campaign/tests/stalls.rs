//! A call that takes seconds is a finding, and a busy machine is none.

use dissent_oracles::{Kind, Outcome, Status};
use dissent_results::{Disposition, End, Fault, Report, Skip, Verdict};

use super::fake::{Context, Fake, Function, case, echo, input_of, lead, shortfalls};

/// It takes these times, by the clock and of its own, on inputs that hold a `!`.
fn slow<const CLOCK_MS: u64, const OWN_MS: u64>(context: &Context, input: &[u8]) -> Outcome {
    if input.contains(&b'!') {
        context.take(CLOCK_MS, OWN_MS);
    }
    Outcome::ok(input)
}

fn after_stalls(count: u8, old: Function, new: Function) -> Report {
    Fake::new(old, new).follow((0..count).map(|at| lead(case(&[at, b'!', b'x']), Status::Hang)))
}

#[test]
fn a_stall_that_the_old_side_lacks_is_a_finding_on_an_idle_or_a_busy_machine() {
    for new in [slow::<1200, 1200>, slow::<2000, 250>, slow::<60_000, 60_000>] {
        let report = after_stalls(1, echo, new);
        let finding = &report.findings[0];
        assert_eq!(
            (finding.kind, finding.status, input_of(finding)),
            (Kind::Hang, Disposition::New, b"!".to_vec())
        );
    }
}

#[test]
fn a_stall_of_both_sides_is_shared_on_whichever_side_of_the_limit_they_fall() {
    for old in [slow::<900, 900>, slow::<2000, 2000>] {
        let report = after_stalls(1, old, slow::<1500, 1500>);
        assert_eq!((report.findings[0].status, report.verdict()), (Disposition::Shared, Verdict::Pass));
    }
}

#[test]
fn a_shared_stall_hides_no_new_one() {
    let old = |context: &Context, input: &[u8]| match input.first() {
        Some(0) => slow::<2000, 2000>(context, input),
        _ => echo(context, input),
    };
    assert_eq!(after_stalls(2, old, slow::<2000, 2000>).verdict(), Verdict::Findings);
}

#[test]
fn a_call_that_a_busy_machine_draws_out_is_no_finding() {
    let report = after_stalls(5, slow::<300, 200>, slow::<3000, 220>);
    assert_eq!((report.findings.len(), shortfalls(&report)), (0, vec![]));
}

#[test]
fn stalls_that_never_come_back_pass_only_if_they_are_few() {
    assert_eq!(shortfalls(&after_stalls(1, echo, echo)), [End::Skipped(Skip::PassingStall)]);
    let unconfirmed = Fault::Unconfirmed { observed: Status::Hang };
    assert_eq!(shortfalls(&after_stalls(3, echo, echo)), [End::Failed(unconfirmed)]);
}
