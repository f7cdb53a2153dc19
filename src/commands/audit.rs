//! `dissent audit`.

use std::time::Duration;

use anyhow::{Result, ensure};
use dissent_audit::{AuditOptions, Harnesses, Target};
use dissent_results::{Note, Report};

use crate::cli::{Audit, DeniableInAudit, Harness};

const DEFAULT_LIMIT: Duration = Duration::from_secs(30 * 60);

pub fn run(arguments: &Audit, report: &mut Report) -> Result<()> {
    let target = match (&arguments.base, &arguments.name, &arguments.old, &arguments.new) {
        (Some(revision), ..) => Target::Base { revision, trusts_acceptances: arguments.trust_acceptances },
        (None, Some(name), Some(old), Some(new)) => Target::Pair { name, old, new },
        _ => unreachable!("the command line asks for one form or the other"),
    };
    let is_default_base =
        arguments.base.is_some() && arguments.search.time.is_none() && arguments.search.runs.is_none();
    let denies_cost = arguments.deny.contains(&DeniableInAudit::Cost);
    ensure!(
        !(denies_cost && arguments.no_timing),
        "--deny cost can't be used with --no-timing, which measures no cost"
    );
    let project = &arguments.project;
    ensure!(
        arguments.base.is_some() || !project.needs_a_project(),
        "--only, --skip, --features and the other options about a project need --base; name one crate's features as CRATE+FEATURE"
    );
    let options = AuditOptions {
        allowed: arguments.allowing.allow.clone(),
        only_plans: project.plan,
        is_fresh: arguments.fresh,
        is_seeded: arguments.search.seed.is_some(),
        project: project.options(),
        narrowing: project.narrowing(),
        shard: arguments.shard,
        advisory: None,
        denies_build_change: arguments.deny.contains(&DeniableInAudit::BuildChange),
        search: arguments.search.options(),
        timing: (!arguments.no_timing)
            .then(|| arguments.timing.options(denies_cost, arguments.base.is_some())),
        processors: arguments.targets.clone(),
        builds: !arguments.no_build,
        require_reach: arguments.require_reach,
        harnesses: match arguments.harness {
            None => Harnesses::Both,
            Some(Harness::Adapter) => Harnesses::Adapters,
            Some(Harness::Generated) => Harnesses::Generated,
        },
        limit: arguments.limit.or(is_default_base.then_some(DEFAULT_LIMIT)),
    };
    let session = arguments.common.trust.open(report)?;
    let has_database = session.advisory_db.is_some();
    dissent_audit::audit(session, target, &options, &arguments.common.out, report)?;
    if has_database
        && !project.plan
        && !report.notes.iter().any(|note| matches!(note, Note::RemovesMalicious { .. }))
    {
        report.note(Note::NoneMalicious);
    }
    Ok(())
}
