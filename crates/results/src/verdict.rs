//! The one place where a verdict is made.

use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::ledger::Ledger;

/// The values are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass = 0,
    Findings = 1,
    Error = 2,
    Incomplete = 3,
}

impl Verdict {
    pub fn of(ledger: &Ledger, findings: &[Finding], has_error: bool) -> Self {
        if has_error {
            Verdict::Error
        } else if findings.iter().any(|finding| finding.fails) {
            Verdict::Findings
        } else if !ledger.is_complete() {
            Verdict::Incomplete
        } else {
            Verdict::Pass
        }
    }
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Kind;

    use super::*;
    use crate::ledger::{End, Step, Unit};
    use crate::reasons::{Fault, Skip};

    #[test]
    fn the_verdict_follows_from_the_ledger_and_the_findings() {
        let ran = End::Ran { covered: 1 };
        let skipped = End::Skipped(Skip::NoTiming);
        let failed = End::Failed(Fault::NoComparison);
        // The end of a second unit, whether each finding fails, whether there was an error.
        let table: [(&End, &[bool], bool, Verdict); 10] = [
            (&ran, &[], false, Verdict::Pass),
            (&skipped, &[], false, Verdict::Pass),
            (&ran, &[false], false, Verdict::Pass),
            (&failed, &[], false, Verdict::Incomplete),
            (&End::Open, &[], false, Verdict::Incomplete),
            (&End::Open, &[false], false, Verdict::Incomplete),
            (&ran, &[false, true], false, Verdict::Findings),
            (&failed, &[true], false, Verdict::Findings),
            (&ran, &[], true, Verdict::Error),
            (&failed, &[true], true, Verdict::Error),
        ];
        for (end, fails, has_error, expected) in table {
            let mut ledger = Ledger::default();
            ledger.ran(&Unit::new(Step::Build), 1);
            ledger.close(&Unit::new(Step::Search), end.clone());
            let finding =
                |&fails: &bool| Finding { fails, ..Finding::bare(String::new(), Kind::Crash, "", "") };
            let findings: Vec<Finding> = fails.iter().map(finding).collect();
            assert_eq!(Verdict::of(&ledger, &findings, has_error), expected, "{end:?} {fails:?} {has_error}");
        }
    }
}
