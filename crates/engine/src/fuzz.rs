//! `dissent fuzz`: a campaign for each primitive that is named.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};
use dissent_oracles::{Input, Primitive, Spec, calls};
use dissent_results::{Fault, Report, Shard, Step, Unit, View};
use dissent_subjects::process::interrupted;
use dissent_subjects::{Processor, write_atomically};

use crate::campaign::{Aim, Budget, Campaign, FLAVOURS, Lineup};
use crate::config::BYTES;
use crate::emulation::{Pairing, Replay};
use crate::options::SearchOptions;
use crate::output::Output;
use crate::session::Session;
use crate::shard;
use crate::subject::{Choice, guests};
use crate::vectors::{self, Import};

/// For each primitive or family that is named, unless `--time` is given.
const DEFAULT_TIME: Duration = Duration::from_secs(30);

pub struct Fuzz<'a> {
    /// Primitives or families.
    pub primitives: &'a [String],
    pub choice: Choice<'a>,
    pub operation: Option<&'a str>,
    pub profile: Option<&'a str>,
    pub imports: &'a [PathBuf],
    pub export: Option<&'a Path>,
    pub shard: Option<Shard>,
    /// Other processors, on which each corpus is then replayed.
    pub processors: &'a [Processor],
    pub search: SearchOptions,
    pub out: &'a Path,
}

/// A primitive, with the positions of what the user named in it.
struct Target {
    primitive: &'static dyn Primitive,
    operation: Option<u16>,
    profile: Option<usize>,
}

impl Fuzz<'_> {
    pub fn run(&self, session: &Session, report: &mut Report) -> Result<()> {
        let primitives = self.primitives(session)?;
        let targets =
            primitives.iter().map(|&primitive| self.target(primitive)).collect::<Result<Vec<_>>>()?;
        let names: Vec<&str> = primitives.iter().map(|primitive| primitive.spec().name.as_str()).collect();
        self.choice.check(session, &names)?;
        guests::equip_all(session, self.processors)?;
        let imports =
            self.imports.iter().map(|path| Import::read(path, &primitives)).collect::<Result<Vec<_>>>()?;
        let output = Output::open(self.out, report)?;
        let seed = shard::begin(self.shard, self.search.seed, &output, report);
        (report.view, report.seed) = (View::Table, Some(seed));

        // Everything is built first, so that a mistake doesn't wait behind a long search.
        let mut campaigns = Vec::new();
        for target in &targets {
            let lineups = self.build(session, target, report)?;
            campaigns.extend(lineups.into_iter().map(|lineup| (lineup, target.operation)));
        }
        let mut pairings = Vec::new();
        for (lineup, _) in &campaigns {
            pairings.push(self.pairings(lineup, report)?);
        }
        let each =
            DEFAULT_TIME * self.primitives.len().min(primitives.len()) as u32 / primitives.len() as u32;
        let budget = Budget::of(&self.search, each, campaigns.len(), seed);
        for (lineup, operation) in &campaigns {
            Campaign::plan(lineup, &Budget { operation: *operation, ..budget.clone() }, report);
            imports
                .iter()
                .filter_map(|import| import.unit(lineup))
                .for_each(|unit| report.ledger.plan(&unit));
        }
        self.export.inspect(|file| report.ledger.plan(&export_unit(file)));

        let mut exported = String::new();
        for ((lineup, operation), pairings) in campaigns.iter().zip(&pairings).take_while(|_| !interrupted())
        {
            let extra_inputs =
                imports.iter().flat_map(|import| import.inputs(lineup.judge.primitive)).collect();
            let budget = Budget { operation: *operation, extra_inputs, ..budget.clone() };
            let campaign = Campaign::run(lineup, budget.clone(), Vec::new(), &output, report)?;
            replay(&campaign, pairings, budget, &output, report)?;
            imports.iter().try_for_each(|import| import.check(lineup, &output, report))?;
            if let Some(file) = self.export {
                exported += &vectors::export(lineup, campaign.cases());
                write_atomically(file, exported.as_bytes())?;
                report.ledger.ran(&export_unit(file), 1);
            }
        }
        Ok(())
    }

    /// `bytes` stands for both forms of an adapter that has no model.
    fn primitives(&self, session: &Session) -> Result<Vec<&'static dyn Primitive>> {
        let has_subject = |name: &str| !self.choice.names(&session.libraries, name).is_empty();
        let mut words = self.primitives.to_vec();
        if words.iter().any(|word| word == BYTES) && has_subject(calls::NAME) {
            words.retain(|word| word != BYTES || has_subject(BYTES));
            words.push(calls::NAME.to_owned());
        }
        self.choice.primitives(&session.libraries, &words)
    }

    fn target(&self, primitive: &'static dyn Primitive) -> Result<Target> {
        let spec = primitive.spec();
        Ok(Target {
            primitive,
            operation: self.operation.map(|name| Input::operation(spec, name)).transpose()?,
            profile: self.profile.map(|name| profile(spec, name)).transpose()?,
        })
    }

    /// Each subject on each of the other processors that it builds for.
    fn pairings<'l>(&self, hosts: &'l Lineup, report: &mut Report) -> Result<Vec<Pairing<'l>>> {
        let mut pairings = Vec::new();
        for &processor in self.processors {
            let built = guests::of_choice(
                hosts.session,
                &self.choice,
                &hosts.subjects,
                &hosts.spec().name,
                processor,
                report,
            )?;
            for (twin, guest) in
                built.into_iter().enumerate().filter_map(|(twin, guest)| Some((twin, guest?)))
            {
                report.ledger.plan(&Replay::unit(hosts, twin, processor));
                pairings.push(Pairing::new(hosts, twin, None, guest));
            }
        }
        Ok(pairings)
    }

    /// With no model, two libraries have nothing in common, and each is searched alone.
    fn build<'s>(
        &self,
        session: &'s Session,
        target: &Target,
        report: &mut Report,
    ) -> Result<Vec<Lineup<'s>>> {
        let spec = target.primitive.spec();
        let mut subjects = self.choice.build(session, &spec.name, &FLAVOURS, report)?;
        let mut lineups = Vec::new();
        while let Some(first) = subjects.first().map(|subject| subject.library.name.clone()) {
            let together =
                subjects.extract_if(.., |subject| !spec.rules.is_empty() || subject.library.name == first);
            lineups.push(Lineup::new(session, target.primitive, target.profile, together.collect()));
        }
        if lineups.is_empty() {
            report.ledger.fail(&Unit::new(Step::Search).primitive(&spec.name), Fault::NoComparison);
        }
        Ok(lineups)
    }
}

/// Together, the guests get as long for new cases as the search had.
fn replay(
    campaign: &Campaign,
    pairings: &[Pairing],
    budget: Budget,
    output: &Output,
    report: &mut Report,
) -> Result<()> {
    let time = budget.time.map(|time| time / pairings.len().max(1) as u32);
    for pairing in pairings.iter().take_while(|_| !interrupted()) {
        let budget = &Budget { time, ..budget.clone() };
        Replay { inputs: &campaign.inputs(), aim: &Aim::default(), budget, output }.run(pairing, report)?;
    }
    Ok(())
}

fn export_unit(file: &Path) -> Unit {
    Unit::new(Step::Write).part(file.display())
}

fn profile(spec: &Spec, name: &str) -> Result<usize> {
    let known: Vec<&str> =
        spec.rules.iter().filter(|rule| rule.is_profile).map(|rule| rule.name.as_str()).collect();
    spec.rule(name).filter(|_| known.contains(&name)).ok_or_else(|| match known.is_empty() {
        true => anyhow!("{} has no profiles; leave out --profile", spec.name),
        false => anyhow!("unknown profile `{name}` of {}; choose from: {}", spec.name, known.join(", ")),
    })
}
