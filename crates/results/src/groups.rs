//! Subjects that behave alike, and the inputs that tell the groups apart. Every name here is a part of
//! the published format.

use dissent_oracles::Status;
use serde::{Deserialize, Serialize};

use crate::finding::{Answer, Call};

#[derive(Clone, Serialize, Deserialize)]
pub struct Groups {
    pub members: Vec<Vec<String>>,
    /// The cases that were put to all subjects.
    pub cases: usize,
    pub inputs: Vec<Witness>,
    pub pairs: Vec<Pair>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Witness {
    pub class: String,
    #[serde(flatten)]
    pub call: Call,
    /// For each group.
    pub outcomes: Vec<Answer>,
}

/// Groups and inputs are named by their positions.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pair {
    pub groups: [usize; 2],
    /// The inputs that the first accepts, and the second doesn't.
    pub only_first: Vec<usize>,
    pub only_second: Vec<usize>,
    /// Those that both accept with different values, or that they fail on in different ways.
    pub read_differently: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    OnlyFirst,
    Differently,
}

impl Relation {
    pub fn between(first: &Answer, second: &Answer) -> Option<Self> {
        match (first.status, second.status) {
            (Status::Unsupported, _) | (_, Status::Unsupported) => None,
            _ if first == second => None,
            (Status::Ok, Status::Ok) => Some(Relation::Differently),
            (Status::Ok, _) => Some(Relation::OnlyFirst),
            (_, Status::Ok) => None,
            _ => Some(Relation::Differently),
        }
    }
}

impl Groups {
    pub fn new(members: Vec<Vec<String>>, cases: usize, inputs: Vec<Witness>) -> Self {
        let with = |a: usize, b: usize, relation| {
            let is_so = |&at: &usize| {
                Relation::between(&inputs[at].outcomes[a], &inputs[at].outcomes[b]) == Some(relation)
            };
            (0..inputs.len()).filter(is_so).collect()
        };
        let pair = |(a, b)| Pair {
            groups: [a, b],
            only_first: with(a, b, Relation::OnlyFirst),
            only_second: with(b, a, Relation::OnlyFirst),
            read_differently: with(a, b, Relation::Differently),
        };
        let pairs =
            (0..members.len()).flat_map(|a| (a + 1..members.len()).map(move |b| (a, b))).map(pair).collect();
        Groups { members, cases, inputs, pairs }
    }
}
