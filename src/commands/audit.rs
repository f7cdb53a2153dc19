//! `dissent audit`.

use anyhow::{Result, ensure};
use dissent_audit::{Auditor, Base};
use dissent_engine::output::Output;
use dissent_results::{Report, View};
use dissent_subjects::{Library, Origin};

use crate::cli::Audit;

pub fn run(arguments: &Audit, report: &mut Report) -> Result<()> {
    let mut session = arguments.common.trust.open(report)?;
    let is_named =
        |library: &Library| arguments.name.as_ref().is_some_and(|name| name.library == library.name);
    let runtime = session.libraries.iter().find(|library| library.is_piped() && is_named(library)).cloned();
    session.libraries.retain(|library| !library.is_control && !library.is_piped());
    let seed = arguments.search.seed();
    (report.view, report.seed, report.crates) = (View::Changes, Some(seed), Some(Vec::new()));
    let base = match &arguments.base {
        Some(revision) => match Base::find(&session, revision)? {
            Some(base) => Some(base),
            None => {
                report.remark(format!("No dependency has changed since {revision}."));
                return Ok(());
            }
        },
        None => None,
    };
    if let Some(base) = &base {
        base.govern(&mut session.config, arguments.trust_acceptances)?;
    }
    let output = Output::open(&arguments.common.out, report)?;
    let auditor = Auditor {
        session: &session,
        output: &output,
        search: &arguments.search.options(),
        timing: (!arguments.no_timing).then(|| arguments.timing.options()),
        require_reach: arguments.require_reach,
    };
    match (&base, &arguments.name, &arguments.old, &arguments.new) {
        (Some(base), ..) => auditor.base(base, seed, report)?,
        (None, Some(name), Some(old), Some(new)) => {
            ensure!(
                name.origin == Origin::Pinned,
                "`{name}` has a version in it; write `dissent audit CRATE OLD NEW`"
            );
            match &runtime {
                Some(runtime) => auditor.runtimes(runtime, name, [old, new], seed, report)?,
                None => auditor.pair(name, old, new, seed, report)?,
            }
        }
        _ => unreachable!("the command line asks for one form or the other"),
    }
    if arguments.common.trust.advisory_db.is_some() {
        report.remark("No release here is listed as malicious, but such lists are partial.".to_owned());
    }
    Ok(())
}
