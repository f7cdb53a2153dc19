//! No number of side effects that both sides have hides a new one.

use dissent_oracles::Outcome;
use dissent_results::{Disposition, End, Fault, Remark, Report};

use super::fake::{Context, Fake, Function, NEW, OLD, case, echo, reading};
use crate::campaign::effects::Effects;
use crate::worker::BlockedCall;

fn reads_settings(context: &Context, input: &[u8]) -> Outcome {
    (0..40).for_each(|at| context.read_file(&at.to_string()));
    Outcome::ok(input)
}

fn reads_secret_too(context: &Context, input: &[u8]) -> Outcome {
    let outcome = reads_settings(context, input);
    context.read_file("secret");
    outcome
}

/// `seen` is whom the search took for the reader of each file.
fn report(old: Function, new: Function, seen: impl IntoIterator<Item = (usize, String)>) -> (Report, End) {
    let (mut effects, mut end) = (Effects::default(), End::Open);
    for (subject, name) in seen {
        effects.add(BlockedCall { effect: reading(&name), subject, case: Some(case(b"")), step: 0 });
    }
    let report =
        Fake::new(old, new).triage(|triage, report| effects.report(triage, report).map(|it| end = it));
    (report, end)
}

fn settings(subject: usize) -> impl Iterator<Item = (usize, String)> {
    (0..40).map(move |at| (subject, at.to_string()))
}

#[test]
fn a_new_side_effect_is_found_behind_forty_shared_ones_whoever_seemed_to_have_it() {
    for suspect in [NEW, OLD] {
        let seen = settings(OLD).chain(settings(NEW)).chain([(suspect, "secret".to_owned())]);
        let (report, _) = report(reads_settings, reads_secret_too, seen);
        let finding = &report.findings[0];
        assert_eq!((finding.status, finding.blocked.as_deref()), (Disposition::New, Some("openat(/secret)")));
    }
    let (report, end) = report(reads_settings, reads_settings, settings(OLD).chain(settings(NEW)));
    assert_eq!((report.findings[0].status, end), (Disposition::Shared, End::Ran { covered: 80 }));
}

#[test]
fn one_finding_names_or_counts_all_the_calls_of_its_kind() {
    let (report, _) = report(echo, reads_settings, settings(NEW));
    let [Remark::AlsoBlocked { calls, unnamed }] = &report.findings[0].remarks[..] else { panic!("no list") };
    assert_eq!(1 + calls.len() + unnamed, 40);
}

#[test]
fn more_than_can_be_kept_leave_the_run_incomplete() {
    let (_, end) = report(echo, reads_settings, (0..5000).map(|at| (NEW, at.to_string())));
    assert_eq!(end, End::Failed(Fault::TooManySideEffects));
}
