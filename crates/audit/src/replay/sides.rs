//! A finding's two sides, and which of them is right.

use anyhow::{Context, Result, bail, ensure};
use dissent_engine::finding_file::{FindingFile, Stored};
use dissent_results::{Answer, Finding};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub fn name(self) -> &'static str {
        if self == Side::Old { "old" } else { "new" }
    }

    pub fn other(self) -> Side {
        if self == Side::Old { Side::New } else { Side::Old }
    }

    /// A finding that no audit made has only a new side.
    pub fn stored(self, file: &FindingFile) -> Option<&Stored> {
        if self == Side::Old { file.reproduction.baseline.as_ref() } else { Some(&file.reproduction.subject) }
    }

    pub fn answer(self, finding: &Finding) -> Option<&Answer> {
        if self == Side::Old { finding.expected.as_ref() } else { finding.observed.as_ref() }
    }
}

/// The side that the user picks, or else the one that the specification bears out, or that doesn't fail.
/// Where there is no old side, it stands for what the finding expects.
pub fn right_side(file: &FindingFile, picked: Option<Side>) -> Result<Side> {
    let finding = &file.finding;
    let has_failed = |side: Side| side.answer(finding).is_some_and(|it| it.status.is_failure());
    let conforms =
        |side: Side| finding.specification.iter().flat_map(|it| &it.conforming).any(|key| key == side.name());
    if let Some(side) = picked {
        Side::Old
            .stored(file)
            .context("--expect is for a finding of an audit, and this one has no old side")?;
        let is_fatal = side.answer(finding).is_some_and(|it| it.status.is_fatal());
        ensure!(!is_fatal, "the {} side crashes or hangs here, which no test can expect", side.name());
        return Ok(side);
    }
    Ok(match () {
        () if Side::Old.stored(file).is_none() || has_failed(Side::New) => Side::Old,
        () if has_failed(Side::Old) || (conforms(Side::New) && !conforms(Side::Old)) => Side::New,
        () if finding.calls.is_none() => Side::Old,
        () => bail!("no specification says which answer is right; add `--expect old` or `--expect new`"),
    })
}
