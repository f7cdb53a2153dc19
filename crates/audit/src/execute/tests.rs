use anyhow::{anyhow, bail};
use dissent_results::{End, LineCount, Standing, Unit, Unreached, Verdict, Why};
use dissent_subjects::{DEFAULT_MODE, Library};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::plan::Recipes;
use crate::standing::tests::planned;

/// The steps that the engine plans for itself within a job: a worker's, measurements and a write.
const INNER_STEPS: [Step; 5] = [Step::Search, Step::Threads, Step::Leak, Step::Cost, Step::Write];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mishap {
    /// The step returns an error.
    Error,
    /// The step closes its unit as failed, or does no work.
    Failure,
    /// The step is forgotten.
    Silence,
}

/// Subjects that agree on everything, unless a unit is rigged.
struct Fake<'a> {
    plan: &'a Plan,
    rigged: Option<(Unit, Mishap)>,
    lost: Lost,
    unreached: usize,
    is_uncallable: bool,
}

impl<'a> Fake<'a> {
    fn sound(plan: &'a Plan) -> Self {
        Fake { plan, rigged: None, lost: Lost::NewSide, unreached: 0, is_uncallable: false }
    }

    fn mishap(&self, unit: &Unit) -> Option<Mishap> {
        self.rigged.as_ref().filter(|(rigged, _)| rigged == unit).map(|(_, mishap)| *mishap)
    }

    /// An error is dropped, as by a careless caller: the ledger alone must keep the run from passing.
    fn report(mut self) -> Report {
        let mut report = Report::default();
        let _ = run(self.plan, &mut self, &mut report);
        report
    }
}

impl Runner for Fake<'_> {
    type Built = ();

    fn build(&mut self, job: usize, _: &mut Report) -> Result<Build<()>, BuildFailure> {
        match self.mishap(&self.plan.jobs[job].unit(Step::Build)) {
            Some(Mishap::Error) => {
                let error = dissent_subjects::Error::Network("planted".into()).into();
                Err(BuildFailure { error, lost: self.lost })
            }
            Some(_) => Err(BuildFailure { error: anyhow!("planted"), lost: self.lost }),
            None if self.is_uncallable => Ok(Build::Skipped { why: Skip::NothingCallable, functions: None }),
            None => Ok(Build::Built(())),
        }
    }

    fn compare(&mut self, job: usize, (): (), report: &mut Report) -> Result<Compared> {
        let job = &self.plan.jobs[job];
        for unit in INNER_STEPS.map(|step| job.unit(step)) {
            report.ledger.plan(&unit);
            match self.mishap(&unit) {
                Some(Mishap::Error) => bail!("planted"),
                Some(Mishap::Failure) => report.ledger.fail(&unit, Fault::error("planted")),
                Some(Mishap::Silence) => {}
                None => report.ledger.ran(&unit, 1),
            }
        }
        match self.mishap(&job.unit(Step::Compare)) {
            Some(Mishap::Error) => bail!("planted"),
            mishap => Ok(Compared {
                is_remembered: false,
                comparisons: u64::from(mishap.is_none()),
                host: "host".into(),
                functions: None,
            }),
        }
    }

    fn reach(&mut self, changed: usize) -> Result<Reached> {
        let planned = &self.plan.crates[changed];
        if self.mishap(&planned.unit(Step::Reach)).is_some() {
            bail!("planted");
        }
        let place = Unreached {
            package: planned.change.name.clone(),
            deleted: true,
            file: "src/lib.rs".into(),
            line: 1,
            end_line: 1,
            why: Why::BranchNeverTaken,
            source: Vec::new(),
            condition: None,
            declaration: None,
            target: None,
            ran_on_target: false,
        };
        Ok(Reached {
            targets: Vec::new(),
            hunks: Vec::new(),
            through: vec!["host".into()],
            changed_code_ran: true,
            lines: LineCount { changed_lines: 3 + self.unreached, ran_lines: 3, uncompiled_lines: 0 },
            unreached: vec![place; self.unreached],
        })
    }
}

fn job(name: &str, watched: Vec<usize>, is_incidental: bool) -> Job {
    let library = Library { name: name.into(), ..Library::built_in()[0].clone() };
    Job {
        name: dissent_engine::subject::name_of(&library, DEFAULT_MODE),
        library,
        primitive: "base64".into(),
        recipes: vec![Recipes::default()],
        audited: format!("crate{}", watched[0]),
        watched,
        role: if is_incidental { Role::Incidental } else { Role::Adapter },
    }
}

fn generated(at: usize) -> Job {
    Job::generated(&format!("crate{at}"), Role::Generated(at), vec![Recipes::default()], vec![at], &[])
}

fn one_job(is_incidental: bool) -> Plan {
    let crates = vec![planned("crate0", SourceState::Changed, false)];
    Plan {
        crates,
        jobs: vec![job("host", vec![0], is_incidental)],
        require_reach: false,
        subjects_are_named: false,
        limit: None,
    }
}

fn plans() -> impl Strategy<Value = Plan> {
    let source = prop_oneof![3 => Just(SourceState::Changed), 1 => Just(SourceState::SameCode)];
    let jobs = prop::collection::vec((prop::collection::btree_set(0..4usize, 1..4), any::<bool>()), 1..4);
    (prop::collection::vec(source, 4), jobs, any::<[bool; 2]>()).prop_map(|(sources, jobs, flags)| {
        let crates =
            sources.into_iter().enumerate().map(|(at, source)| planned(&format!("crate{at}"), source, false));
        let jobs = jobs.into_iter().enumerate().map(|(at, (watched, is_incidental))| {
            job(&format!("host{at}"), Vec::from_iter(watched), is_incidental)
        });
        Plan {
            crates: crates.collect(),
            jobs: jobs.chain((0..4).map(generated)).collect(),
            limit: None,
            require_reach: flags[0],
            subjects_are_named: flags[1],
        }
    })
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let crates: Vec<_> = self.crates.iter().map(|planned| &planned.source).collect();
        let jobs: Vec<_> = self.jobs.iter().map(|job| (&job.watched, job.role)).collect();
        write!(f, "{crates:?} {jobs:?}")
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_failure_in_any_one_unit_is_never_a_pass(mut plan in plans()) {
        let sound = Fake::sound(&plan).report();
        prop_assert_eq!(sound.verdict(), Verdict::Pass);
        let ran = sound.ledger.entries().iter().filter(|entry| matches!(entry.end, End::Ran { .. }));
        let mut rigged_steps = Vec::new();
        for unit in ran.map(|entry| &entry.unit) {
            rigged_steps.push(unit.step);
            // Reading and planning a crate come before the runner, so those failures are planted in the plan.
            let of_crate = plan.crates.iter().position(|planned| planned.unit(unit.step) == *unit);
            if let Some(at) = of_crate.filter(|_| unit.step != Step::Reach) {
                let source = std::mem::replace(&mut plan.crates[at].source, SourceState::Unreadable("planted".into()));
                prop_assert_eq!(Fake::sound(&plan).report().verdict(), Verdict::Incomplete, "{:?}", unit);
                plan.crates[at].source = source;
                continue;
            }
            for mishap in [Mishap::Error, Mishap::Failure, Mishap::Silence] {
                let report = Fake { rigged: Some((unit.clone(), mishap)), ..Fake::sound(&plan) }.report();
                prop_assert_eq!(report.verdict(), Verdict::Incomplete, "{:?} in {:?}", mishap, unit);
            }
        }
        for step in [Step::Read, Step::Build, Step::Search, Step::Leak, Step::Write] {
            prop_assert!(rigged_steps.contains(&step));
        }
    }
}

#[test]
fn only_an_incidental_job_whose_old_side_does_not_build_is_excused() {
    for (is_incidental, lost, standing, verdict) in [
        (true, Lost::OldSide, Standing::Read, Verdict::Pass),
        (true, Lost::NewSide, Standing::Failed, Verdict::Incomplete),
        (false, Lost::OldSide, Standing::Failed, Verdict::Incomplete),
        (false, Lost::NewSide, Standing::Failed, Verdict::Incomplete),
    ] {
        let plan = one_job(is_incidental);
        let rigged = Some((plan.jobs[0].unit(Step::Build), Mishap::Failure));
        let report = Fake { rigged, lost, ..Fake::sound(&plan) }.report();
        assert_eq!(report.verdict(), verdict, "{is_incidental} {lost:?}");
        assert_eq!(report.crates.unwrap()[0].standing, standing);
    }
}

#[test]
fn deleted_code_that_never_ran_is_listed_and_fails_a_required_reach() {
    for (require_reach, verdict) in [(false, Verdict::Pass), (true, Verdict::Incomplete)] {
        let plan = Plan { require_reach, ..one_job(false) };
        let report = Fake { unreached: 2, ..Fake::sound(&plan) }.report();
        assert_eq!(report.verdict(), verdict);
        assert_eq!(report.reach, Some(LineCount { changed_lines: 5, ran_lines: 3, uncompiled_lines: 0 }));
        assert_eq!(report.unreached.len(), 2);
    }
}

#[test]
fn a_generated_harness_runs_only_for_lines_that_the_adapter_left() {
    let mut plan = one_job(false);
    plan.jobs[0].library.package = "crate0".into();
    plan.jobs.push(generated(0));
    for (unreached, harnesses) in
        [(0, &[HarnessKind::Adapter][..]), (1, &[HarnessKind::Adapter, HarnessKind::Generated])]
    {
        let report = Fake { unreached, ..Fake::sound(&plan) }.report();
        assert_eq!(report.verdict(), Verdict::Pass);
        assert_eq!(report.crates.unwrap()[0].harnesses, harnesses);
    }
}

#[test]
fn a_crate_with_nothing_callable_is_read_unless_it_was_asked_for() {
    for (is_demanded, standing, verdict) in
        [(false, Standing::Read, Verdict::Pass), (true, Standing::Failed, Verdict::Incomplete)]
    {
        let crates = vec![planned("crate0", SourceState::Changed, is_demanded)];
        let plan = Plan { crates, jobs: vec![generated(0)], ..one_job(false) };
        let report = Fake { is_uncallable: true, ..Fake::sound(&plan) }.report();
        assert_eq!(report.verdict(), verdict);
        assert_eq!(report.crates.unwrap()[0].standing, standing);
    }
}

#[test]
fn what_the_limit_cuts_off_fails() {
    let plan = Plan { jobs: vec![generated(0)], limit: Some(std::time::Duration::ZERO), ..one_job(false) };
    let report = Fake::sound(&plan).report();
    assert_eq!(report.verdict(), Verdict::Incomplete);
    assert_eq!(report.crates.unwrap()[0].standing, Standing::Failed);
}

#[test]
fn an_api_that_cannot_be_read_fails_its_crate_even_if_the_user_named_it() {
    let plan = Plan { jobs: vec![generated(0)], subjects_are_named: true, ..one_job(false) };
    let rigged = Some((plan.jobs[0].unit(Step::Build), Mishap::Failure));
    let report = Fake { rigged, lost: Lost::Harness, ..Fake::sound(&plan) }.report();
    assert_eq!(report.verdict(), Verdict::Incomplete);
    assert_eq!(report.crates.unwrap()[0].standing, Standing::Failed);
}
