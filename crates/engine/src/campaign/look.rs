//! What leads look like. Those with one look probably have one cause, so only a few are followed.

use dissent_oracles::calls::Program;
use dissent_oracles::{Kind, PLAIN, Status};
use dissent_results::{Step, Unit};

use super::runner::Runner;
use crate::worker::protocol::ReportedLead;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Look {
    pub subject: usize,
    pub kind: Kind,
    pub operation: u16,
    pub route: u16,
    /// Empty for a hang. Each costs seconds, so its class makes no difference to how many are followed.
    pub class: &'static str,
    /// The one that a program ends in.
    pub function: Option<usize>,
    pub observed: Status,
    pub is_new: bool,
}

impl Look {
    pub fn of(runner: &dyn Runner, lead: &ReportedLead) -> Self {
        let &ReportedLead { subject, kind, route, observed, is_new, .. } = lead;
        let class = if kind == Kind::Hang { "" } else { runner.judge().primitive.read(&lead.case).class() };
        let program = runner.judge().primitive.interface().and_then(|it| Program::read(it, &lead.case));
        let function = program.and_then(|program| Some(program.steps.last()?.function));
        Look { subject, kind, operation: lead.case.operation(), route, class, function, observed, is_new }
    }

    pub fn unit(&self, runner: &dyn Runner) -> Unit {
        let operation = &runner.spec().operations[usize::from(self.operation)];
        let route = if self.route == PLAIN { "" } else { operation.route_name(self.route) };
        let mut names = match runner.judge().primitive.interface().zip(self.function) {
            Some((interface, at)) => vec![interface.functions[at].name.as_str(), self.kind.name()],
            None => vec![operation.name.as_str(), route, self.class, self.kind.name()],
        };
        names.retain(|name| !name.is_empty());
        runner.unit(Step::Lead, runner.answerable_for(self.subject)).part(names.join(" "))
    }
}
