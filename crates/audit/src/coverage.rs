//! Each changed crate's line coverage, gathered over all the jobs that ran it.

use anyhow::{Context, Result, anyhow};
use dissent_engine::campaign::Lineup;
use dissent_engine::subject::Subject;
use dissent_results::{LineCount, Unreached, Why};
use dissent_source::{Coverage, CoverageMap, Reason, Side, Unmeasured};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Flavour, Package};
use serde::{Deserialize, Serialize};

use crate::changed::ChangedCrate;
use crate::context::Context as AuditContext;
use crate::elsewhere::{self, RanElsewhere};
use crate::standing::Reached;

/// One crate's coverage. The old side's is measured only where code was deleted.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct BothSides {
    pub old: Option<Coverage>,
    pub new: Coverage,
    pub elsewhere: RanElsewhere,
}

#[derive(Default)]
pub struct Gathered {
    coverage: BothSides,
    through: Vec<String>,
    /// Why some job's coverage is missing.
    loss: Option<anyhow::Error>,
}

/// For each of `crates`, what the search's corpus runs of it, over all the modes.
pub fn of_corpus(
    lineup: &Lineup,
    profile: &dyn Fn(usize) -> Result<Option<Vec<u8>>>,
    crates: &[&ChangedCrate],
) -> Result<Vec<Result<BothSides>>> {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (at, subject) in lineup.subjects.iter().enumerate() {
        if subject.has(Flavour::Reach) && !interrupted() {
            let side = if lineup.judge.roles[at].is_old_side { &mut old } else { &mut new };
            side.extend(profile(at)?.map(|bytes| Profile { subject, bytes }));
        }
    }
    let of_crate = |changed: &&ChangedCrate| {
        let new = of_package(&new, &changed.new)?
            .context("the build for line coverage failed, or didn't finish its run")?;
        Ok(BothSides { old: of_package(&old, &changed.old)?, new, ..BothSides::default() })
    };
    Ok(crates.iter().map(of_crate).collect())
}

/// Whether the corpus runs every changed line that is compiled, of the crate that the subjects call.
pub fn has_run_all(
    lineup: &Lineup,
    profile: &dyn Fn(usize) -> Result<Option<Vec<u8>>>,
    crates: &[&ChangedCrate],
) -> bool {
    let own: Vec<&ChangedCrate> =
        crates.iter().copied().filter(|it| it.new.name == lineup.subjects[0].library.package).collect();
    let is_whole = |(found, changed): (Result<BothSides>, &&ChangedCrate)| {
        let (Ok(BothSides { old, new, .. }), Ok(diff)) = (found, &changed.diff) else { return false };
        let can_run = |why| {
            matches!(why, dissent_source::Why::BranchNeverTaken | dissent_source::Why::FunctionNeverCalled)
        };
        !diff.reach(old.as_ref(), &new).unreached.iter().any(|lines| can_run(lines.why))
    };
    of_corpus(lineup, profile, &own).is_ok_and(|found| found.into_iter().zip(&own).all(is_whole))
}

impl BothSides {
    pub fn merge(&mut self, other: BothSides) {
        self.new.merge(other.new);
        self.elsewhere.merge(other.elsewhere);
        if let Some(old) = other.old {
            self.old.get_or_insert_default().merge(old);
        }
    }
}

impl Gathered {
    /// `host` is the library that the job ran.
    pub fn add(&mut self, found: Result<BothSides>, host: String) {
        let found = match found {
            Ok(found) => found,
            Err(error) => return self.loss = Some(error),
        };
        if found.new.ran() && !self.through.contains(&host) {
            self.through.push(host);
        }
        self.coverage.merge(found);
    }

    pub fn reach(&self, context: AuditContext, changed: &ChangedCrate) -> Result<Reached> {
        if let Some(loss) = &self.loss {
            return Err(anyhow!("{loss:#}"));
        }
        let diff = changed.diff.as_ref().map_err(|error| anyhow!("{error}"))?;
        let (old, new) = (self.coverage.old.as_ref(), &self.coverage.new);
        let reach = diff.reach(old, new);
        let (name, hunks) = (&changed.new.name, diff.hunks(&reach));
        let mut unreached: Vec<Unreached> =
            reach.unreached.into_iter().map(|lines| listed(name, lines)).collect();
        let (workshop, named) = (&context.session.workshop, &context.options.processors);
        let targets =
            elsewhere::lay_to_targets(workshop, changed, named, &self.coverage.elsewhere, &mut unreached)?;
        unreached.extend(diff.unmeasured().iter().filter_map(|change| beyond_coverage(name, change)));
        Ok(Reached {
            through: self.through.clone(),
            changed_code_ran: reach.ran_lines > 0
                || !diff.ran(old, new).is_empty()
                || unreached.iter().any(|lines| lines.ran_on_target),
            lines: LineCount {
                changed_lines: reach.changed_lines,
                ran_lines: reach.ran_lines,
                uncompiled_lines: reach.uncompiled_lines,
            },
            unreached,
            hunks,
            targets,
        })
    }
}

struct Profile<'a> {
    subject: &'a Subject,
    bytes: Vec<u8>,
}

/// `None` if there is no profile.
fn of_package(profiles: &[Profile], package: &Package) -> Result<Option<Coverage>> {
    let mut whole = None;
    for Profile { subject, bytes } in profiles {
        let whole: &mut Coverage = whole.get_or_insert_default();
        if let Some(linked) =
            subject.plan.linked(&package.name).find(|linked| linked.version == package.version)
        {
            let artifact = subject.artifact(Flavour::Reach);
            let map = CoverageMap::read(&std::fs::read(artifact.library())?, &artifact.compiled_in(linked)?)?;
            whole.merge(map.coverage(bytes)?);
        }
    }
    Ok(whole)
}

fn listed(package: &str, lines: dissent_source::Unreached) -> Unreached {
    Unreached {
        package: package.to_owned(),
        deleted: lines.side == Side::Old,
        file: lines.file,
        line: lines.line,
        end_line: lines.end_line,
        why: match lines.why {
            dissent_source::Why::BranchNeverTaken => Why::BranchNeverTaken,
            dissent_source::Why::FunctionNeverCalled => Why::FunctionNeverCalled,
            dissent_source::Why::NotCompiled => Why::NotCompiled,
            dissent_source::Why::NoCoverage => Why::NoCoverage,
        },
        source: lines.source,
        condition: lines.condition,
        declaration: lines.declaration,
        target: None,
        ran_on_target: false,
    }
}

/// A changed file that may end up in the library, and of which coverage says nothing.
fn beyond_coverage(package: &str, change: &Unmeasured) -> Option<Unreached> {
    let is_for_the_build =
        matches!(change.reason, Reason::BuildScript | Reason::Manifest | Reason::NothingToRun);
    (!is_for_the_build).then(|| Unreached {
        package: package.to_owned(),
        deleted: false,
        file: change.file.clone(),
        line: 1,
        end_line: 1,
        why: Why::NoCoverage,
        source: Vec::new(),
        condition: None,
        declaration: None,
        target: None,
        ran_on_target: false,
    })
}
