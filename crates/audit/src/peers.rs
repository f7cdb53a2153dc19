//! `audit PEER OLD NEW`, for two executables of a subject in another language.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use dissent_engine::campaign::{Budget, Campaign, Lineup};
use dissent_engine::session::Session;
use dissent_engine::subject::{self, Subject, family_of, modes_for};
use dissent_results::{CrateChange, End, Event, Fault, Report, Skip, Standing, Step, Unit};
use dissent_subjects::process::interrupted;
use dissent_subjects::{DEFAULT_MODE, Error, Library, Origin, Recipe, SubjectName};

use crate::context::Context;

/// For each family, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(5);

pub fn audit(
    context: Context,
    peer: &Library,
    name: &SubjectName,
    origins: [&Origin; 2],
    report: &mut Report,
) -> Result<()> {
    let Context { session, output, options, .. } = context;
    let unit = |step| Unit::new(step).package(&peer.name);
    report.ledger.plan(&unit(Step::Compare));
    let lineups = start(session, peer, name, origins, report)?;

    let families: Vec<_> = lineups.iter().map(|lineup| family_of(&lineup.spec().name)).collect();
    let each =
        Budget::of(&options.search, DEFAULT_TIME, BTreeSet::from_iter(&families).len(), options.search.seed);
    for (lineup, family) in lineups.iter().zip(&families).take_while(|_| !interrupted()) {
        let members = families.iter().filter(|other| *other == family).count() as u32;
        let budget = Budget { time: each.time.map(|time| time / members), ..each.clone() };
        Campaign::run(lineup, budget, Vec::new(), output, report)?;
    }

    let (standing, end) = match report.comparisons {
        0 => (Standing::Failed, End::Failed(Fault::NoComparison)),
        covered => (Standing::Compared, End::Ran { covered }),
    };
    report.ledger.close(&unit(Step::Compare), end);
    let [old, new] = [0, 1].map(|side| {
        let program = lineups[0].subjects[side].plan.program.as_ref();
        program.map(|program| program.version.clone()).unwrap_or_default()
    });
    let name = peer.name.clone();
    report.crates = Some(vec![CrateChange {
        remembered: false,
        background: Default::default(),
        name,
        old,
        new,
        features: Vec::new(),
        standing,
        through: Vec::new(),
        lines: None,
        harnesses: Vec::new(),
        functions: None,
    }]);
    for step in [Step::Reach, Step::Leak, Step::Taint, Step::Cost] {
        report.ledger.skip(&unit(step), Skip::Peer);
    }
    if options.require_reach {
        report.ledger.fail(&unit(Step::Reach), Fault::NoSource);
    }
    Ok(())
}

/// Both sides, for each primitive that both offer. There is at least one.
fn start<'a>(
    session: &'a Session,
    peer: &Library,
    name: &SubjectName,
    [old, new]: [&Origin; 2],
    report: &mut Report,
) -> Result<Vec<Lineup<'a>>> {
    let (mut lineups, mut first_lack) = (Vec::new(), None);
    for primitive in peer.primitives() {
        let mut pairs = Vec::new();
        for mode in
            modes_for(peer, primitive).filter(|mode| [DEFAULT_MODE, mode].contains(&name.mode.as_str()))
        {
            session.reporter.event(Event::StartingPeer { name: &peer.name, primitive });
            let name = SubjectName { mode: mode.to_owned(), ..name.clone() };
            let resolve = |side: &str, origin: &Origin| {
                let recipe = Recipe { origin: origin.clone(), ..Recipe::default() };
                Subject::resolve(session, peer, &name, primitive, recipe)
                    .with_context(|| format!("the {side} side, {origin}"))
            };
            let unit = Unit::new(Step::Build).subject(name.library_and_mode()).primitive(primitive);
            match (resolve("old", old), resolve("new", new)) {
                (Ok(old), Ok(new)) => pairs.push((Some(old), new)),
                (Err(error), _) if is_missing(&error) => {
                    report.ledger.skip(&unit, Skip::AdapterUnfit { message: format!("{error:#}") });
                    first_lack.get_or_insert(error);
                }
                // What the old side could do, the new one is expected to.
                (Ok(_), Err(error)) if is_missing(&error) => {
                    report.ledger.fail(&unit, Fault::error(&error));
                    first_lack.get_or_insert(error);
                }
                (Err(error), _) | (_, Err(error)) => return Err(error),
            }
        }
        if !pairs.is_empty() {
            lineups.push(Lineup::of_audit(
                session,
                subject::primitive(primitive)?,
                None,
                pairs,
                Some(peer.name.clone()),
            ));
        }
    }
    if let Some(error) = first_lack.filter(|_| lineups.is_empty()) {
        // The error says it once, where the ledger would for every primitive.
        report.ledger = Default::default();
        return Err(error);
    }
    ensure!(!lineups.is_empty(), "{} has no mode `{}`; see `dissent list base64`", peer.name, name.mode);
    Ok(lineups)
}

fn is_missing(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::PeerMissing(_)))
}
