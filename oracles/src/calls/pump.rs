//! Makes a program's input longer or deeper, to see how its cost grows.

use fastrand::Rng;

use super::program::{Program, Term};
use crate::interface::{Interface, Shape};

/// What nests is nearly always one of these.
const BRACKETS: &[u8] = b"([{<";

/// A program, and the parts of one of its arguments that can be repeated.
#[derive(Clone)]
pub struct Pump {
    program: Program,
    position: usize,
    at: usize,
    /// One range makes the argument longer. Two, such as an opening and a closing bracket, make it deeper.
    ranges: Vec<std::ops::Range<usize>>,
}

impl Pump {
    /// `None` if the program has no string or list that can grow.
    pub fn choose(interface: &Interface, program: &Program, dice: &mut Rng) -> Option<Pump> {
        let mut places = Vec::new();
        for (position, step) in program.steps.iter().enumerate() {
            for (at, (shape, term)) in step.terms(interface).into_iter().enumerate() {
                let bounds: Vec<usize> = match (shape, term) {
                    (Shape::Text, Term::Bytes(text)) => (0..=text.len())
                        .filter(|&at| text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80))
                        .collect(),
                    (Shape::Bytes { length: None, .. }, Term::Bytes(bytes)) => (0..=bytes.len()).collect(),
                    (Shape::List { length: None, .. }, Term::List(items)) if step.names().is_empty() => {
                        (0..=items.len()).collect()
                    }
                    _ => continue,
                };
                places.extend((bounds.len() > 1).then_some((position, at, bounds)));
            }
        }
        let (position, at, bounds) = dice.choice(places)?;
        let (mut ranges, mut from) = (Vec::new(), 0);
        for _ in 0..dice.usize(1..=2) {
            if from + 1 < bounds.len() {
                let start = dice.usize(from..bounds.len() - 1);
                from = (start + [1, 1, 2, 3, dice.usize(1..12)][dice.usize(..5)]).min(bounds.len() - 1);
                ranges.push(bounds[start]..bounds[from]);
            }
        }
        Some(Pump { program: program.clone(), position, at, ranges })
    }

    /// For each string of the last step, and each kind of bracket: that string behind ever more opening brackets.
    pub fn of_brackets(interface: &Interface, program: &Program) -> Vec<Pump> {
        let Some(position) = program.steps.len().checked_sub(1) else { return Vec::new() };
        let mut pumps = Vec::new();
        for (at, (shape, term)) in program.steps[position].terms(interface).into_iter().enumerate() {
            let (Shape::Text | Shape::Bytes { length: None, .. }, Term::Bytes(string)) = (shape, term) else {
                continue;
            };
            for bracket in BRACKETS {
                let mut program = program.clone();
                program.steps[position].replace(
                    interface,
                    at,
                    Term::Bytes([&[*bracket], &string[..]].concat()),
                );
                pumps.push(Pump { program, position, at, ranges: Vec::from_iter(std::iter::once(0..1)) });
            }
        }
        pumps
    }

    /// The program with that argument grown by about `size` bytes or items.
    pub fn grown(&self, interface: &Interface, size: usize) -> Program {
        let mut program = self.program.clone();
        let step = &mut program.steps[self.position];
        let grown = match step.terms(interface)[self.at].1 {
            Term::Bytes(bytes) => Term::Bytes(self.repeat(bytes, size)),
            Term::List(items) => Term::List(self.repeat(items, size)),
            other => other.clone(),
        };
        step.replace(interface, self.at, grown);
        program
    }

    fn repeat<T: Clone>(&self, items: &[T], size: usize) -> Vec<T> {
        let times = (size / self.ranges.iter().map(ExactSizeIterator::len).sum::<usize>()).max(1);
        let (mut grown, mut done) = (Vec::new(), 0);
        for range in &self.ranges {
            grown.extend_from_slice(&items[done..range.start]);
            (0..times).for_each(|_| grown.extend_from_slice(&items[range.clone()]));
            done = range.end;
        }
        grown.extend_from_slice(&items[done..]);
        grown
    }
}
