//! Closes the units of a search, by what it really compared.

use dissent_oracles::{PLAIN, Status};
use dissent_results::{End, Fault, Note, Report, Skip, Step, Unit};

use super::obstacles::{Extent, Obstacles};
use super::runner::Runner;
use crate::worker::{Counts, Tally};

/// A subject that had more than this part of an operation's cases kept from it wasn't tested on it.
const WITHHELD_DIVISOR: u64 = 3;
/// The report says so if less than this part of an operation's cases were accepted.
const ACCEPTED_DIVISOR: u64 = 100;

pub struct Account<'a> {
    pub runner: &'a dyn Runner,
    /// The one operation that the user asked for.
    pub operation: Option<u16>,
    pub tally: &'a Tally,
    /// For each subject, the operations and routes that it offers.
    pub offers: &'a [Vec<(u16, u16)>],
    pub obstacles: &'a Obstacles,
}

/// Plans the units that [`Account::close`] closes.
pub fn plan(runner: &dyn Runner, operation: Option<u16>, report: &mut Report) {
    for subject in judged(runner) {
        report.ledger.plan(&runner.unit(Step::Search, subject));
    }
    for operation in wanted(runner, operation) {
        report.ledger.plan(&operation_unit(runner, operation));
    }
}

/// All operations, or the `only` one.
pub fn wanted(runner: &dyn Runner, only: Option<u16>) -> impl Iterator<Item = u16> + use<> {
    let all = (0..runner.spec().operations.len()).map(|at| at as u16);
    all.filter(move |&at| only.is_none_or(|only| only == at))
}

impl Account<'_> {
    /// Call it once the findings are in.
    pub fn close(&self, report: &mut Report) {
        for operation in wanted(self.runner, self.operation) {
            self.close_operation(operation, report);
        }
        for subject in judged(self.runner) {
            report.ledger.close(&self.runner.unit(Step::Search, subject), self.end_of_subject(subject));
            for operation in wanted(self.runner, self.operation) {
                if let Some(end) = self.shortfall(subject, operation, report) {
                    report.ledger.close(&self.runner.operation_unit(Step::Search, subject, operation), end);
                }
                self.list_lost_routes(subject, operation, report);
            }
        }
    }

    fn close_operation(&self, operation: u16, report: &mut Report) {
        let runner = self.runner;
        let counts = sum(judged(runner).map(|subject| self.tally.of(subject, operation)));
        let end = match judged(runner).any(|subject| self.offers(subject, operation)) {
            true if counts.accepted() > 0 => End::Ran { covered: counts.answered() },
            true => End::Failed(Fault::NeverAccepted),
            false if self.operation.is_some() => End::Failed(Fault::NotOffered),
            // An audit is of what the library offers.
            false if runner.audited().is_some() => End::Ran { covered: 0 },
            false => End::Skipped(Skip::NotOffered),
        };
        let unit = operation_unit(runner, operation);
        report.ledger.close(&unit, end);
        let (accepted, answered) = (counts.accepted(), counts.answered());
        if accepted > 0 && accepted < answered / ACCEPTED_DIVISOR {
            report.note(Note::FewAccepted { unit, accepted, answered });
        }
    }

    fn end_of_subject(&self, subject: usize) -> End {
        let operations = || wanted(self.runner, self.operation);
        let counts = sum(operations().map(|operation| self.tally.of(subject, operation)));
        let old = self.runner.baseline(subject);
        if !operations().any(|operation| self.offers(subject, operation)) && old.is_none() {
            End::Skipped(Skip::OperationNotOffered)
        } else if counts.answered() == 0 {
            End::Failed(Fault::NoAnswer)
        } else if old.is_some() && counts.compared() == 0 {
            End::Failed(Fault::NoComparison)
        } else {
            End::Ran { covered: counts.answered() }
        }
    }

    /// What kept one operation of a subject from being tested in full.
    fn shortfall(&self, subject: usize, operation: u16, report: &Report) -> Option<End> {
        let counts = self.tally.of(subject, operation);
        let (withheld, answered) = (counts.withheld(), counts.answered());
        let (extent, old) = (self.obstacles.extent(subject, operation), self.runner.baseline(subject));
        let is_lost = !self.offers(subject, operation) && old.is_some_and(|old| self.offers(old, operation));
        if extent == Extent::All {
            Some(End::Failed(Fault::SetAside))
        } else if withheld > withheld.saturating_add(answered) / WITHHELD_DIVISOR {
            Some(End::Failed(Fault::Withheld { withheld, answered }))
        } else if is_lost && !self.has_withdrawal(subject, operation, report) {
            Some(End::Failed(Fault::OnlyOldSide))
        } else if old.is_some() && answered > 0 && counts.compared() == 0 {
            Some(End::Skipped(Skip::OnlyNewSide))
        } else {
            (extent == Extent::Similar).then_some(End::Skipped(Skip::Withheld { withheld, answered }))
        }
    }

    /// A finding tells of the loss already, and the user can accept that.
    fn has_withdrawal(&self, subject: usize, operation: u16, report: &Report) -> bool {
        let spec = self.runner.spec();
        report.findings.iter().any(|finding| {
            (finding.subject.as_str(), &finding.primitive) == (self.runner.label(subject), &spec.name)
                && spec.operation(&finding.call.operation) == Some(operation)
                && finding.observed.as_ref().is_some_and(|observed| observed.status == Status::Unsupported)
        })
    }

    /// A route that is gone has no new code to test, and a caller of it no longer compiles.
    fn list_lost_routes(&self, subject: usize, operation: u16, report: &mut Report) {
        let Some(old) = self.runner.baseline(subject).filter(|_| self.offers(subject, operation)) else {
            return;
        };
        let declared = &self.runner.spec().operations[usize::from(operation)];
        for &(_, route) in self.offered(old).iter().filter(|offer| offer.0 == operation) {
            if !self.offered(subject).contains(&(operation, route)) {
                let part = format!("{} {}", declared.name, declared.route_name(route));
                let unit = self.runner.unit(Step::Search, subject).part(part);
                let end = if route == PLAIN {
                    End::Failed(Fault::OnlyOldSide)
                } else {
                    End::Skipped(Skip::RouteGone)
                };
                report.ledger.close(&unit, end);
            }
        }
    }

    fn offers(&self, subject: usize, operation: u16) -> bool {
        self.offered(subject).iter().any(|offer| offer.0 == operation)
    }

    fn offered(&self, subject: usize) -> &[(u16, u16)] {
        self.offers.get(subject).map_or(&[], Vec::as_slice)
    }
}

fn operation_unit(runner: &dyn Runner, operation: u16) -> Unit {
    runner.shared_unit(Step::Search).part(&runner.spec().operations[usize::from(operation)].name)
}

fn judged(runner: &dyn Runner) -> impl Iterator<Item = usize> {
    (0..runner.judge().roles.len()).filter(move |&subject| !runner.is_old_side(subject))
}

fn sum(counts: impl Iterator<Item = Counts>) -> Counts {
    counts.fold(Counts::default(), Counts::plus)
}
