//! Gathers each changed crate's coverage over all the jobs, and lists the changed lines that none ran.

use anyhow::Result;
use dissent_results::{Report, Unreached};
use dissent_source::Coverage;
use dissent_subjects::Package;

#[derive(Default)]
pub struct Reach(Vec<(Package, Package, Result<Coverage>)>);

impl Reach {
    pub fn add(&mut self, old: &Package, new: &Package, coverage: Result<Coverage>) {
        let same = self
            .0
            .iter_mut()
            .find(|(before, now, _)| (&before.folder, &now.folder) == (&old.folder, &new.folder));
        match (same, coverage) {
            (Some((.., Ok(held))), Ok(coverage)) => held.merge(coverage),
            (Some((.., Ok(_))), Err(_)) => {}
            (Some((.., held)), coverage) => *held = coverage,
            (None, coverage) => self.0.push((old.clone(), new.clone(), coverage)),
        }
    }

    pub fn report(self, is_required: bool, report: &mut Report) {
        for (old, new, coverage) in self.0 {
            let what = format!("the changed lines of {}", new.name);
            let reach = match coverage
                .and_then(|coverage| Ok(dissent_source::unreached(&old.folder, &new.folder, &coverage)?))
            {
                Ok(reach) => reach,
                Err(error) => {
                    report.untested(what, format!("{error:#}"), is_required);
                    continue;
                }
            };
            let total = report.reach.get_or_insert_default();
            total.changed_lines += reach.changed_lines;
            total.ran_lines += reach.ran_lines;
            if is_required && !reach.unreached.is_empty() {
                report.gap(
                    what,
                    format!(
                        "{} never ran, and --require-reach was given",
                        reach.changed_lines - reach.ran_lines
                    ),
                );
            }
            report.unreached.extend(
                reach.unreached.into_iter().map(|lines| Unreached { package: new.name.clone(), lines }),
            );
        }
        report.unreached.sort_by_key(|unreached| unreached.lines.why);
    }
}
