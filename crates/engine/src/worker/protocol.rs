//! What the parent and a worker say to each other. Both are the same binary, so none of it is stable.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use dissent_oracles::calls::{Interface, Restraint};
use dissent_oracles::{Case, Kind, Lead, Outcome, PLAIN, Role, Status};
use dissent_subjects::confine::Access;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The largest message. It leaves room for the coverage of the largest crates.
pub const FRAME_LIMIT: usize = 128 << 20;

/// The first message.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setup {
    pub primitive: String,
    pub profile: usize,
    pub members: Vec<Member>,
    /// The operations or the functions that the board counts cases of.
    pub counted: usize,
    /// What the worker may reach once it has confined itself. Absent if it isn't to.
    pub access: Option<Access>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Member {
    pub library: PathBuf,
    /// Not that of the setup only in a study, which times different primitives side by side.
    pub primitive: String,
    pub mode: String,
    pub role: Role,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// For each member, the operations and routes that it offers.
    Ready(Vec<Vec<(u16, u16)>>),
    Failed(String),
    Answer(Outcome),
    Lead(ReportedLead),
    /// The completion marker of a search, with each member's line coverage if it was built for that.
    Done(Vec<Vec<u8>>),
    Stressed(Stressed),
    Samples(Vec<dissent_timing::leak::Pair>),
    /// The result of a measurement, in JSON.
    Measured(String),
    /// The profile takes this many bytes of its file.
    ProfileKept {
        length: u64,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Search {
    pub corpus: PathBuf,
    /// Without it, the corpus is replayed, and random inputs follow.
    pub guide: Option<Guide>,
    /// In a replay on guided builds: delete the inputs that reach nothing which shorter ones don't.
    pub prunes: bool,
    pub operation: Option<u16>,
    pub seed: u64,
    /// The most cases to try, beside the standard's examples and a replayed corpus.
    pub runs: Option<u64>,
    pub avoid: Vec<Avoid>,
    pub programs: Option<Programs>,
}

/// The counters of a guided build that lie in or near one run of changed lines.
pub type Hunk = Vec<u32>;

/// What a search needs in order to write programs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Programs {
    pub interface: Interface,
    pub seeds: Vec<Vec<u8>>,
    pub numbers: Vec<u128>,
    /// For each member, the counters that lie in or near changed lines.
    pub near_changes: Vec<Vec<Hunk>>,
    /// The positions of the functions to favour.
    pub aimed_at: Vec<usize>,
    /// By function.
    pub restraints: Vec<Restraint>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Guide {
    /// A file in libFuzzer's format.
    pub dictionary: Option<PathBuf>,
    /// Constants that may be triggers, to be tried in every field.
    pub words: Vec<Vec<u8>>,
    pub longest_input: usize,
    /// Other jobs are adding to the corpus too.
    pub reload: bool,
}

/// Calls that are known to kill or stall a subject, and so aren't made again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Avoid {
    pub subject: usize,
    pub operation: u16,
    /// The plain route stands for all.
    pub route: u16,
    pub pattern: Pattern,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Pattern {
    Exactly(Case),
    /// Any case with these bytes in a field.
    Containing(Vec<u8>),
    Any,
}

/// Something that the worker holds against a subject. The parent believes none of it until it has seen it too.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReportedLead {
    /// Equal for leads that probably have one cause.
    pub key: u64,
    pub subject: usize,
    pub case: Case,
    pub kind: Kind,
    pub route: u16,
    pub observed: Status,
    pub is_new: bool,
    /// The cases just before this one, the oldest first.
    pub history: Vec<Case>,
}

/// Calls the first member over and over, until an answer is not the usual one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stress {
    /// Each case, with its usual answer if that is to be checked.
    pub calls: Vec<(Case, Option<Outcome>)>,
    pub threads: usize,
    /// A round makes each call once. It ends at whichever limit comes first, though several threads go on
    /// past their time until calls have overlapped.
    pub most_rounds: u64,
    pub most_ms: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Stressed {
    /// Rounds begun, by all threads together.
    pub rounds: u64,
    /// Calls during which another began.
    pub overlaps: u64,
    /// The position of a call that gave another answer, and that answer.
    pub slip: Option<(usize, Outcome)>,
}

impl ReportedLead {
    /// With no key and no history.
    pub fn of(case: &Case, lead: &Lead) -> Self {
        let &Lead { subject, kind, route, novelty, .. } = lead;
        let (observed, is_new) = (lead.observed.status, novelty.may_be_new());
        ReportedLead {
            key: 0,
            subject,
            case: case.clone(),
            kind,
            route,
            observed,
            is_new,
            history: Vec::new(),
        }
    }
}

impl Avoid {
    pub fn covers(&self, subject: usize, case: &Case, route: u16) -> bool {
        (self.subject, self.operation) == (subject, case.operation())
            && (self.route == PLAIN || self.route == route)
            && match &self.pattern {
                Pattern::Exactly(known) => known.fields().eq(case.fields()),
                Pattern::Containing(needle) => {
                    case.fields().any(|field| memchr::memmem::find(field, needle).is_some())
                }
                Pattern::Any => true,
            }
    }
}

pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = (frame.len() - 4) as u32;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    to.write_all(&frame)
}

/// Waits for a message from the parent, which is trusted.
pub fn receive<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let mut frame = vec![0; u32::from_le_bytes(length) as usize];
    from.read_exact(&mut frame)?;
    postcard::from_bytes(&frame).map_err(io::Error::other)
}
