//! One library's audit for one primitive: build both sides, set them against each other, and see what ran.

use anyhow::{Context, Result};
use dissent_engine::campaign::{Budget, Campaign, FLAVOURS, Lineup};
use dissent_engine::session::{Session, in_parallel};
use dissent_engine::subject::{self, Subject, modes_for};
use dissent_oracles::{Lead, Novelty, Status};
use dissent_results::Event;
use dissent_results::Report;
use dissent_source::Coverage;
use dissent_subjects::process::interrupted;
use dissent_subjects::{DEFAULT_MODE, Error, Flavour, Library, Package, Recipe, SubjectName};

use super::Auditor;
use super::reach::Reach;

pub struct Job {
    primitive: String,
    /// For each mode, its old side if it has one, and its new side.
    sides: Vec<(Option<Subject>, Subject)>,
    /// The crate that findings are laid to.
    audited: String,
    /// Changed crates whose code may run: the old package and the new.
    pub watched: Vec<(Package, Package)>,
}

/// What came of a watched crate.
pub struct Verdict {
    /// Why it doesn't count as tested, if it doesn't.
    pub shortfall: Option<String>,
    pub through: String,
}

/// A library's two sides, before they are resolved.
pub struct Draft<'a> {
    pub library: &'a Library,
    pub primitive: &'a str,
    /// The features to show in its name, and the one mode to audit if that isn't the default.
    pub name: SubjectName,
    pub old: Recipe,
    pub new: Recipe,
}

/// The primitives that both sides offer. One that the new side has lost is reported.
pub fn primitives_of<'a>(
    library: &'a Library,
    [old, new]: [&Package; 2],
    report: &mut Report,
) -> Vec<&'a str> {
    let shared = library.primitives_in(&[&old.version, &new.version]);
    for name in library.primitives().into_iter().filter(|name| !shared.contains(name)) {
        match [old, new].map(|side| library.offers_in(name, &side.version)) {
            [true, false] => report.aside(format!("{} {name}", library.name), "only the old side offers it"),
            [false, true] => report.aside(format!("{} {name}", library.name), "only the new side offers it"),
            _ => {}
        }
    }
    shared
}

impl Draft<'_> {
    /// Resolves every mode that the new side offers.
    pub fn resolve(&self, session: &Session, audited: &str) -> Result<Job> {
        let mut sides = Vec::new();
        // Another back end takes builds of its own, which are worth it only if its crate has changed.
        let is_of_use = |mode: &str| self.library.back_end_of(mode).is_none_or(|package| package == audited);
        let is_wanted =
            |mode: &&str| *mode == self.name.mode || (self.name.mode == DEFAULT_MODE && is_of_use(mode));
        for mode in modes_for(self.library, self.primitive).filter(is_wanted) {
            let name = SubjectName { mode: mode.to_owned(), ..self.name.clone() };
            let side = |which: &str, recipe: Recipe| {
                let label = SubjectName { origin: recipe.origin.clone(), ..name.clone() };
                match Subject::resolve(session, self.library, &name, self.primitive, recipe) {
                    Err(error)
                        if mode != self.name.mode
                            && matches!(error.downcast_ref(), Some(Error::NoAdapter { .. })) =>
                    {
                        Ok(None)
                    }
                    other => other.map(Some).with_context(|| format!("the {which} side, {label}")),
                }
            };
            let old = side("old", self.old.clone())?;
            // Starting from the old side's versions keeps unrelated drift out of the comparison.
            let lockfile =
                self.new.lockfile.clone().or_else(|| old.as_ref().map(|old| old.plan.lockfile.clone()));
            let new = side("new", Recipe { lockfile, ..self.new.clone() })?;
            sides.extend(new.filter(|new| new.is_in_use(self.primitive, &self.new)).map(|new| (old, new)));
        }
        anyhow::ensure!(
            !sides.is_empty(),
            "{} has no mode `{}`; see `dissent list`",
            self.library.name,
            self.name.mode
        );
        Ok(Job {
            primitive: self.primitive.to_owned(),
            sides,
            audited: audited.to_owned(),
            watched: Vec::new(),
        })
    }
}

impl Job {
    /// The first mode's sides.
    pub fn main_sides(&self) -> (Option<&Subject>, &Subject) {
        (self.sides[0].0.as_ref(), &self.sides[0].1)
    }

    pub fn build(&mut self, session: &Session) -> Result<()> {
        let (old, new): (Vec<_>, Vec<_>) =
            self.sides.iter_mut().map(|(old, new)| (old.as_mut(), new)).unzip();
        let sides = [("old", old.into_iter().flatten().collect::<Vec<_>>()), ("new", new)];
        let built = in_parallel(sides, |(which, subjects)| {
            let flavours =
                [FLAVOURS.as_slice(), if which == "new" { &[Flavour::Reach] } else { &[] }].concat();
            subjects.into_iter().try_for_each(|subject| {
                // If only the build for line coverage fails, the audit goes on, and says what it lacks.
                let built = subject.build(session, &flavours).or_else(|_| subject.build(session, &FLAVOURS));
                built.with_context(|| format!("the {which} side"))
            })
        });
        built.into_iter().collect()
    }
}

impl Auditor<'_> {
    /// Code with undefined behaviour can crash on every input under a newer compiler than it was written
    /// for. That is reported, and then the sides are compared as they are built with less optimisation.
    fn lighten_if_fatal(&self, job: &mut Job, report: &mut Report) -> Result<bool> {
        let primitive = subject::primitive(&job.primitive)?;
        let lineup =
            Lineup::of_audit(self.session, primitive, None, job.sides.clone(), Some(job.audited.clone()));
        let (mut probes, mut is_lightened) = (lineup.probes(Flavour::Plain), false);
        let Some(case) = primitive.examples().into_iter().next().map(|example| example.case) else {
            return Ok(false);
        };
        for (at, (old, new)) in lineup.accused().zip(&mut job.sides) {
            let is_fatal =
                |lead: &Lead| (lead.observed.status, lead.novelty) == (Status::Crash, Novelty::Shared);
            let Some(crash) = lineup.observe(&mut probes, at, &case, is_fatal) else { continue };
            let finding = lineup.describe(&case, &crash, &mut probes);
            self.output.record(self.session, finding, lineup.reproduction(at), report)?;
            report.remark(format!(
                "Both sides of {} crash in a release build with this compiler. Where they do, they were compared at opt-level 1, and not timed.",
                new.name.library_and_mode()
            ));
            for side in old.iter_mut().chain([new]) {
                let recipe = Recipe { lightly_optimised: true, ..side.recipe.clone() };
                *side = Subject::resolve(self.session, &side.library, &side.name, &job.primitive, recipe)?;
            }
            is_lightened = true;
        }
        probes.check()?;
        if is_lightened { job.build(self.session).map(|()| true) } else { Ok(false) }
    }

    /// Runs a job that is built. Returns a verdict for each watched crate.
    pub(super) fn run(
        &self,
        mut job: Job,
        budget: Budget,
        reach: &mut Reach,
        report: &mut Report,
    ) -> Result<Vec<Verdict>> {
        let primitive = subject::primitive(&job.primitive)?;
        let is_lightened = self.lighten_if_fatal(&mut job, report)?;
        let (old, new) = job.main_sides();
        let through = match old {
            Some(old) if old.label != new.label => format!("{} → {}", old.label, new.label),
            _ => new.label.clone(),
        };
        // Source that can't be read here is reported below, as reach needs it too.
        let words = job.watched.iter().flat_map(|(old, new)| {
            dissent_source::new_literals(&old.folder, &new.folder).unwrap_or_default()
        });
        let words = words.collect();
        let lineup = Lineup::of_audit(self.session, primitive, None, job.sides, Some(job.audited));
        let before = report.comparisons;
        let seed = budget.seed;
        let budget = Budget { soaks: lineup.is_typical(), ..budget };
        let campaign = Campaign::run(&lineup, budget, words, self.output, report)?;
        match self.timing {
            Some(_) if is_lightened => {}
            Some(_) if !lineup.is_typical() => dissent_engine::timing::leave_out(&lineup, report),
            Some(options) => dissent_engine::timing::audit(&lineup, options, seed, self.output, report)?,
            None => report.aside("leaks and costs", "--no-timing was given"),
        }

        self.session.reporter.event(Event::FindingReach);
        let mut profiles = Vec::new();
        for subject in
            lineup.accused().filter(|&at| lineup.subjects[at].has(Flavour::Reach) && !interrupted())
        {
            profiles.extend(campaign.profile(subject)?.map(|profile| (&lineup.subjects[subject], profile)));
        }
        let mut verdicts = Vec::new();
        for (old, new) in &job.watched {
            let is_library = lineup.subjects[0].library.package == new.name;
            let coverage = coverage(&profiles, new);
            let shortfall = match &coverage {
                _ if report.comparisons == before => Some("no case was compared".to_owned()),
                // A library may do no more than pass on another crate's functions.
                _ if is_library => None,
                Ok(coverage) if coverage.ran() => None,
                Ok(_) => Some(format!("none of its code ran under {through}")),
                Err(error) => Some(format!("there is no telling whether its code ran: {error:#}")),
            };
            if shortfall.is_none() {
                reach.add(old, new, coverage);
            }
            verdicts.push(Verdict { shortfall, through: through.clone() });
        }
        Ok(verdicts)
    }
}

/// One crate's coverage, over all the modes.
fn coverage(profiles: &[(&Subject, Vec<u8>)], package: &Package) -> Result<Coverage> {
    anyhow::ensure!(!profiles.is_empty(), "the build for line coverage failed, or didn't finish its run");
    let mut whole = Coverage::default();
    for (subject, profile) in profiles {
        let artifact = subject.artifact(Flavour::Reach);
        let Some(linked) =
            subject.plan.linked(&package.name).find(|linked| linked.version == package.version)
        else {
            continue;
        };
        let library = std::fs::read(artifact.library())?;
        whole.merge(Coverage::read(&library, std::slice::from_ref(profile), &artifact.compiled_in(linked)?)?);
    }
    Ok(whole)
}
