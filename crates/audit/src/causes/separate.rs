//! Cuts a lead down without losing its cause to another.
//!
//! With no model, all that a minimiser can keep is that the sides differ, so it slides to whichever
//! change has the smallest example. Each slide reveals that change, and the lead is then cut again
//! with it ruled out.

use dissent_oracles::Case;

use super::cause::{Cause, Strength};
use super::trace::Trace;

/// One lead, and the means to run it.
pub trait Trial {
    /// Cuts the lead down, through cases that still differ and whose trace `keeps` admits.
    fn minimise(&mut self, keeps: Option<&dyn Fn(&Trace) -> bool>) -> Case;
    /// What the lead runs before it is cut.
    fn lead_trace(&self) -> Option<Trace>;
    fn ordinary_trace(&self) -> Trace;
    fn cause(&self, example: &Case) -> Option<Cause>;
}

/// What the leads so far have shown.
#[derive(Default)]
pub struct Separator {
    known: Vec<Cause>,
    /// Changed code that a lead has been cut down around, to see if it is a cause of its own.
    tried: Trace,
}

impl Separator {
    /// The lead's smallest form, and a second example if the lead has another cause than that.
    pub fn separate(&mut self, trial: &mut impl Trial) -> Vec<Case> {
        let case = trial.minimise(None);
        let cause = trial.cause(&case);
        let second = cause.as_ref().and_then(|first| {
            self.learn(first);
            self.other_cause(trial, first)
        });
        [case].into_iter().chain(second).collect()
    }

    fn other_cause(&mut self, trial: &mut impl Trial, first: &Cause) -> Option<Case> {
        let lead = trial.lead_trace()?;
        let lacked: Vec<&Cause> = self.known.iter().filter(|cause| !cause.explains(&lead)).collect();
        let avoids_lacked = |trace: &Trace| !lacked.iter().any(|cause| cause.explains(trace));

        let is_explained = self.known.iter().any(|cause| cause.explains(&lead));
        let (case, cause) = if is_explained {
            // It may still hold a second trigger, in changed code that the smallest form has lost.
            let lost = &(&(&lead - &first.ran) - &trial.ordinary_trace()) - &self.tried;
            if lost.is_empty() {
                return None;
            }
            let case = trial.minimise(Some(&|trace| avoids_lacked(trace) && !trace.is_disjoint(&lost)));
            let cause = trial.cause(&case)?;
            self.tried.extend(&lost & &cause.ran);
            // Otherwise a harmless edit, kept beside a known cause, would be named as another.
            let is_apart = |known: &Cause| known.spots.is_disjoint(&cause.spots);
            if cause.strength != Strength::Sole || !self.known.iter().all(is_apart) {
                return None;
            }
            (case, cause)
        } else {
            let case = trial.minimise(Some(&avoids_lacked));
            let cause = trial.cause(&case)?;
            (case, cause)
        };
        self.learn(&cause);
        Some(case)
    }

    fn learn(&mut self, cause: &Cause) {
        if !cause.spots.is_empty() && self.known.iter().all(|known| known.spots != cause.spots) {
            self.known.push(cause.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::cause::{Controls, name};
    use super::super::trace::trace_of;
    use super::*;

    /// Whether the sides differ on an input, and the changed code that it runs.
    type Release = fn(&[u8]) -> (bool, String);

    struct Fake {
        release: Release,
        input: Vec<u8>,
    }

    impl Fake {
        fn trace(&self, input: &[u8]) -> Trace {
            trace_of(&(self.release)(input).1)
        }

        fn union(&self, inputs: impl Iterator<Item = Vec<u8>>) -> Option<Trace> {
            let agreeing = inputs.filter(|input| !(self.release)(input).0);
            agreeing.map(|input| self.trace(&input)).reduce(|a, b| &a | &b)
        }
    }

    impl Controls for Fake {
        fn agreeing(&self) -> Option<Trace> {
            let neighbours = (0..self.input.len()).map(|at| {
                let mut neighbour = self.input.clone();
                neighbour[at] = b'.';
                neighbour
            });
            self.union(neighbours.chain([[&self.input[..], b"."].concat(), b"plain".to_vec()]))
        }
        fn accepted(&self) -> Option<Trace> {
            self.agreeing()
        }
        fn ordinary(&self) -> Option<Trace> {
            self.union([b"plain".to_vec()].into_iter())
        }
        fn samples(&self) -> Vec<Trace> {
            self.ordinary().into_iter().collect()
        }
        fn earlier_steps(&self) -> Option<Trace> {
            None
        }
    }

    impl Trial for Fake {
        fn minimise(&mut self, keeps: Option<&dyn Fn(&Trace) -> bool>) -> Case {
            let primitive = dissent_oracles::primitive("bytes").unwrap();
            dissent_oracles::minimise(primitive, Case::new(0).bytes(&self.input), &mut |case| {
                (self.release)(case.field(0)).0 && keeps.is_none_or(|keeps| keeps(&self.trace(case.field(0))))
            })
        }
        fn lead_trace(&self) -> Option<Trace> {
            Some(self.trace(&self.input))
        }
        fn ordinary_trace(&self) -> Trace {
            self.ordinary().unwrap_or_default()
        }
        fn cause(&self, example: &Case) -> Option<Cause> {
            let around = Fake { release: self.release, input: example.field(0).to_vec() };
            Some(Cause::narrow(self.trace(example.field(0)), &around))
        }
    }

    fn classes(release: Release, lead: &str) -> Vec<String> {
        let mut trial = Fake { release, input: lead.into() };
        let examples = Separator::default().separate(&mut trial);
        examples.iter().map(|example| name(&trial.cause(example).unwrap().spots).unwrap()).collect()
    }

    fn spots(arms: &[(bool, &str)]) -> String {
        let taken: Vec<&str> = arms.iter().filter(|arm| arm.0).map(|arm| arm.1).collect();
        format!("f:1 g:5 {}", taken.join(" "))
    }

    #[test]
    fn a_lead_that_slides_to_another_change_gives_both() {
        let release: Release = |input| {
            let (is_empty, has_mark) = (input.is_empty(), input.contains(&b'!'));
            (is_empty || has_mark, spots(&[(is_empty, "f:2"), (has_mark, "g:6")]))
        };
        assert_eq!(classes(release, "so!"), ["app::f@2:5", "app::g@6:5"]);
    }

    #[test]
    fn a_trigger_is_found_behind_a_change_that_has_no_branch() {
        let release: Release = |input| {
            let has_mark = input.contains(&b'!');
            (input.is_empty() || has_mark, spots(&[(has_mark, "g:6")]))
        };
        assert_eq!(classes(release, "so!"), ["app::f@1:5+app::g@5:5", "app::g@6:5"]);
    }

    #[test]
    fn a_harmless_edit_that_a_lead_runs_is_no_second_change() {
        let release: Release = |input| {
            let has_mark = input.contains(&b'!');
            (has_mark, spots(&[(has_mark, "g:6"), (input.contains(&b'?'), "tidy:9")]))
        };
        assert_eq!(classes(release, "so?!"), ["app::g@6:5"]);
    }
}
