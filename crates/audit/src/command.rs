//! `dissent audit`, in its three forms.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::shard;
use dissent_engine::subject::guests;
use dissent_oracles::Kind;
use dissent_results::{Note, Report, View};
use dissent_subjects::{Origin, SubjectName};

use crate::context::{AuditOptions, Context};
use crate::revision::Base;
use crate::shelf::Shelf;
use crate::{base, causes, govern, outlook, pair, peers};

pub enum Target<'a> {
    /// Two releases of a crate, or two executables of a peer.
    Pair { name: &'a SubjectName, old: &'a Origin, new: &'a Origin },
    /// The working tree against a revision.
    Base { revision: &'a str, trusts_acceptances: bool },
}

pub fn audit(
    mut session: Session,
    target: Target,
    options: &AuditOptions,
    out: &Path,
    report: &mut Report,
) -> Result<()> {
    report.view = View::Changes;
    report.seed = Some(options.search.seed);
    report.crates = Some(Vec::new());
    let peers: Vec<_> = session.libraries.extract_if(.., |library| library.is_peer()).collect();
    session.libraries.retain(|library| !library.is_control);

    if matches!(target, Target::Pair { .. }) && !options.only_plans {
        guests::equip_all(&session, &options.processors)?;
    }

    let shelf = &Shelf::default();
    match target {
        Target::Base { revision, trusts_acceptances } => {
            if options.shard.is_some() {
                shard::begin(options.shard, 0, &Output::open(out, report)?, report);
            }
            if let Some(base) = Base::find(&session, revision, report)? {
                let config = base.config(&session.workshop.cache)?;
                govern::by_base(&mut session, config, trusts_acceptances, report)?;
                session.choose(&options.project);
                let output = Output::open(out, report)?;
                base::audit(Context { session: &session, output: &output, options, shelf }, &base, report)?;
            }
            if report.crates.as_ref().is_some_and(Vec::is_empty)
                && options.shard.is_none()
                && report.product.is_none()
                && report.ledger.is_complete()
                && report.review.is_empty()
                && report.findings.is_empty()
            {
                report.note(Note::NothingChanged { revision: revision.to_owned() });
            }
        }
        Target::Pair { name, old, new } => {
            ensure!(
                name.origin == Origin::Pinned,
                "`{name}` has a version in it; write `dissent audit CRATE OLD NEW`"
            );
            let output = Output::open(out, report)?;
            let context = Context { session: &session, output: &output, options, shelf };
            match peers.iter().find(|peer| peer.name == name.library) {
                Some(_) if options.only_plans => bail!("--plan is for crates, and {name} is a program"),
                Some(_) if !options.processors.is_empty() => {
                    bail!("--target is for crates, and {name} is a program")
                }
                Some(peer) => peers::audit(context, peer, name, [old, new], report)?,
                None => pair::audit(context, name, old, new, report)?,
            }
        }
    }
    if options.only_plans {
        outlook::finish(report);
    }
    causes::name_other_changes(report)?;
    let denies_cost = options.timing.as_ref().is_some_and(|timing| timing.denies_cost);
    let denied =
        [options.denies_build_change.then_some(Kind::BuildChange), denies_cost.then_some(Kind::Cost)];
    report.allow(&session.config.allow, &options.allowed, &Vec::from_iter(denied.into_iter().flatten()));
    Ok(())
}
