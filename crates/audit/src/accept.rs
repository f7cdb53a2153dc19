//! `dissent accept`: records in `dissent.toml` that findings have been reviewed.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::{Output, today};
use dissent_engine::{config_edit, saved};
use dissent_results::{Acceptance, Finding, Product, Report, Source};
use jiff::civil::Date;
use toml_edit::{Array, ArrayOfTables, Datetime, Table, value};

/// The findings that the user means.
pub struct Chosen<'a> {
    pub out: &'a Path,
    /// Each is a finding's id or file, or a change's id.
    pub names: &'a [PathBuf],
    pub packages: &'a [String],
}

/// All are recorded, or none.
pub fn accept(chosen: &Chosen, reason: &str, until: Option<Date>, report: &mut Report) -> Result<()> {
    let findings = chosen.findings()?;
    ensure!(
        until.is_none_or(|until| until >= today()),
        "the date after --until has passed; give today or a later day"
    );
    let file = config_edit::place()?;
    config_edit::edit(&file, |document, config| {
        let tables = config_edit::tables(document, "accept")?;
        findings.iter().try_for_each(|finding| record(finding, reason, until, &config.acceptances, tables))
    })?;
    report.product = Some(Product::Acceptance { file, findings });
    Ok(())
}

impl Chosen<'_> {
    fn findings(&self) -> Result<Vec<Finding>> {
        let (failing, mut findings) = (self.failing()?, Vec::new());
        for name in self.names {
            let of_change = failing.iter().filter(|it| it.change.as_deref() == name.to_str());
            let of_change: Vec<Finding> = of_change.cloned().collect();
            if of_change.is_empty() {
                findings.push(FindingFile::read(&Output::locate(self.out, name)?)?.finding);
            }
            findings.extend(of_change);
        }
        for package in self.packages {
            let before = findings.len();
            findings.extend(failing.iter().filter(|it| it.audited.as_ref() == Some(package)).cloned());
            ensure!(
                findings.len() > before,
                "nothing in `{package}` failed in the last run in {}",
                self.out.display()
            );
        }
        findings.sort_by(|a, b| (&a.id, &a.versions).cmp(&(&b.id, &b.versions)));
        findings.dedup_by(|a, b| (&a.id, &a.versions) == (&b.id, &b.versions));
        Ok(findings)
    }

    /// Those of the last run alone. The folder also has files of earlier runs, which nobody may have read.
    fn failing(&self) -> Result<Vec<Finding>> {
        let Some(output) = Output::existing(self.out)? else { return Ok(Vec::new()) };
        let last = saved::read_folder(&output, &mut Report::default()).results.into_iter().next();
        Ok(last.into_iter().flat_map(|result| result.findings).filter(|finding| finding.fails).collect())
    }
}

/// `earlier` are the entries that `tables` began with. One for the same finding is brought up to date.
fn record(
    finding: &Finding,
    reason: &str,
    until: Option<Date>,
    earlier: &[Acceptance],
    tables: &mut ArrayOfTables,
) -> Result<()> {
    let earlier =
        earlier.iter().position(|other| other.id == finding.id && other.versions == finding.versions);
    if earlier.is_none() {
        tables.push(Table::new());
    }
    let at = earlier.unwrap_or(tables.len() - 1);
    let table = tables.get_mut(at).expect("the entry is there");
    table["id"] = value(&finding.id);
    table["versions"] = value(finding.versions.iter().collect::<Array>());
    table["reason"] = value(reason);
    match until {
        Some(until) => table["until"] = value(until.to_string().parse::<Datetime>()?),
        None => drop(table.remove("until")),
    }
    let sources: Vec<String> = finding.sources.iter().map(Source::key).collect();
    if sources.is_empty() {
        table.remove("sources");
    } else {
        table["sources"] = value(one_to_a_line(&sources));
    }
    Ok(())
}

fn one_to_a_line(items: &[String]) -> Array {
    let mut array: Array = items.iter().collect();
    array.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
    array.set_trailing_comma(true);
    array.set_trailing("\n");
    array
}
