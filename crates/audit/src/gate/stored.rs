//! Stored findings that one call doesn't show. The others' inputs are the first that the search tries.

use anyhow::Result;
use dissent_engine::campaign::Lineup;
use dissent_engine::finding_file::FindingFile;
use dissent_engine::output::Output;
use dissent_engine::retrial::Retrial;
use dissent_engine::subject::is_environmental;
use dissent_oracles::Kind;
use dissent_results::{Fault, Report, Step, Unit};

pub fn replay(lineup: &Lineup, stored: &[&FindingFile], output: &Output, report: &mut Report) -> Result<()> {
    for file in stored.iter().filter(|file| needs_more_than_a_call(file)) {
        let own = &file.reproduction.subject;
        for at in lineup.accused() {
            let subject = &lineup.subjects[at];
            if subject.name.library != own.library || subject.name.mode != own.mode {
                continue;
            }
            let unit = Unit::new(Step::Replay).subject(&subject.label).part(&file.finding.id);
            report.ledger.plan(&unit);
            match Retrial::new(lineup.session, file)?.on(subject.clone()) {
                Ok(shown) => {
                    if let Some(finding) = shown {
                        output.record(lineup.session, finding, lineup.reproduction(at), report)?;
                    }
                    report.ledger.ran(&unit, 1);
                }
                Err(error) if is_environmental(&error) => return Err(error),
                Err(error) => {
                    let error = error
                        .context("can't try this stored finding; remove its file if it no longer applies");
                    report.ledger.fail(&unit, Fault::error(error));
                }
            }
        }
    }
    Ok(())
}

fn needs_more_than_a_call(file: &FindingFile) -> bool {
    file.reproduction.baseline.is_none() && file.finding.needs.is_some() && file.finding.kind != Kind::Cost
}
