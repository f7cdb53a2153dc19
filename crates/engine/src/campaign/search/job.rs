//! Runs the jobs of one search, and starts each again when a subject takes it down.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use dissent_oracles::{Case, Kind, Outcome, Status};
use dissent_results::Fault;
use dissent_subjects::Flavour;
use dissent_subjects::process::interrupted;

use crate::campaign::lineup::Lineup;
use crate::campaign::obstacles::Obstacles;
use crate::campaign::programs::{self, Aim, Death, Hazards, Screen};
use crate::worker::protocol::{self, Guide, Reply, ReportedLead};
use crate::worker::{BlockedCall, Event, Request, Tally, Worker};

/// How long a job may take to wind up. A replay has to finish its corpus first.
const GRACE: Duration = Duration::from_secs(120);
/// Time that went in waiting out stalls is made up, by this much at most.
const MOST_MADE_UP: Duration = Duration::from_secs(6);
const MOST_UNEXPLAINED_DEATHS: usize = 3;

pub struct Search<'a> {
    pub lineup: &'a Lineup<'a>,
    /// Those that are loaded into workers, and the peers, which are each searched apart.
    pub members: Vec<usize>,
    pub peers: Vec<usize>,
    pub flavour: Flavour,
    /// The staged corpus: what workers may write in, and the folder of inputs there.
    pub folders: (std::path::PathBuf, std::path::PathBuf),
    /// Without it the corpus is replayed, and on guided builds pruned.
    pub guide: Option<Guide>,
    pub operation: Option<u16>,
    pub seed: u64,
    pub time: Option<Duration>,
    pub makes_up_stalls: bool,
    pub runs: Option<u64>,
    pub jobs: usize,
    pub obstacles: &'a Mutex<Obstacles>,
    /// These two are for programs.
    pub aim: Option<&'a Aim>,
    pub hazards: &'a Mutex<Hazards>,
}

pub enum News {
    Lead(ReportedLead),
    Blocked(BlockedCall),
    /// Nothing; the share of the time that is spent, and the comparisons so far.
    Progress(f64, u64),
}

#[derive(Default)]
pub struct Searched {
    pub tally: Tally,
    pub elapsed: Duration,
    /// For each member, the operations and routes that it offers.
    pub offers: Vec<Vec<(u16, u16)>>,
    /// For each member, its line coverage, from a reach build.
    pub profiles: Vec<Vec<u8>>,
    /// How jobs ended for which no subject's call can be blamed.
    pub mishaps: Vec<Fault>,
    /// Looks at a running job: those that found it inside a subject, and all.
    pub looks: (u64, u64),
    /// The comparisons of each peer.
    pub peers: Vec<(usize, u64)>,
}

pub(super) struct Job<'a> {
    pub search: &'a Search<'a>,
    pub index: usize,
    pub started: Instant,
    pub made_up: Cell<Duration>,
    pub news: mpsc::SyncSender<News>,
    pub comparisons: &'a AtomicU64,
    pub abandoned: &'a AtomicBool,
}

enum Ending {
    Finished,
    /// It must start again, to learn what is now to be avoided.
    Outdated,
    Died(Outcome),
}

impl Searched {
    /// Adds a later search of the same subjects.
    pub fn follow_with(&mut self, later: Searched) {
        self.tally.add(later.tally);
        self.elapsed += later.elapsed;
        self.mishaps.extend(later.mishaps);
        self.looks = (self.looks.0 + later.looks.0, self.looks.1 + later.looks.1);
        self.offers = later.offers;
    }
}

impl Job<'_> {
    pub fn run(&self) -> Result<Searched> {
        let (search, mut searched) = (self.search, Searched::default());
        let jobs = search.jobs as u64;
        let mut runs = search.runs.map(|runs| runs / jobs + u64::from((self.index as u64) < runs % jobs));
        for life in 0.. {
            let mut worker = search.lineup.start(&search.members, search.flavour, Some(&search.folders.0))?;
            searched.offers.clone_from(&worker.offers);
            worker.send(&Request::Search(Box::new(protocol::Search {
                corpus: search.folders.1.clone(),
                guide: search.guide.clone(),
                prunes: search.guide.is_none() && search.flavour == Flavour::Guided,
                operation: search.operation,
                seed: search.seed ^ ((self.index as u64) << 48) ^ (life << 32),
                runs,
                avoid: self.avoid(),
                programs: self.programs(),
            })));
            let end = self.follow(&mut worker, &mut searched)?;
            searched.tally.add(worker.tally());
            runs = runs.map(|runs| runs.saturating_sub(worker.runs()));
            match end {
                Ending::Finished => break,
                Ending::Outdated => {}
                Ending::Died(end) => self.bury(&worker, &end, &mut searched)?,
            }
            let is_over = search.guide.is_some() && self.is_due();
            if is_over || self.is_cut_short() || searched.mishaps.len() >= MOST_UNEXPLAINED_DEATHS {
                break;
            }
        }
        Ok(Searched { elapsed: self.started.elapsed(), ..searched })
    }

    fn follow(&self, worker: &mut Worker, searched: &mut Searched) -> Result<Ending> {
        let mut counted = 0;
        loop {
            if self.is_due() {
                worker.stop();
            }
            let event = worker.poll(self.patience());
            let mut is_outdated = false;
            for blocked in worker.blocked_calls() {
                if let Some(&subject) = self.search.members.get(blocked.subject) {
                    is_outdated |= self.pass_on(BlockedCall { subject, ..blocked })?;
                }
            }
            let comparisons = worker.comparisons();
            self.count(comparisons.saturating_sub(std::mem::replace(&mut counted, comparisons)));
            match event {
                Event::Ended(end) => return Ok(Ending::Died(end)),
                Event::Reply(Reply::Done(profiles)) => {
                    searched.profiles = profiles;
                    return Ok(Ending::Finished);
                }
                Event::Reply(Reply::Lead(lead)) if self.is_well_formed(&lead) => {
                    self.tell(News::Lead(ReportedLead { subject: self.search.members[lead.subject], ..lead }))
                }
                // Any function of a crate may spoil the worker's memory.
                Event::Reply(Reply::Failed(cause)) if counted > 0 && self.screen().is_some() => {
                    tracing::debug!(cause, "a worker failed");
                    return Ok(Ending::Died(Outcome::explained(Status::Crash, cause)));
                }
                Event::Reply(Reply::Failed(cause)) => bail!("the search failed: {cause}"),
                Event::Reply(_) => {
                    return Ok(Ending::Died(Outcome::explained(
                        Status::Crash,
                        "it garbled the worker's messages",
                    )));
                }
                Event::Quiet => {
                    searched.looks = (searched.looks.0 + u64::from(worker.is_inside()), searched.looks.1 + 1)
                }
            }
            if is_outdated {
                return Ok(Ending::Outdated);
            }
            if self.is_cut_short() {
                searched.mishaps.push(Fault::Interrupted);
                return Ok(Ending::Finished);
            }
            if self.search.time.is_some_and(|time| self.started.elapsed() > time + GRACE) {
                searched.mishaps.push(Fault::WorkerDidNotStop);
                return Ok(Ending::Finished);
            }
        }
    }

    /// Returns whether a function has been set aside, which the worker doesn't know.
    fn pass_on(&self, blocked: BlockedCall) -> Result<bool> {
        match self.screen() {
            Some(_) if self.search.flavour == Flavour::Reach => {}
            Some(screen) if self.search.lineup.judge.roles[blocked.subject].is_old_side => {
                return Ok(screen.old_effect(&blocked));
            }
            Some(screen) if !screen.is_new_effect(&blocked)? => {}
            _ => self.tell(News::Blocked(blocked)),
        }
        Ok(false)
    }

    fn bury(&self, worker: &Worker, end: &Outcome, searched: &mut Searched) -> Result<()> {
        let ((member, case), screen) = (worker.last_call(), self.screen());
        // A crate's own functions can close the worker's files or spoil its memory, and so end it later.
        let is_its_doing = worker.is_inside() || screen.as_ref().is_some_and(|it| !it.interface.is_adapter);
        let Some((&subject, case)) = self.search.members.get(member).zip(case).filter(|_| is_its_doing)
        else {
            searched.mishaps.push(Fault::WorkerLost { how: end.detail.clone() });
            return Ok(());
        };
        if end.status == Status::Hang && self.search.makes_up_stalls {
            self.made_up.set((self.made_up.get() + self.patience()).min(MOST_MADE_UP));
        }
        self.search.obstacles.lock().expect("no job panics").record(
            self.search.lineup,
            subject,
            &case,
            end.status,
        );
        let death = Death { case, status: end.status };
        let death = match screen {
            Some(screen) => screen.death(subject, death, worker.step())?,
            None => Some(death),
        };
        let Some(Death { case, status }) = death else { return Ok(()) };
        let kind = if status == Status::Hang { Kind::Hang } else { Kind::Crash };
        let (key, route) = (xxhash_rust::xxh3::xxh3_64(case.wire()), case.route());
        self.tell(News::Lead(ReportedLead {
            key,
            subject,
            case,
            kind,
            route,
            observed: status,
            is_new: true,
            history: Vec::new(),
        }));
        Ok(())
    }

    fn screen(&self) -> Option<Screen<'_>> {
        let Search { lineup, flavour, hazards, .. } = *self.search;
        Some(Screen { lineup, interface: lineup.interface()?, flavour, hazards })
    }

    fn patience(&self) -> Duration {
        programs::patience(self.search.lineup.interface(), self.search.flavour)
    }

    fn programs(&self) -> Option<protocol::Programs> {
        let (interface, aim) = (self.search.lineup.interface()?, self.search.aim);
        let mut aimed = interface.clone();
        for aim in aim.iter() {
            aim.functions
                .iter()
                .for_each(|&at| aimed.functions[at].examples.extend(aim.examples.iter().cloned()));
        }
        Some(protocol::Programs {
            interface: aimed,
            aimed_at: aim.map(|aim| aim.functions.clone()).unwrap_or_default(),
            seeds: aim.map(|aim| aim.seeds.clone()).unwrap_or_default(),
            numbers: aim.map(|aim| aim.numbers.clone()).unwrap_or_default(),
            near_changes: aim.map(|aim| aim.near_changes.clone()).unwrap_or_default(),
            restraints: self.search.hazards.lock().expect("no job panics").restraints(interface),
        })
    }

    /// What to avoid, in the worker's own numbering of the subjects.
    fn avoid(&self) -> Vec<protocol::Avoid> {
        let obstacles = self.search.obstacles.lock().expect("no job panics");
        let renumbered = |avoid: &protocol::Avoid| {
            let subject = self.search.members.iter().position(|&member| member == avoid.subject)?;
            Some(protocol::Avoid { subject, ..avoid.clone() })
        };
        obstacles.avoid.iter().filter_map(renumbered).collect()
    }

    fn is_well_formed(&self, lead: &ReportedLead) -> bool {
        let is_case = |case: &Case| Case::from_wire(self.search.lineup.spec(), case.wire()).is_some();
        lead.subject < self.search.members.len()
            && lead.history.iter().chain([&lead.case]).all(is_case)
            && [0, lead.case.route()].contains(&lead.route)
    }

    pub fn count(&self, comparisons: u64) {
        self.comparisons.fetch_add(comparisons, Relaxed);
    }

    pub fn is_due(&self) -> bool {
        self.search.time.is_some_and(|time| self.started.elapsed() >= time + self.made_up.get())
    }

    pub fn is_cut_short(&self) -> bool {
        interrupted() || self.abandoned.load(Relaxed)
    }

    pub fn tell(&self, news: News) {
        // No one listens only once the search is abandoned.
        let _ = self.news.send(news);
    }
}
