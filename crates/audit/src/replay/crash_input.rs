//! Explains an input that a cargo-fuzz target crashed on.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use dissent_engine::campaign::Lineup;
use dissent_engine::files;
use dissent_engine::output::Output;
use dissent_engine::session::Session;
use dissent_engine::subject::{self, Choice, Peers};
use dissent_oracles::Generator;
use dissent_results::{Report, Step, Unit, View};
use dissent_subjects::{Flavour, SubjectName};

const LIMIT_MIB: u64 = 4;

pub fn run(
    session: &Session,
    file: &Path,
    primitive: &str,
    subjects: &[SubjectName],
    out: &Path,
    report: &mut Report,
) -> Result<()> {
    report.view = View::Full;
    let unit = Unit::new(Step::Replay).part(file.display());
    report.ledger.plan(&unit);
    let input = files::read(file, LIMIT_MIB)?;
    let (primitive, input) = match dissent_oracles::family(primitive) {
        Some(family) => (family.members[family.route(&input).0], family.route(&input).1),
        None => (subject::primitive(primitive)?, input.as_slice()),
    };
    let generator = Generator::new(primitive, |_, _| true).context("the primitive has no operation")?;
    let case = generator.case(input);
    // The targets link every mode, and no heavy library.
    let light: Vec<_> = session.libraries.iter().filter(|library| !library.heavy).cloned().collect();
    let named =
        Choice { named: subjects, all: true, peers: Peers::Named }.names(&light, &primitive.spec().name);
    let choice = Choice {
        named: if subjects.is_empty() { &named } else { subjects },
        all: false,
        peers: Peers::Named,
    };
    choice.check(session, &[&primitive.spec().name])?;
    let subjects = choice.build(session, &primitive.spec().name, &[Flavour::Plain], report)?;
    ensure!(!subjects.is_empty(), "no subject could be built; see what `dissent try` says");
    let (lineup, output) = (Lineup::new(session, primitive, None, subjects), Output::open(out, report)?);
    let mut probes = lineup.probes(Flavour::Plain);
    for subject in lineup.accused() {
        for lead in lineup.judge.examine_one(&case, subject, &mut probes).leads {
            output.record(
                session,
                lineup.describe(&case, &lead, &mut probes),
                lineup.reproduction(subject),
                report,
            )?;
        }
    }
    report.comparisons = 1;
    probes.check()?;
    report.ledger.ran(&unit, 1);
    Ok(())
}
