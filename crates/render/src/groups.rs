//! Groups of subjects that behave alike, as tables.

use dissent_oracles::Status;
use dissent_results::{Answer, Groups, Witness};

use crate::page::{Page, plural, thousands};
use crate::values;

const SHOWN_BYTES: usize = 4;
const LONGEST_INPUT: usize = 24;

pub fn headline(groups: &Groups) -> String {
    match groups.members.len() {
        1 => format!("All behave alike on {} inputs that each was given:", thousands(groups.cases as u64)),
        count => format!(
            "They fall into {}, on {} inputs that each was given:",
            plural(count, "group"),
            thousands(groups.cases as u64)
        ),
    }
}

/// A row for each input, and a column for each group.
pub fn answers(groups: &Groups, primitive: &str) -> Vec<Vec<String>> {
    let has_one_operation =
        groups.inputs.windows(2).all(|pair| pair[0].call.operation == pair[1].call.operation);
    let row = |(at, input): (usize, &Witness)| {
        let operation = if has_one_operation { String::new() } else { format!("{} ", input.call.operation) };
        let fields = values::fields(primitive, &input.call, false);
        let fields =
            if fields.chars().count() <= LONGEST_INPUT { fields } else { "(in the JSON)".to_owned() };
        [format!("{} {operation}{}", letter(at), input.class), fields]
            .into_iter()
            .chain(input.outcomes.iter().map(cell))
            .collect()
    };
    [numbers(groups, 2)].into_iter().chain(groups.inputs.iter().enumerate().map(row)).collect()
}

/// In each cell, the inputs that the row's group accepts and the column's doesn't, and after `≠` those that they read differently.
pub fn contrasts(groups: &Groups) -> Vec<Vec<String>> {
    let cell = |a: usize, b: usize| {
        let Some(pair) = groups.pairs.iter().find(|pair| pair.groups == [a.min(b), a.max(b)]) else {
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
        [(a + 1).to_string()].into_iter().chain((0..groups.members.len()).map(|b| cell(a, b))).collect()
    };
    [numbers(groups, 1)].into_iter().chain((0..groups.members.len()).map(row)).collect()
}

pub fn write(groups: &Groups, page: &mut Page, primitive: &str) {
    page.line(2, headline(groups));
    for (members, number) in groups.members.iter().zip(1..) {
        page.paragraph(2, 4, format!("{number:>2}  {}", members.join(", ")));
    }
    page.gap();
    if !groups.inputs.is_empty() {
        page.columns(2, &answers(groups, primitive));
        page.line(2, "(each group's value in hex; - is rejected, and a blank can't be given that input)");
        page.gap();
        page.columns(2, &contrasts(groups));
        page.line(2, "(the inputs that the row accepts and the column doesn't; after ≠, those that they read differently)");
        page.gap();
    }
}

fn numbers(groups: &Groups, after: usize) -> Vec<String> {
    std::iter::repeat_n(String::new(), after)
        .chain((1..=groups.members.len()).map(|number| number.to_string()))
        .collect()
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
