//! Says which of the crates that changed under one harness a finding is laid to.

use super::cause::{Cause, Strength};

/// Each costs a build.
pub const MOST_SINGLE_BUMPS: usize = 4;

/// A changed crate, as the example's trace shows it.
pub struct Candidate {
    pub name: String,
    /// It has changes that no trace can show, and its code may have run.
    pub has_unseen_changes: bool,
}

/// What the example gives when one crate is bumped and the others aren't.
#[derive(Clone, Copy, PartialEq)]
pub enum Alone {
    NewAnswer,
    OldAnswer,
    /// A third answer, or that subject can't be built.
    Unknown,
}

#[derive(Debug, PartialEq)]
pub struct Blame {
    /// The guilty crate, or the likeliest. Absent if nothing points to one.
    pub package: Option<String>,
    /// Empty if the guilty crate is known. Otherwise all that can't be cleared.
    pub suspects: Vec<String>,
}

/// `cause` is absent if the example couldn't be traced.
pub fn blame(candidates: &[Candidate], cause: Option<&Cause>, mut alone: impl FnMut(&str) -> Alone) -> Blame {
    let ran = |name: &str| cause.is_some_and(|cause| cause.ran.iter().any(|spot| spot.package == name));
    let tells = |name: &str| cause.is_some_and(|cause| cause.spots.iter().any(|spot| spot.package == name));
    let mut suspects: Vec<String> = candidates
        .iter()
        .filter(|candidate| candidate.has_unseen_changes || ran(&candidate.name))
        .map(|candidate| candidate.name.clone())
        .collect();
    if suspects.is_empty() {
        // Something changed the answer, so the traces have missed it.
        suspects = candidates.iter().map(|candidate| candidate.name.clone()).collect();
    }
    suspects.sort();
    suspects.dedup();

    // A line that tells may only be handling a value that another crate changed, so it settles nothing.
    let mut likeliest_first = suspects.clone();
    likeliest_first.sort_by_key(|name| (!tells(name), !ran(name)));
    for name in likeliest_first.iter().take(MOST_SINGLE_BUMPS) {
        if suspects.len() == 1 {
            break;
        }
        // One that changes nothing alone stays a suspect, as two bumps may do together what neither does.
        if alone(name) == Alone::NewAnswer {
            suspects = vec![name.clone()];
        }
    }
    match suspects.len() {
        0 | 1 => Blame { package: suspects.pop(), suspects: Vec::new() },
        _ => Blame { package: likeliest_first.into_iter().find(|name| tells(name)), suspects },
    }
}

/// Where the two sides' hosts differ as well, whether a finding may be the host's doing.
/// One whose trace failed stays with the guest, since a fault of ours must pass nothing.
pub fn may_be_the_hosts(cause: Option<&Cause>) -> bool {
    cause.is_some_and(|cause| cause.strength != Strength::Sole)
}

#[cfg(test)]
mod tests {
    use super::super::trace::trace_of;
    use super::*;

    fn candidates(with_unseen_changes: &[&str]) -> Vec<Candidate> {
        let candidate = |name: &str| Candidate {
            name: name.to_owned(),
            has_unseen_changes: with_unseen_changes.contains(&name),
        };
        ["aaa", "mmm", "zzz"].map(candidate).into()
    }

    fn cause(ran: &str, spots: &str) -> Cause {
        Cause { ran: trace_of(ran), spots: trace_of(spots), strength: Strength::Sole }
    }

    fn guilty(name: &str) -> Blame {
        Blame { package: Some(name.to_owned()), suspects: Vec::new() }
    }

    #[test]
    fn the_only_crate_whose_changed_lines_ran_is_guilty_without_a_build() {
        let found = blame(&candidates(&[]), Some(&cause("aaa/f:1", "aaa/f:1")), |_| unreachable!());
        assert_eq!(found, guilty("aaa"));
    }

    #[test]
    fn a_single_bump_outweighs_the_lines() {
        let alone = |name: &str| if name == "aaa" { Alone::NewAnswer } else { Alone::OldAnswer };
        assert_eq!(blame(&candidates(&[]), Some(&cause("aaa/f:1 zzz/g:2", "zzz/g:2")), alone), guilty("aaa"));
    }

    #[test]
    fn no_crate_that_may_have_done_it_is_cleared() {
        let lines = cause("zzz/g:2", "zzz/g:2");
        for answer in [Alone::Unknown, Alone::OldAnswer] {
            let found = blame(&candidates(&["aaa"]), Some(&lines), |_| answer);
            assert_eq!(found.package.as_deref(), Some("zzz"));
            assert_eq!(found.suspects, ["aaa", "zzz"]);
        }
        let found = blame(&candidates(&[]), None, |_| Alone::Unknown);
        assert_eq!((found.package, found.suspects.len()), (None, 3));
    }

    #[test]
    fn a_guest_answers_only_for_what_its_lines_tell_and_for_what_was_not_traced() {
        assert!(may_be_the_hosts(Some(&Cause::untold(trace_of("")))));
        assert!(may_be_the_hosts(Some(&Cause::untold(trace_of("f:1")))));
        assert!(!may_be_the_hosts(Some(&cause("f:1 f:2", "f:2"))));
        assert!(!may_be_the_hosts(None));
    }
}
