//! The traces of an audit's two sides, on one processor.

use anyhow::Result;
use dissent_results::{End, Event, Finding, Note, Remark, Report, Site, Skip, Step, Taint, Traces};
use dissent_subjects::process::interrupted;

use super::leaks::{self, Effort};
use crate::campaign::Lineup;
use crate::files;
use crate::output::Output;
use crate::session::in_parallel;
use crate::timing::sites;
use crate::timing::target::{Target, primitive_unit};
use crate::timing::unmeasured::{Unmeasured, measured};

const SOURCE_LIMIT_MIB: u64 = 16;

/// `lineup` has an old guest and a new one. Operations that are in `traced` are left out, and the rest are added to it.
pub fn audit(
    lineup: &Lineup,
    traced: &mut Vec<u16>,
    seed: u64,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let (old, new) = (lineup.guest(0)?, lineup.guest(1)?);
    let mut targets = Vec::new();
    for (secret, declared) in lineup.judge.primitive.secrets().iter().enumerate() {
        let is_offered = old.offers(declared.operation, 0) && new.offers(declared.operation, 0);
        if is_offered && !declared.is_presumed && !traced.contains(&declared.operation) {
            targets.push(Target { lineup, subject: 1, secret });
        }
    }
    traced.extend(targets.iter().map(|target| target.declared().operation));
    if !new.processor.can_be_traced() && !targets.is_empty() {
        report.ledger.skip(&primitive_unit(lineup, Step::Trace).part(new.processor), Skip::CompiledAgain);
        return Ok(());
    }
    targets.iter().for_each(|target| report.ledger.plan(&target.unit(Step::Trace)));
    for target in targets.into_iter().take_while(|_| !interrupted()) {
        let what = format!("{} {}", target.label(), target.operation());
        lineup.session.reporter.event(Event::Tracing { what: &what });
        if let Some(finding) = compare(target, 0, seed, report)? {
            output.record(lineup.session, finding, lineup.reproduction(target.subject), report)?;
        }
    }
    Ok(())
}

/// Closes the target's unit. `old` is the subject that it is held to.
pub fn compare(new: Target, old: usize, seed: u64, report: &mut Report) -> Result<Option<Finding>> {
    let old = Target { subject: old, ..new };
    let mut sides = in_parallel([old, new], |side| leaks::examine(side, Effort::usual(seed)));
    let (now, before) = (measured(sides.remove(1))?, measured(sides.remove(0))?);
    let unit = new.unit(Step::Trace);
    let (before, now) = match (before, now) {
        (Ok(before), Ok(now)) => (before, now),
        (Err(Unmeasured::NoUsableInput), Ok(now)) => (Traces::default(), now),
        // What could be traced and no longer can be might hide anything.
        (Ok(_), Err(why @ (Unmeasured::TraceVaries | Unmeasured::TooLongToTrace))) => {
            report.ledger.fail(&unit, why.fault());
            return Ok(None);
        }
        (_, Err(why)) | (Err(why), _) => {
            report.ledger.close(&unit, why.end());
            return Ok(None);
        }
    };
    report.ledger.close(&unit, End::Ran { covered: now.secrets as u64 });

    if let Some(site) = gained(&now, &before).into_iter().find(|site| was_in_view(site, new, &now)) {
        let (target, secret, operation) =
            (now.target.clone(), new.field().to_owned(), new.operation().to_owned());
        report.note(Note::TracedLeakMended { target, secret, operation, site });
    }
    let (proven, unproven): (Vec<Site>, Vec<Site>) =
        gained(&before, &now).into_iter().partition(|site| was_in_view(site, old, &before));
    Ok(if !proven.is_empty() {
        leaks::finding(new, proven).map(|finding| Finding { is_change: true, ..finding })
    } else if !unproven.is_empty() {
        let remarks = vec![Remark::MayHaveBeenHidden];
        leaks::finding(new, unproven).map(|finding| Finding { fails: false, remarks, ..finding })
    } else {
        let mut shared = leaks::finding(new, now.sites);
        shared.iter_mut().for_each(Finding::share);
        shared
    })
}

fn gained(before: &Traces, now: &Traces) -> Vec<Site> {
    let reports = |traces: &Traces| Taint {
        sites: traces.sites.clone(),
        public: traces.public.clone(),
        ..Taint::default()
    };
    sites::gained(&reports(before), &reports(now))
}

/// Whether this side's traces would have shown the site, had it leaked there. A branch that parts them hides the rest
/// of its function, so that is sure only if nothing was hidden, or this side has no such line.
fn was_in_view(site: &Site, side: Target, traces: &Traces) -> bool {
    let has_line = |package: &dissent_subjects::Package| {
        let text = files::read_text(&package.folder.join(&site.file), SOURCE_LIMIT_MIB).unwrap_or_default();
        text.lines().any(|line| line.trim() == site.source)
    };
    let plan = &side.lineup.subjects[side.subject].plan;
    traces.secrets == 0 || traces.share_compared >= 1.0 || !plan.linked(&site.package).any(has_line)
}
