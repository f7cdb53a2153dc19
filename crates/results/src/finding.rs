//! A finding, as reports and files have it. Every name here is a part of the published format.

use std::collections::BTreeMap;
use std::path::PathBuf;

use dissent_oracles::{Case, Input, InputError, Kind, Outcome, Spec, Status};
use serde::{Deserialize, Serialize};

use crate::changed_line::ChangedLine;
use crate::deed::{Deed, Remark};
use crate::evidence::Evidence;
use crate::powers::Stage;
use crate::source::Source;

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub kind: Kind,
    pub status: Disposition,
    pub fails: bool,
    /// Absent where a command saves nothing.
    pub file: Option<PathBuf>,
    pub subject: String,
    pub primitive: String,
    /// The operation, the route and the input.
    #[serde(flatten)]
    pub call: Call,
    /// For a program: the function that it ends in, and all of it as Rust.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub calls: Option<String>,
    pub class: String,
    pub outcomes: BTreeMap<String, Answer>,
    /// What the subject does, in a few words.
    pub summary: String,
    pub explanation: String,
    /// The subjects that an acceptance of this finding is bound to.
    pub versions: Vec<String>,
    /// The files that it is bound to as well: both sides of each changed crate, or else the subject's own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Answer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed: Option<Answer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub specification: Option<Specification>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub property: Option<Property>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<Needs>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timing: Option<Evidence>,
    /// For a power, or for what a build does: when that code runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    /// The system call that was blocked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blocked: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advisory: Option<String>,
    /// The catalogue's word on a known difference, or the user's on an acceptance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    /// The crate under audit. It may lie underneath the subject.
    #[serde(default, rename = "crate", skip_serializing_if = "Option::is_none")]
    pub audited: Option<String>,
    /// Every changed crate that may be the cause, where it can't be told which is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<String>,
    /// In an audit, the same for all the findings that have one cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<String>,
    /// The changed lines that its input runs, the most telling first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<ChangedLine>,
    /// Where the project or a dependent names its function, each as `CRATE FILE:LINE`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub named_at: Vec<String>,
    /// Absent in a finding that was read from a file.
    #[serde(skip)]
    pub deed: Option<Deed>,
    /// It sets a new side against an old one.
    #[serde(skip)]
    pub is_change: bool,
    /// The id of the plainest program that shows the same change. An acceptance of one covers them all.
    #[serde(skip)]
    pub kin: Option<String>,
    #[serde(skip)]
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Disposition {
    New,
    Accepted,
    Shared,
    Known,
}

/// A case by name. All of it is empty for a finding that no input causes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub operation: String,
    pub route: String,
    pub input: Input,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answer {
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hex: Option<String>,
    /// What a program's last call returned, in Rust's notation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The library's own words.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

/// What the model says of the input.
#[derive(Clone, Serialize, Deserialize)]
pub struct Specification {
    pub profile: String,
    pub outcome: Answer,
    /// The keys of `outcomes` that the profile allows.
    pub conforming: Vec<String>,
}

/// A broken property, with the other answers that break it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    /// It is the old side of an audit that breaks it.
    pub by_old_side: bool,
    pub related: Vec<Related>,
    /// Values in hex that show the impact.
    pub proof: BTreeMap<String, String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Related {
    #[serde(flatten)]
    pub call: Call,
    pub outcome: Answer,
}

/// What it takes to see a finding, beyond one call on the plain build.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "what", rename_all = "kebab-case")]
pub enum Needs {
    OverflowChecks,
    /// In one process, `calls` and then the finding's own input, `rounds` times over.
    EarlierCalls {
        rounds: u64,
        calls: Vec<Call>,
    },
    /// These calls and the finding's own, from several threads at once.
    Threads {
        calls: Vec<Call>,
    },
}

impl Finding {
    /// A new, failing finding with nothing but its identity.
    pub fn bare(id: String, kind: Kind, subject: &str, class: &str) -> Self {
        Finding {
            id,
            kind,
            status: Disposition::New,
            fails: true,
            file: None,
            subject: subject.to_owned(),
            primitive: String::new(),
            call: Call::default(),
            function: None,
            calls: None,
            class: class.to_owned(),
            outcomes: BTreeMap::new(),
            summary: String::new(),
            explanation: String::new(),
            versions: Vec::new(),
            sources: Vec::new(),
            expected: None,
            observed: None,
            specification: None,
            property: None,
            needs: None,
            timing: None,
            stage: None,
            blocked: None,
            advisory: None,
            remark: None,
            audited: None,
            suspects: Vec::new(),
            change: None,
            lines: Vec::new(),
            named_at: Vec::new(),
            deed: None,
            is_change: false,
            kin: None,
            remarks: Vec::new(),
        }
    }

    pub fn share(&mut self) {
        (self.status, self.fails) = (Disposition::Shared, false);
    }
}

impl Disposition {
    pub fn name(self) -> &'static str {
        match self {
            Disposition::New => "new",
            Disposition::Accepted => "accepted",
            Disposition::Shared => "shared",
            Disposition::Known => "known",
        }
    }
}

impl Call {
    pub fn of(spec: &Spec, case: &Case) -> Self {
        let operation = spec.operation_of(case);
        let route = operation.route_name(case.route()).to_owned();
        Call { operation: operation.name.to_owned(), route, input: Input::of(spec, case) }
    }

    pub fn case(&self, spec: &Spec) -> Result<Case, InputError> {
        self.input.to_case(spec, &self.operation, &self.route)
    }
}

impl From<&Outcome> for Answer {
    fn from(outcome: &Outcome) -> Self {
        let hex = (outcome.is_ok() || !outcome.bytes.is_empty()).then(|| hex::encode(&outcome.bytes));
        Answer { status: outcome.status, hex, value: None, detail: outcome.detail.clone() }
    }
}

/// Wording is never compared.
impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        (self.status, &self.hex) == (other.status, &other.hex)
    }
}
