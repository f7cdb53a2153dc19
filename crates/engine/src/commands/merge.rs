//! `dissent merge`: several output folders as one.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dissent_results::{
    Confinement, CrateChange, Fault, Finding, Note, Report, Run, Saved, Shard, Skip, Step, Unit, Untested,
    Verdict, View,
};

use crate::campaign::merge_corpora;
use crate::finding_file::FindingFile;
use crate::output::{Output, RESULT};
use crate::saved;

pub fn run(folders: &[PathBuf], out: &Path, report: &mut Report) -> Result<()> {
    let output = Output::open(out, report)?;
    report.view = View::Table;
    let whole = Unit::new(Step::Command).part(out.display());
    report.ledger.plan(&whole);
    folders.iter().for_each(|folder| report.ledger.plan(&unit_of(folder)));

    let (mut seen, mut shards, mut untested) = (Vec::new(), Vec::<Shard>::new(), Vec::new());
    for folder in folders {
        let Some(part) = Output::existing(folder)?.filter(|part| part.path(RESULT).exists()) else {
            report.ledger.fail(&unit_of(folder), Fault::NoFinishedRun);
            continue;
        };
        let place = folder.canonicalize()?;
        if seen.contains(&place) {
            report.ledger.ran(&unit_of(folder), 0);
            continue;
        }
        seen.push(place);
        let mut saved = saved::read(&part.path(RESULT))?;
        if let Some(shard) = saved.shard {
            ensure!(
                shard.is_valid() && shards.iter().all(|other| other.count == shard.count),
                "{} is a shard of {}, and the others aren't; merge the shards of one run",
                folder.display(),
                shard.count
            );
            shards.push(shard);
        }
        merge_corpora(&part, &output)?;
        close_part(&saved, &unit_of(folder), report);
        add_confinement(&saved, &mut report.confinement);
        add_audit(&mut saved, report).with_context(|| format!("{} is damaged", folder.display()))?;
        saved.untested.into_iter().for_each(|more| add_untested(more, &mut untested));
        saved.notes.into_iter().for_each(|note| report.note(Note::Recorded(note)));
        saved.runs.into_iter().for_each(|run| add_run(run, report));
        saved.findings.into_iter().try_for_each(|finding| add_finding(finding, &part, &output, report))?;
    }

    for Untested { what, why, fails } in untested {
        let unit = Unit::new(Step::Load).part(what);
        if fails {
            report.ledger.fail(&unit, Fault::Recorded { why });
        } else {
            report.ledger.skip(&unit, Skip::Recorded { why });
        }
    }
    let count = shards.first().map_or(0, |shard| shard.count);
    for index in (1..=count).filter(|&index| !shards.contains(&Shard { index, count })) {
        report.ledger.fail(&Unit::new(Step::Shard).part(format!("{index}/{count}")), Fault::Missing);
    }
    match report.comparisons {
        0 if report.crates.is_none() => report.ledger.fail(&whole, Fault::NoComparison),
        comparisons => report.ledger.ran(&whole, comparisons),
    }
    report.note(Note::Merged { runs: seen.len(), into: out.to_owned() });
    report.is_saved = true;
    Ok(())
}

fn unit_of(folder: &Path) -> Unit {
    Unit::new(Step::Load).part(folder.display())
}

/// A run that didn't pass must not merge into one that does, whatever else its file lists.
fn close_part(saved: &Saved, unit: &Unit, report: &mut Report) {
    let shows_why = saved.untested.iter().any(|untested| untested.fails)
        || saved.findings.iter().any(|finding| finding.fails);
    match &saved.error {
        Some(error) => report.ledger.fail(unit, Fault::RunFailed { error: error.clone() }),
        None if saved.verdict != Verdict::Pass && !shows_why => {
            report.ledger.fail(unit, Fault::NoFinishedRun)
        }
        // An audit's crates may leave a shard nothing to search.
        None if saved.comparisons == 0 && !shows_why && !saved.details.contains_key("crates") => {
            report.ledger.fail(unit, Fault::NoComparison)
        }
        None => report.ledger.ran(unit, saved.comparisons),
    }
}

/// Each shard of an audit has its own crates.
fn add_audit(saved: &mut Saved, report: &mut Report) -> Result<()> {
    let Some(crates) = saved.details.remove("crates") else { return Ok(()) };
    report.view = View::Changes;
    report.crates.get_or_insert_default().extend(serde_json::from_value::<Vec<CrateChange>>(crates)?);
    report.review.append(&mut saved.review);
    report.advisories.append(&mut saved.advisories);
    report.unreached.append(&mut saved.unreached);
    report.unreached.sort_by_key(|unreached| unreached.why);
    saved.reach.into_iter().for_each(|reach| report.reach.get_or_insert_default().add(reach));
    Ok(())
}

/// A run that is known to have been unconfined speaks for all. Otherwise each level is named.
fn add_confinement(saved: &Saved, merged: &mut Option<Confinement>) {
    if saved.confinement.is_empty() {
        return;
    }
    match merged {
        Some(Confinement::Recorded { is_confined: Some(false), .. }) => {}
        Some(Confinement::Recorded { levels, is_confined }) if saved.confined != Some(false) => {
            if !levels.contains(&saved.confinement) {
                levels.push(saved.confinement.clone());
            }
            *is_confined = is_confined.and(saved.confined);
        }
        _ => {
            let levels = vec![saved.confinement.clone()];
            *merged = Some(Confinement::Recorded { levels, is_confined: saved.confined });
        }
    }
}

/// A unit has one end, so the reasons that several runs give for one thing are put together.
fn add_untested(more: Untested, all: &mut Vec<Untested>) {
    match all.iter_mut().find(|other| other.what == more.what && other.fails == more.fails) {
        Some(same) if same.why.contains(&more.why) => {}
        Some(same) => same.why = format!("{}\n{}", same.why, more.why),
        None => all.push(more),
    }
}

fn add_run(run: Run, report: &mut Report) {
    report.comparisons = report.comparisons.saturating_add(run.comparisons);
    report.seconds += run.seconds;
    match report
        .runs
        .iter_mut()
        .find(|other| other.primitive == run.primitive && other.subjects == run.subjects)
    {
        Some(same) => {
            same.comparisons = same.comparisons.saturating_add(run.comparisons);
            same.accepted = same.accepted.saturating_add(run.accepted);
            same.seconds += run.seconds;
        }
        None => report.runs.push(run),
    }
}

fn add_finding(finding: Finding, part: &Output, output: &Output, report: &mut Report) -> Result<()> {
    let mut same =
        report.findings.iter().filter(|other| other.id == finding.id && other.subject == finding.subject);
    if same.any(|other| rank(other) <= rank(&finding)) {
        return Ok(());
    }
    // The folder has moved since, so only the file's name counts.
    let name = finding.file.as_deref().and_then(Path::file_name).context("a finding names no file")?;
    let mut file = FindingFile::read(&part.path("findings").join(name))?;
    file.finding = finding;
    output.save(file, report)
}

/// The least is kept: one that fails, and then the shortest.
fn rank(finding: &Finding) -> impl Ord + use<> {
    (!finding.fails, finding.status, serde_json::to_vec(&finding.call).map_or(0, |call| call.len()))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Merges results that each differ by these fields from a pass with ten comparisons.
    fn merged(parts: &[Value]) -> Report {
        let scratch = tempfile::tempdir().unwrap();
        let mut folders = Vec::new();
        for (at, fields) in parts.iter().enumerate() {
            let run = json!({ "primitive": "hex", "subjects": ["hex@1"], "operations": [], "comparisons": 10,
                "accepted": 4, "seconds": 1.0, "share_in_subjects": 0.5 });
            let mut result = json!({ "format": 1, "verdict": "pass", "comparisons": 10, "seconds": 1.0,
                "findings": [], "untested": [], "unreached": [], "notes": [], "runs": [run] });
            result.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            folders.push(scratch.path().join(at.to_string()));
            let output = Output::open(&folders[at], &mut Report::default()).unwrap();
            std::fs::write(output.path(RESULT), result.to_string()).unwrap();
        }
        let mut report = Report::default();
        run(&folders, &scratch.path().join("out"), &mut report).unwrap();
        report
    }

    fn shard(index: u32) -> Value {
        json!({ "shard": { "index": index, "count": 2 } })
    }

    #[test]
    fn all_shards_add_up_to_a_pass_and_fewer_do_not() {
        let report = merged(&[shard(1), shard(2)]);
        assert_eq!((report.verdict(), report.comparisons, report.runs.len()), (Verdict::Pass, 20, 1));
        assert_eq!(report.runs[0].accepted, 8);
        assert_eq!(merged(&[shard(1), shard(1)]).verdict(), Verdict::Incomplete);
    }

    #[test]
    fn a_part_that_failed_or_compared_nothing_makes_the_whole_incomplete() {
        let untested = |fails| json!({ "untested": [{ "what": "hex", "why": "a reason", "fails": fails }] });
        for part in [
            json!({ "verdict": "error", "error": "it broke" }),
            json!({ "verdict": "incomplete" }),
            json!({ "comparisons": 0, "runs": [] }),
            untested(true),
        ] {
            assert_eq!(merged(&[untested(false), part.clone()]).verdict(), Verdict::Incomplete, "{part}");
        }
        assert_eq!(merged(&[untested(false)]).verdict(), Verdict::Pass);
        assert_eq!(merged(&[]).verdict(), Verdict::Incomplete);
    }

    #[test]
    fn no_confined_run_speaks_for_an_unconfined_one() {
        let part =
            |level: &str, confined: Option<bool>| json!({ "confinement": level, "confined": confined });
        let recorded = |levels: &[&str], is_confined| {
            Some(Confinement::Recorded {
                levels: levels.iter().map(ToString::to_string).collect(),
                is_confined,
            })
        };
        let (on, off) = (part("on", Some(true)), part("off", Some(false)));
        assert_eq!(merged(&[on.clone(), off, on.clone()]).confinement, recorded(&["off"], Some(false)));
        assert_eq!(merged(&[on.clone(), on.clone()]).confinement, recorded(&["on"], Some(true)));
        assert_eq!(merged(&[part("older", None), on]).confinement, recorded(&["older", "on"], None));
    }
}
