//! The one result of a command. It is filled in as data, and rendered last.

use std::path::PathBuf;

use dissent_oracles::Kind;
use serde::Serialize;

use crate::confinement::Confinement;
use crate::crates::{CrateChange, LineCount, Unreached};
use crate::deed::Remark;
use crate::finding::Finding;
use crate::history::HistoryUpdate;
use crate::ledger::Ledger;
use crate::note::Note;
use crate::product::Product;
use crate::review::{AdvisoryChange, Review};
use crate::run::Run;
use crate::shard::Shard;
use crate::timing::{SecretTest, WorstCase};
use crate::tried::Tried;
use crate::verdict::Verdict;

pub const DEFAULT_FOLDER: &str = "dissent.out";
/// Of the JSON report, and of results in an output folder.
pub const FORMAT: u32 = 1;

#[derive(Default, Serialize)]
pub struct Report {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    pub comparisons: u64,
    pub seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Absent if no subject could have run.
    #[serde(skip)]
    pub confinement: Option<Confinement>,
    #[serde(skip)]
    pub product: Option<Product>,
    #[serde(skip)]
    pub history: Option<HistoryUpdate>,
    /// Those by which the subjects chose their back ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cpu_features: Vec<&'static str>,
    pub findings: Vec<Finding>,
    #[serde(rename = "units")]
    pub ledger: Ledger,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaks: Option<Vec<SecretTest>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst: Option<Vec<WorstCase>>,
    pub unreached: Vec<Unreached>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reach: Option<LineCount>,
    /// The changed crates, in an audit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crates: Option<Vec<CrateChange>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub review: Vec<Review>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub advisories: Vec<AdvisoryChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<Run>,
    #[serde(flatten)]
    pub tried: Option<Tried>,
    #[serde(skip)]
    pub notes: Vec<Note>,
    #[serde(skip)]
    pub view: View,
    /// The output folder, where findings can be named by id.
    #[serde(skip)]
    pub out: PathBuf,
    #[serde(skip)]
    pub has_output: bool,
    /// It is to be saved in the output folder, for `dissent merge`.
    #[serde(skip)]
    pub is_saved: bool,
}

/// How the text shows the findings.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum View {
    /// The command judges nothing, so there is no verdict line.
    #[default]
    Plain,
    /// Class by library.
    Table,
    /// Old against new.
    Changes,
    /// Each in full.
    Full,
}

impl Report {
    pub fn note(&mut self, note: Note) {
        if !self.notes.iter().any(|earlier| earlier.says_as_much_as(&note)) {
            self.notes.push(note);
        }
    }

    pub fn add_run(&mut self, run: Run) {
        self.comparisons += run.comparisons;
        self.seconds += run.seconds;
        self.runs.push(run);
    }

    /// Lets the findings of some kinds pass. They are still listed. `--deny` overrules the settings.
    pub fn allow(&mut self, by_settings: &[Kind], by_flag: &[Kind], denied: &[Kind]) {
        let kinds: Vec<Kind> =
            by_settings.iter().filter(|kind| !denied.contains(kind)).chain(by_flag).copied().collect();
        for finding in
            self.findings.iter_mut().filter(|finding| finding.fails && kinds.contains(&finding.kind))
        {
            finding.fails = false;
            finding.remarks.push(Remark::Allowed);
        }
    }

    /// Empty outside an audit.
    pub fn changed_crates(&self) -> &[CrateChange] {
        self.crates.as_deref().unwrap_or_default()
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::of(&self.ledger, &self.findings, self.error.is_some())
    }

    /// Puts all in the order in which it is shown.
    pub fn sort(&mut self) {
        self.findings.sort_by_cached_key(order);
        self.review.sort();
        self.review.dedup();
        self.advisories.sort();
        self.advisories.dedup();
    }
}

/// By primitive, then as the primitive lists its operations and classes.
fn order(finding: &Finding) -> impl Ord + use<> {
    let spec = dissent_oracles::primitive(&finding.primitive).map(|primitive| primitive.spec());
    let operation = spec.and_then(|spec| spec.operation(&finding.call.operation));
    let class = spec.and_then(|spec| spec.classes.iter().position(|class| class.name == finding.class));
    let place = (finding.primitive.clone(), operation, class, finding.class.clone());
    (
        place,
        finding.status,
        finding.kind,
        finding.subject.clone(),
        finding.call.route != "plain",
        finding.id.clone(),
    )
}
