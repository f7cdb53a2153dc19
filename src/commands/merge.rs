//! `dissent merge`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_engine::campaign::merge_corpora;
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::{Output, RESULT};
use dissent_results::{Finding, Report, Saved, Shard, View, plural};

use crate::cli::Merge;

pub fn run(arguments: &Merge, report: &mut Report) -> Result<()> {
    let output = Output::open(&arguments.out, report)?;
    report.view = View::Table;
    let (mut shards, mut seen) = (Vec::<Shard>::new(), Vec::new());
    for folder in &arguments.folders {
        let Some(part) = Output::existing(folder)?.filter(|part| part.path(RESULT).exists()) else {
            report.gap(folder.display(), "it holds no finished run");
            continue;
        };
        if seen.contains(&folder.canonicalize()?) {
            continue;
        }
        seen.push(folder.canonicalize()?);
        let saved = dissent_engine::saved::read(&part.path(RESULT))?;
        if let Some(shard) = saved.shard {
            let fits = shard.is_valid() && shards.iter().all(|other| other.count == shard.count);
            ensure!(
                fits,
                "{} is a shard of {}, and the others aren't; merge the shards of one run",
                folder.display(),
                shard.count
            );
            shards.push(shard);
        }
        merge_corpora(&part, &output)?;
        add(saved, folder, &part, &output, report)?;
    }
    let count = shards.first().map_or(0, |shard| shard.count);
    for index in (1..=count).filter(|&index| !shards.contains(&Shard { index, count })) {
        report.gap(format!("shard {index}/{count}"), "it is missing");
    }
    report.remark(format!("Merged {} into {}.", plural(seen.len(), "run"), arguments.out.display()));
    report.is_saved = true;
    Ok(())
}

fn add(saved: Saved, folder: &Path, part: &Output, output: &Output, report: &mut Report) -> Result<()> {
    saved.error.inspect(|error| report.gap(folder.display(), format!("its run failed: {error}")));
    saved
        .untested
        .into_iter()
        .for_each(|untested| report.untested(untested.what, untested.why, untested.fails));
    saved.notes.into_iter().for_each(|note| report.remark(note));
    // The weakest level speaks for all.
    if !report.confinement.starts_with("none") {
        report.confinement = saved.confinement;
    }
    for run in saved.runs {
        let Some(same) = report
            .runs
            .iter_mut()
            .find(|other| (&other.primitive, &other.subjects) == (&run.primitive, &run.subjects))
        else {
            report.add_run(run);
            continue;
        };
        (same.comparisons, same.seconds) =
            (same.comparisons.saturating_add(run.comparisons), same.seconds + run.seconds);
        (report.comparisons, report.seconds) =
            (report.comparisons.saturating_add(run.comparisons), report.seconds + run.seconds);
    }
    for finding in saved.findings {
        let rank = |finding: &Finding| {
            (!finding.fails, finding.status, serde_json::to_vec(&finding.call).map_or(0, |call| call.len()))
        };
        let is_better = |other: &Finding| {
            (&other.id, &other.subject) == (&finding.id, &finding.subject) && rank(other) <= rank(&finding)
        };
        if report.findings.iter().any(is_better) {
            continue;
        }
        // The folder has moved since, so only the file's name counts.
        let name = finding.file.as_deref().and_then(Path::file_name).context("a finding names no file")?;
        let mut file = FindingFile::read(&part.path("findings").join(name))?;
        file.finding = finding;
        output.save(file, report)?;
    }
    Ok(())
}
