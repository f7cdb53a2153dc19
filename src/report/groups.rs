//! Subjects that behave alike, and the inputs that tell the groups apart. Every name here is a part of
//! the published format.

use dissent_oracles::Status;
use serde::{Deserialize, Serialize};

use super::{Page, detail, plural, thousands};
use crate::finding::{Answer, Call};

const SHOWN_BYTES: usize = 4;
const LONGEST_INPUT: usize = 24;

#[derive(Serialize, Deserialize)]
pub struct Groups {
    pub members: Vec<Vec<String>>,
    /// The cases that were put to all subjects.
    pub cases: usize,
    pub inputs: Vec<Witness>,
    pub pairs: Vec<Pair>,
}

#[derive(Serialize, Deserialize)]
pub struct Witness {
    pub class: String,
    #[serde(flatten)]
    pub call: Call,
    /// For each group.
    pub outcomes: Vec<Answer>,
}

/// Groups and inputs are named by their positions.
#[derive(Serialize, Deserialize)]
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

    pub fn headline(&self) -> String {
        match self.members.len() {
            1 => format!("All behave alike on {} inputs that each was given:", thousands(self.cases as u64)),
            count => format!(
                "They fall into {}, on {} inputs that each was given:",
                plural(count, "group"),
                thousands(self.cases as u64)
            ),
        }
    }

    /// A row for each input, and a column for each group.
    pub fn answers(&self, primitive: &str) -> Vec<Vec<String>> {
        let has_one_operation =
            self.inputs.windows(2).all(|pair| pair[0].call.operation == pair[1].call.operation);
        let row = |(at, input): (usize, &Witness)| {
            let operation =
                if has_one_operation { String::new() } else { format!("{} ", input.call.operation) };
            let fields = detail::fields(primitive, &input.call, false);
            let fields =
                if fields.chars().count() <= LONGEST_INPUT { fields } else { "(in the JSON)".to_owned() };
            [format!("{} {operation}{}", letter(at), input.class), fields]
                .into_iter()
                .chain(input.outcomes.iter().map(cell))
                .collect()
        };
        [self.numbers(2)].into_iter().chain(self.inputs.iter().enumerate().map(row)).collect()
    }

    /// In each cell, the inputs that the row's group accepts and the column's doesn't, and after `≠` those that they read differently.
    pub fn contrasts(&self) -> Vec<Vec<String>> {
        let cell = |a: usize, b: usize| {
            let Some(pair) = self.pairs.iter().find(|pair| pair.groups == [a.min(b), a.max(b)]) else {
                return String::new();
            };
            let only = letters(if a < b { &pair.only_first } else { &pair.only_second });
            match letters(&pair.read_differently) {
                differently if !differently.is_empty() => format!("{only}≠{differently}"),
                _ if only.is_empty() => "·".to_owned(),
                _ => only,
            }
        };
        let row = |a: usize| {
            [(a + 1).to_string()].into_iter().chain((0..self.members.len()).map(|b| cell(a, b))).collect()
        };
        [self.numbers(1)].into_iter().chain((0..self.members.len()).map(row)).collect()
    }

    pub fn write(&self, page: &mut Page, primitive: &str) {
        page.line(2, self.headline());
        for (members, number) in self.members.iter().zip(1..) {
            page.paragraph(2, 4, format!("{number:>2}  {}", members.join(", ")));
        }
        page.gap();
        if !self.inputs.is_empty() {
            page.columns(2, &self.answers(primitive));
            page.line(2, "(each group's value in hex; - is rejected, and a blank can't be given that input)");
            page.gap();
            page.columns(2, &self.contrasts());
            page.line(2, "(the inputs that the row accepts and the column doesn't; after ≠, those that they read differently)");
            page.gap();
        }
    }

    fn numbers(&self, after: usize) -> Vec<String> {
        std::iter::repeat_n(String::new(), after)
            .chain((1..=self.members.len()).map(|number| number.to_string()))
            .collect()
    }
}

fn cell(answer: &Answer) -> String {
    match (answer.status, answer.hex.as_deref().unwrap_or_default()) {
        (Status::Ok, "") => "ok".to_owned(),
        (Status::Ok, hex) if hex.len() > 2 * SHOWN_BYTES => format!("{hex:.6}…"),
        (Status::Ok, hex) => hex.to_owned(),
        (Status::Rejected, _) => "-".to_owned(),
        (Status::Unsupported, _) => String::new(),
        (status, _) => status.name().to_owned(),
    }
}

fn letter(at: usize) -> String {
    ('a'..='z').chain('A'..='Z').nth(at).map_or_else(|| format!("({at})"), String::from)
}

/// Three or more in a row are a range.
fn letters(inputs: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, _, .., last] => format!("{}-{}", letter(*first), letter(*last)),
        _ => run.iter().copied().map(letter).collect(),
    };
    inputs.chunk_by(|a, b| a + 1 == *b).map(run).collect()
}
