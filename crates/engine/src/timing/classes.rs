//! Which of a secret's classes can be timed in a subject. What a caller sees anyway can't leak by its time.

use anyhow::{Result, bail, ensure};
use dissent_oracles::{Caller, Case, Outcome, PLAIN, Secret, Status};
use dissent_subjects::Flavour;
use fastrand::Rng;

use super::target::Target;
use super::unmeasured::Unmeasured;

/// So many draws of a constructed class, and of its rival, must all end alike.
const DRAWS: usize = 3;

/// Those that the subject answers as it does their rivals. There is at least one.
pub fn usable(target: Target) -> Result<Vec<usize>> {
    let (secret, mut probes) = (target.declared(), target.lineup.probes(Flavour::Plain));
    let usable = answered_alike(secret, &mut |case| probes.call(target.subject, case, PLAIN));
    probes.check()?;
    usable
}

/// The usable ones, less those that only ask an earlier one's question at more cost.
pub fn timed(target: Target) -> Result<Vec<usize>> {
    let (secret, mut classes) = (target.declared(), usable(target)?);
    classes.dedup_by_key(|at| secret.question(*at));
    Ok(classes)
}

fn answered_alike(secret: &Secret, call: &mut dyn FnMut(&Case) -> Outcome) -> Result<Vec<usize>> {
    let usual = call(&secret.case(None, &mut Rng::with_seed(0)));
    ensure!(!usual.status.is_failure(), Unmeasured::Crashed(usual.detail));
    // That a library refuses a secret, even by a panic, is plain for all to see.
    let mut status_of = |case: Case| match call(&case) {
        Outcome { status: Status::Crash | Status::Hang, detail, .. } => bail!(Unmeasured::Crashed(detail)),
        outcome => Ok(outcome.status),
    };
    let mut usable = Vec::new();
    for at in 0..secret.fixed.len() {
        let dice = &mut Rng::with_seed(0);
        let is_usable = match secret.witness(at, dice) {
            None => {
                status_of(secret.case(Some(at), dice))? == usual.status && usual.status != Status::Unsupported
            }
            // A subject that refuses the class's key would refuse both sides alike, having decrypted nothing.
            Some(witness) => {
                status_of(witness)? == Status::Ok && {
                    let mut statuses = Vec::new();
                    for _ in 0..DRAWS {
                        statuses.push(status_of(secret.case(Some(at), dice))?);
                        statuses.push(status_of(secret.rival(at, dice))?);
                    }
                    statuses.dedup();
                    matches!(statuses[..], [Status::Ok | Status::Rejected])
                }
            }
        };
        usable.extend(is_usable.then_some(at));
    }
    ensure!(!usable.is_empty(), Unmeasured::NoUsableInput);
    Ok(usable)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of RSA's v1.5 decryption, in a subject that takes keys of so many bytes or more.
    fn names(least_bytes: usize, rejects_implicitly: bool) -> Result<Vec<&'static str>> {
        let rsa = dissent_oracles::primitive("rsa").unwrap();
        let operation = rsa.spec().operation("decrypt-pkcs1");
        let secret = rsa.secrets().iter().find(|secret| Some(secret.operation) == operation).unwrap();
        let mut decrypt = |case: &Case| match rsa.read(case).expected(0) {
            _ if case.field(1).len() < least_bytes => Outcome::rejected(),
            _ if rejects_implicitly => Outcome::ok(Vec::new()),
            expected => expected.unwrap(),
        };
        Ok(answered_alike(secret, &mut decrypt)?.into_iter().map(|at| secret.fixed[at].name).collect())
    }

    #[test]
    fn valid_is_set_against_invalid_only_where_the_caller_is_not_told_which_it_was() {
        assert!(names(0, true).unwrap().contains(&"valid-752"));
        let explicit = names(0, false).unwrap();
        assert!(!explicit.iter().any(|name| name.starts_with("valid")), "{explicit:?}");
        assert!(explicit.contains(&"no-separator-752") && explicit.contains(&"zero-message-752"));
    }

    #[test]
    fn the_refusal_of_a_key_is_never_timed_in_place_of_a_decryption() {
        assert!(names(256, false).unwrap().iter().all(|name| name.ends_with("-2048")));
        assert_eq!(names(512, false).unwrap_err().downcast_ref(), Some(&Unmeasured::NoUsableInput));
    }
}
