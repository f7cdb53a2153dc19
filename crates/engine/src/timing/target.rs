//! What is measured, and the names of its units in the ledger.

use dissent_oracles::Secret;
use dissent_results::{SecretTest, Step, Unit};

use crate::campaign::Lineup;

/// One secret in one subject.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub lineup: &'a Lineup<'a>,
    pub subject: usize,
    /// Its position among the primitive's secrets.
    pub secret: usize,
}

impl<'a> Target<'a> {
    pub fn declared(&self) -> &'a Secret {
        &self.lineup.judge.primitive.secrets()[self.secret]
    }

    pub fn label(&self) -> &'a str {
        &self.lineup.subjects[self.subject].label
    }

    pub fn operation(&self) -> &'a str {
        &self.lineup.spec().operations[usize::from(self.declared().operation)].name
    }

    pub fn field(&self) -> &'a str {
        self.declared().field_name(self.lineup.spec())
    }

    /// Each fixed class is a test of its own.
    pub fn tests(&self) -> u32 {
        self.declared().tests()
    }

    /// Its row in a report, with no method's result yet.
    pub fn untested(&self) -> SecretTest {
        SecretTest {
            subject: self.label().to_owned(),
            primitive: self.lineup.spec().name.clone(),
            operation: self.operation().to_owned(),
            secret: self.field().to_owned(),
            timing: None,
            taint: None,
            taint_failed: false,
            traces: None,
        }
    }

    pub fn unit(&self, step: Step) -> Unit {
        let part = format!("{} {}", self.operation(), self.field());
        primitive_unit(self.lineup, step).subject(self.label()).part(part)
    }
}

pub fn operation_unit(lineup: &Lineup, step: Step, subject: usize, operation: u16) -> Unit {
    let operation = &lineup.spec().operations[usize::from(operation)].name;
    primitive_unit(lineup, step).subject(&lineup.subjects[subject].label).part(operation)
}

pub fn primitive_unit(lineup: &Lineup, step: Step) -> Unit {
    Unit { package: lineup.audited.clone(), ..Unit::new(step).primitive(&lineup.spec().name) }
}
