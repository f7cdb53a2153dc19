//! Chooses each next program, and keeps those that reach something new.

use std::collections::VecDeque;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use dissent_oracles::calls::transcript::{self, Part, Returned};
use dissent_oracles::calls::{Author, Burst, Interface, Program, Vocabulary, drop_steps, start_plainly};
use dissent_oracles::{Case, Examination, Generator, Judge, Lead};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use xxhash_rust::xxh3::xxh3_128;

use super::corpus::{Corpus, Entry, is_affordable};
use super::features::{Feature, Features};
use super::hints::{Hint, Hints};
use super::leads::Sieve;
use super::runner::Runner;
use crate::worker::caller::LocalCaller;
use crate::worker::compares;
use crate::worker::protocol::{self, Programs, Reply, ReportedLead, Search};
use crate::worker::tally::Mark;

/// How many earlier programs go with a lead, in case its answer depended on them.
const HISTORY: usize = 16;
/// One ordinary program in this many has its comparisons traced.
const SAMPLE: u32 = 256;
/// A slower program is kept only for code that none reached before, and a far slower one not at all.
const SLOW: Duration = Duration::from_millis(1);
const TOO_SLOW: Duration = Duration::from_millis(40);
/// For a quicker program, reading its coverage is much of the cost.
const QUICK: Duration = Duration::from_micros(50);
/// Bursts get this share of the time.
const BURST_SHARE: f64 = 0.45;
const MOST_IN_BURST: usize = 64;
/// That are tried on each program that is kept.
const MOST_GETTERS: usize = 24;
/// Two sides overflow the usual stack at depths that differ by chance. Depth has a test of its own.
const STACK_BYTES: u64 = 96 << 20;

struct Explorer {
    runner: Runner,
    author: Author<'static>,
    corpus: Corpus,
    hints: Hints,
    sieve: Sieve,
    parent: UnixStream,
    /// Where new programs are stored. Absent if there is no feedback.
    folder: Option<PathBuf>,
    /// By function: what it has been seen to do, and about how long the programs that end in it take.
    marks: Vec<u8>,
    costs: Vec<Duration>,
    /// Each function as often as it deserves a fresh program.
    targets: Vec<usize>,
    uncalled: Vec<usize>,
    history: VecDeque<Case>,
    started: Instant,
    spent_in_bursts: Duration,
}

/// Returns only if the search can't start.
pub fn run(
    judge: Judge,
    caller: LocalCaller,
    parent: UnixStream,
    search: &Search,
    programs: Programs,
) -> Result<()> {
    // This fails only where the limit is lower, which does no harm.
    let _ = setrlimit(Resource::Stack, Rlimit { current: Some(STACK_BYTES), ..getrlimit(Resource::Stack) });
    let mut explorer = Explorer::new(judge, caller, parent, search, programs);
    explorer.load(search)?;
    let mut runs_left = search.runs.unwrap_or(u64::MAX);
    while runs_left > 0 && !explorer.runner.caller.board.is_stopped() {
        // A budget in cases is for runs that are to be alike, which the clock would spoil.
        if search.runs.is_none() && explorer.is_due_for_burst() {
            explorer.burst()?;
        }
        runs_left -= 1;
        explorer.runner.caller.board.count_run();
        if let Some(Hint { mut program, depth }) = (0..64).find_map(|_| explorer.next()) {
            explorer.try_out(&mut program, depth)?;
        }
    }
    explorer.runner.caller.finish(&explorer.parent)
}

impl Explorer {
    fn new(
        judge: Judge,
        mut caller: LocalCaller,
        parent: UnixStream,
        search: &Search,
        programs: Programs,
    ) -> Self {
        let Programs { interface, seeds, numbers, near_changes, aimed_at, restraints } = programs;
        let interface: &'static Interface = Box::leak(Box::new(interface));
        let words = search.guide.as_ref().map(|guide| guide.words.clone()).unwrap_or_default();
        let mut author = Author::new(interface, Vocabulary::new(seeds, words, numbers), search.seed);
        author.restraints = restraints;
        caller.avoid.clone_from(&search.avoid);
        caller.explain = false;
        let mut uncalled: Vec<usize> =
            (0..interface.functions.len()).filter(|&at| author.can_call(at)).collect();
        author.dice.shuffle(&mut uncalled);
        let weight =
            |&at: &usize| std::iter::repeat_n(at, if interface.functions[at].is_near_change { 4 } else { 1 });
        let mut targets: Vec<usize> = uncalled.iter().flat_map(weight).collect();
        targets.extend(aimed_at.iter().filter(|&&at| author.can_call(at)).cycle().take(targets.len()));
        let features =
            Features::new(&near_changes, |at| judge.roles.get(at).is_some_and(|it| it.is_old_side));
        let runner = Runner {
            interface,
            judge: Judge {
                primitive: dissent_oracles::calls::Calls::of(Interface {
                    is_adapter: interface.is_adapter,
                    stands_alone: interface.stands_alone,
                    ..Interface::default()
                }),
                ..judge
            },
            caller,
            features,
            examination: Examination::default(),
            covered: Vec::new(),
            took: Duration::ZERO,
        };
        Explorer {
            runner,
            author,
            corpus: Corpus::default(),
            hints: Hints::default(),
            sieve: Sieve::default(),
            parent,
            folder: search.guide.as_ref().map(|_| search.corpus.clone()),
            marks: vec![0; interface.functions.len()],
            costs: vec![Duration::ZERO; interface.functions.len()],
            targets,
            uncalled,
            history: VecDeque::new(),
            started: Instant::now(),
            spent_in_bursts: Duration::ZERO,
        }
    }

    /// Runs the stored programs. One that names a function which this harness lacks is passed over.
    fn load(&mut self, search: &Search) -> Result<()> {
        let generator =
            Generator::new(self.runner.judge.primitive, |_, _| true).expect("there is one operation");
        let mut files: Vec<PathBuf> =
            std::fs::read_dir(&search.corpus)?.flatten().map(|entry| entry.path()).collect();
        files.sort();
        let mut inputs: Vec<Vec<u8>> = files.iter().filter_map(|file| std::fs::read(file).ok()).collect();
        inputs.sort_by_key(Vec::len);
        for case in inputs.iter().filter_map(|input| generator.spelled_out(input)) {
            let Some(program) = Program::read(self.runner.interface, &case) else { continue };
            self.runner.run(&program);
            let is_news = self.count(&program) | self.runner.features.note(&self.runner.covered).is_some();
            if is_news || self.folder.is_none() {
                self.remember(program.clone());
            }
            self.report(&program, case);
        }
        Ok(())
    }

    fn next(&mut self) -> Option<Hint> {
        let roll = self.author.dice.u8(..32);
        if let Some(hint) = (roll < 6).then(|| self.hints.take()).flatten() {
            return Some(hint);
        }
        let dice = &mut self.author.dice;
        let depth = (dice.u32(..SAMPLE) == 0).then_some(0);
        let function = match roll {
            _ if self.corpus.entries.is_empty() => *dice.choice(&self.targets)?,
            28.. if !self.uncalled.is_empty() && dice.bool() => {
                let at = dice.usize(..self.uncalled.len());
                match self.marks[self.uncalled[at]] {
                    0 => self.uncalled[at],
                    _ => self.uncalled.swap_remove(at),
                }
            }
            26.. => *dice.choice(&self.targets)?,
            _ => {
                let entry = self.corpus.choose(dice)?;
                return Some(Hint { program: self.author.mutate(&entry.program, &entry.results)?, depth });
            }
        };
        let program = match self.corpus.choose(dice).filter(|_| dice.u8(..4) == 0) {
            Some(entry) => self.author.append(&entry.program, function)?,
            None => self.author.fresh(function)?,
        };
        Some(Hint { program, depth })
    }

    fn is_due_for_burst(&self) -> bool {
        self.spent_in_bursts < self.started.elapsed().mul_f64(BURST_SHARE)
    }

    fn burst(&mut self) -> Result<()> {
        let started = Instant::now();
        let entry = self.corpus.choose(&mut self.author.dice);
        let is_quick = entry.is_some_and(|entry| entry.cost < QUICK) && self.author.dice.u8(..4) != 0;
        match entry.and_then(|entry| self.author.burst(&entry.program)) {
            Some(burst) if is_quick => self.quick_burst(burst, started)?,
            Some(mut burst) => {
                for _ in (0..MOST_IN_BURST).take_while(|_| started.elapsed() < SLOW) {
                    self.author.vary(&mut burst);
                    self.try_out(&mut burst.program, None)?;
                }
            }
            None => {}
        }
        self.spent_in_bursts += started.elapsed();
        Ok(())
    }

    /// Coverage is read once for all of it. Only if that shows new code is each program tried alone.
    fn quick_burst(&mut self, mut burst: Burst, started: Instant) -> Result<()> {
        let (mut cases, mut lead) = (Vec::with_capacity(MOST_IN_BURST), None);
        while cases.len() < MOST_IN_BURST
            && lead.is_none()
            && (cases.len() % 4 != 0 || started.elapsed() < SLOW)
        {
            self.author.vary(&mut burst);
            if !self.author.restrain(&mut burst.program) {
                break;
            }
            cases.push(self.runner.run_unmeasured(&burst.program));
            self.count(&burst.program);
            lead = self.runner.examination.leads.first().cloned();
        }
        let interface = self.runner.interface;
        let is_news = self.runner.reached_new_code();
        let programs: Vec<Program> =
            cases.iter().filter(|_| is_news).filter_map(|case| Program::read(interface, case)).collect();
        cases.drain(cases.len().saturating_sub(HISTORY)..).for_each(|case| self.note_history(case));
        if let Some(lead) = lead {
            // For its own coverage. It may not show again, if it took the calls before it.
            self.runner.run(&burst.program);
            self.follow(&burst.program, &lead);
        }
        programs.into_iter().try_for_each(|mut program| self.try_out(&mut program, None))
    }

    fn try_out(&mut self, program: &mut Program, depth: Option<u32>) -> Result<()> {
        let cost = program.steps.iter().map(|step| self.costs[step.function]).max().unwrap_or_default();
        if !self.author.restrain(program)
            || (depth.is_none() && !is_affordable(cost, SLOW * 2, &mut self.author.dice))
        {
            return Ok(());
        }
        compares::trace(depth.is_some());
        let case = self.runner.run(program);
        compares::trace(false);
        if let Some(depth) = depth {
            self.hints.learn(self.runner.interface, program, &compares::take(), depth);
        }
        let (took, is_first_call) = (self.runner.took, self.count(program));
        self.note_cost(program, took);
        let is_comparable = self.runner.examination.outcomes().all(|outcome| outcome.is_answer());
        let news = (is_comparable && took < TOO_SLOW)
            .then(|| self.runner.features.note(&self.runner.covered))
            .flatten();
        let news = news.filter(|news| took < SLOW || news.has_new_counter).map(|news| news.features);
        self.report(program, case);
        match news {
            Some(features) => self.keep(program.clone(), &features),
            None if is_first_call && is_comparable && took < TOO_SLOW => self.keep(program.clone(), &[]),
            None => Ok(()),
        }
    }

    /// A slow program is laid to those of its functions that have never been seen in a quick one of late.
    fn note_cost(&mut self, program: &Program, took: Duration) {
        for step in &program.steps {
            let cost = &mut self.costs[step.function];
            *cost = if took < *cost { (*cost * 3 + took) / 4 } else { (*cost * 7 + took) / 8 };
        }
    }

    /// Counts the last run. Returns whether some function did what it never had: ran, or succeeded.
    fn count(&mut self, program: &Program) -> bool {
        let (runner, subjects) = (&self.runner, self.runner.judge.roles.len());
        if !runner.judge.was_compared(&runner.examination) {
            return false;
        }
        runner.caller.board.count_comparison(runner.last_outcome().is_ok());
        let mut is_news = false;
        let mut count_call = |position: usize, is_ok: bool| {
            let Some(step) = program.steps.get(position) else { return };
            let mark = Mark::of_answer(true, is_ok);
            runner.caller.board.mark(subjects, subjects - 1, step.function as u16, mark);
            is_news |= self.marks[step.function] & 1 << mark as u8 == 0;
            self.marks[step.function] |= 1 << mark as u8;
        };
        runner.panicking_step().into_iter().for_each(|position| count_call(position, false));
        transcript::each_call(&runner.last_outcome().bytes, count_call);
        is_news
    }

    fn report(&mut self, program: &Program, case: Case) {
        if let Some(lead) = self.runner.examination.leads.first().cloned() {
            self.follow(program, &lead);
        }
        self.note_history(case);
    }

    fn follow(&mut self, program: &Program, lead: &Lead) {
        let has_time = self.sieve.spent < self.started.elapsed() / 3;
        if let Some(reported) = self.sieve.sift(&mut self.runner, program, lead, has_time) {
            let reply =
                Reply::Lead(ReportedLead { history: self.history.iter().cloned().collect(), ..reported });
            protocol::send(&self.parent, &reply).expect("the parent outlives its workers");
        }
    }

    fn note_history(&mut self, case: Case) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(case);
    }

    /// Keeps the steps that these features need, and has the program's values and comparisons looked into.
    fn keep(&mut self, mut program: Program, features: &[Feature]) -> Result<()> {
        if !features.is_empty() && self.runner.took < SLOW {
            let (interface, runner) = (self.runner.interface, &mut self.runner);
            let mut holds = |shorter: &Program| {
                runner.run(shorter);
                runner.examination.outcomes().all(|it| it.is_answer())
                    && features.iter().all(|feature| runner.covered.binary_search(feature).is_ok())
            };
            program = drop_steps(program, &mut holds);
            program = drop_steps(start_plainly(interface, program, &mut holds), &mut holds);
        }
        let case = self.runner.run(&program);
        if let Some(folder) = &self.folder {
            let input = Generator::spell(&case);
            std::fs::write(folder.join(format!("{:032x}", xxh3_128(&input))), input)?;
        }
        let (is_near_change, is_quick) =
            (self.runner.near_changes().next().is_some(), self.runner.took < SLOW);
        self.remember(program);
        let program = self.corpus.entries.last().expect("it has just been added").program.clone();
        let most = if is_near_change && is_quick { MOST_GETTERS } else { 2 };
        self.author.with_getters(&program, most).into_iter().for_each(|it| self.hints.offer(it, None));
        self.hints.offer(program, Some(0));
        Ok(())
    }

    /// It is the program that ran last.
    fn remember(&mut self, mut program: Program) {
        let returned: Vec<Returned> = transcript::steps(&self.runner.last_outcome().bytes);
        self.author.learn(&mut program, &returned);
        let string = |part: &Part| match part {
            Part::Text(string) | Part::Bytes(string) => Some(string.to_vec()),
            _ => None,
        };
        let results = returned.iter().rev().flat_map(|step| &step.parts).filter_map(string).take(4).collect();
        let entry = Entry { program, results, cost: self.runner.took };
        self.corpus.add(entry, self.runner.near_changes(), &self.runner.features, &mut self.author.dice);
    }
}
