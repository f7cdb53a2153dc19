//! One string of a program, changed many times over in place. Most parsers cost less than copying a program does.

use super::author::Author;
use super::program::{Program, Term};
use super::strings::as_text;
use crate::interface::Shape;

pub struct Burst {
    /// It ends in the step that takes the string.
    pub program: Program,
    /// The string's position among that step's terms.
    at: usize,
    original: Vec<u8>,
}

impl Author<'_> {
    /// `None` if the program takes no string.
    pub fn burst(&mut self, whole: &Program) -> Option<Burst> {
        let mut strings = Vec::new();
        for (position, step) in whole.steps.iter().enumerate() {
            for (at, (shape, term)) in step.terms(self.interface).into_iter().enumerate() {
                if let (Shape::Text | Shape::Bytes { is_buffer: false, .. }, Term::Bytes(string)) =
                    (shape, term)
                {
                    strings.push((position, at, string));
                }
            }
        }
        // Those of the first step cost least, and decide what the later ones get to see.
        let firsts = strings.partition_point(|(position, ..)| *position == 0);
        let among = if firsts > 0 && self.dice.bool() { firsts } else { strings.len() };
        let &(position, at, original) = self.dice.choice(&strings[..among])?;
        Some(Burst { program: whole.slice(position), at, original: original.clone() })
    }

    /// Changes the string again, starting from the original as often as not.
    pub fn vary(&mut self, burst: &mut Burst) {
        let (last, mut at) = (burst.program.steps.last_mut().expect("a slice has its step"), 0);
        last.edit(self.interface, &mut |shape, term| {
            if let (true, Term::Bytes(string)) = (at == burst.at, term) {
                if self.dice.bool() {
                    string.clone_from(&burst.original);
                }
                self.vocabulary.mutate(string, matches!(shape, Shape::Text), &mut self.dice);
                match *shape {
                    Shape::Text => *string = as_text(std::mem::take(string)),
                    Shape::Bytes { length: Some(length), .. } => string.resize(length, 0),
                    _ => {}
                }
            }
            at += 1;
        });
    }
}
