//! Cuts a program down to one that a person can read.

use super::numbers::truncate;
use super::program::{Program, Step, Term};
use crate::interface::{Interface, Output, Shape};

/// How many places a cut of one size is tried at.
const PLACES: usize = 32;
/// That are tried in place of one.
const MOST_MAKERS: usize = 8;
/// A longer string keeps the bytes that it has.
const LONGEST_FLATTENED: usize = 96;

/// Drops the steps without which `holds` still does.
pub fn drop_steps(mut best: Program, holds: &mut dyn FnMut(&Program) -> bool) -> Program {
    let mut position = best.steps.len();
    while position > 0 {
        position -= 1;
        let shorter = best.without(position);
        if !shorter.steps.is_empty() && holds(&shorter) {
            best = shorter;
        }
    }
    best
}

/// Has the first steps call the plainest functions with which `holds` still does. Those cost least, and are what most
/// callers use.
pub fn start_plainly(
    interface: &Interface,
    program: Program,
    holds: &mut dyn FnMut(&Program) -> bool,
) -> Program {
    let mut shrinker = Shrinker { interface, best: program, holds };
    for position in 0..shrinker.best.steps.len().min(2) {
        let is_last = position + 1 == shrinker.best.steps.len();
        if let Some(output) = shrinker.used_output(position).or(is_last.then_some(0)) {
            shrinker.make_more_plainly(position, output);
        }
    }
    shrinker.best
}

/// Returns a program, no larger than needed, for which `holds` does. It must hold for `program`.
pub fn shrink(interface: &Interface, program: Program, holds: &mut dyn FnMut(&Program) -> bool) -> Program {
    let mut shrinker = Shrinker { interface, best: program, holds };
    loop {
        let before = shrinker.best.clone();
        shrinker.best = drop_steps(before.clone(), shrinker.holds);
        for position in 0..shrinker.best.steps.len() {
            if let Some(output) = shrinker.used_output(position) {
                shrinker.make_more_plainly(position, output);
            }
            let mut at = 0;
            while let Some((shape, term)) = shrinker.term(position, at) {
                shrinker.reduce(Place { position, at }, &shape, term);
                at += 1;
            }
        }
        if shrinker.best == before {
            return before;
        }
    }
}

struct Shrinker<'a> {
    interface: &'a Interface,
    best: Program,
    holds: &'a mut dyn FnMut(&Program) -> bool,
}

/// A step, and a term of it.
#[derive(Clone, Copy)]
struct Place {
    position: usize,
    at: usize,
}

impl Shrinker<'_> {
    fn term(&self, position: usize, at: usize) -> Option<(Shape, Term)> {
        let terms = self.best.steps[position].terms(self.interface);
        terms.get(at).map(|&(shape, term)| (shape.clone(), term.clone()))
    }

    /// `None` unless later steps take just one of a step's outputs.
    fn used_output(&self, position: usize) -> Option<u8> {
        let label = self.best.steps[position].label;
        let mut used = self.best.steps.iter().flat_map(Step::names).filter(|name| name.label == label);
        used.next().filter(|first| used.all(|other| other == *first)).map(|name| name.output)
    }

    /// Tries other functions for a step that only makes a value, as `Url::parse` for a builder's `parse`.
    fn make_more_plainly(&mut self, position: usize, output: u8) {
        let (interface, step) = (self.interface, self.best.steps[position].clone());
        let own = &interface.functions[step.function];
        let Some(made) = own.outputs.get(usize::from(output)) else { return };
        let sources = self.best.slice(position);
        let literals: Vec<&Term> =
            sources.steps.iter().rev().flat_map(|it| it.terms(interface)).map(|(_, term)| term).collect();

        let mut others = Vec::new();
        for (function, other) in interface.functions.iter().enumerate() {
            let gives_it = |it: &Output| it.kind == made.kind && it.access >= made.access && !it.is_error;
            if other.outputs.get(usize::from(output)).is_some_and(gives_it)
                && (!step.names().is_empty() || other.call.len() < own.call.len())
                && let Some(arguments) = other.arguments.iter().map(|it| plainest(it, &literals)).collect()
            {
                others.push(Step::new(interface, step.label, function, arguments));
            }
        }
        others.sort_by_key(|other| interface.functions[other.function].call.len());
        for other in others.into_iter().take(MOST_MAKERS) {
            let mut changed = self.best.clone();
            changed.steps[position] = other;
            if (self.holds)(&changed) {
                self.best = changed;
                return;
            }
        }
    }

    fn reduce(&mut self, place: Place, shape: &Shape, term: Term) {
        match (shape, term) {
            (&Shape::Integer { bits, is_signed, .. }, Term::Number(number)) => {
                self.lower(place, number, bits, is_signed)
            }
            (Shape::Bool | Shape::Float { .. }, Term::Number(1..)) => {
                self.attempt(place, Term::Number(0));
            }
            (Shape::Char, Term::Number(code)) if code != b'a'.into() => {
                self.attempt(place, Term::Number(b'a'.into()));
            }
            (Shape::Text, Term::Bytes(text)) => {
                let characters: Vec<char> = String::from_utf8_lossy(&text).chars().collect();
                let term = |characters: &[char]| Term::Bytes(String::from_iter(characters).into_bytes());
                let characters = self.cut(place, characters, term);
                self.flatten(place, characters, &['a', '0', '1'], term);
            }
            (Shape::Bytes { length, is_buffer }, Term::Bytes(mut bytes)) => {
                let term = |bytes: &[u8]| Term::Bytes(bytes.to_vec());
                if length.is_none() {
                    bytes = self.cut(place, bytes, term);
                }
                self.flatten(place, bytes, if *is_buffer { &[7, 0] } else { &[0, b'a', b'0', 1] }, term);
            }
            (Shape::List { length: None, .. }, Term::List(items)) => {
                self.cut(place, items, |items| Term::List(items.to_vec()));
            }
            (Shape::Choice(options), Term::Choice(choice, _)) => {
                let is_bare =
                    |option: &Shape| matches!(option, Shape::Form { parts, .. } if parts.is_empty());
                let earlier = (0..choice).filter(|&at| is_bare(&options[usize::from(at)])).take(4);
                earlier
                    .into_iter()
                    .any(|at| self.attempt(place, Term::Choice(at, Box::new(Term::Form(Vec::new())))));
            }
            (&Shape::Value { kind, access }, Term::Value(name)) => {
                // With an earlier value in its place, the step that made this one may go.
                let earlier = self.best.available(self.interface, place.position).into_iter();
                let earlier = earlier.take_while(|value| value.name != name);
                let mut fitting = earlier.filter(|value| value.kind == kind && value.access >= access);
                fitting.any(|value| self.attempt(place, Term::Value(value.name)));
            }
            _ => {}
        }
    }

    fn lower(&mut self, place: Place, number: u128, bits: u8, is_signed: bool) {
        let mask = u128::MAX >> (u128::BITS - u32::from(bits));
        let is_negative = is_signed && number > mask / 2;
        let signed = |magnitude: u128| if is_negative { magnitude.wrapping_neg() & mask } else { magnitude };
        let mut magnitude = signed(number);
        if (0..magnitude.min(3)).any(|small| self.attempt(place, Term::Number(signed(small)))) {
            return;
        }
        for _ in 0..bits {
            if magnitude < 4 || !self.attempt(place, Term::Number(signed(magnitude / 2))) {
                break;
            }
            magnitude /= 2;
        }
        for bit in (0..u32::from(bits)).rev().map(|bit| 1_u128 << bit) {
            if magnitude & bit != 0 && self.attempt(place, Term::Number(signed(magnitude ^ bit))) {
                magnitude ^= bit;
            }
        }
    }

    /// Removes runs of items, the longest first.
    fn cut<T: Clone>(&mut self, place: Place, mut items: Vec<T>, term: impl Fn(&[T]) -> Term) -> Vec<T> {
        let mut size = items.len().next_power_of_two();
        while size > 0 {
            let stride = if items.len() <= PLACES { 1 } else { size.max(items.len() / PLACES) };
            let mut end = items.len();
            while end > 0 {
                let start = end.saturating_sub(size);
                let shorter = [&items[..start], &items[end..]].concat();
                if self.attempt(place, term(&shorter)) {
                    (items, end) = (shorter, start);
                } else {
                    end = if start == 0 { 0 } else { end.saturating_sub(stride) };
                }
            }
            size /= 2;
        }
        items
    }

    /// Overwrites what doesn't matter with the first filler that will do, so that what matters stands out.
    fn flatten<T: Copy + PartialEq>(
        &mut self,
        place: Place,
        mut items: Vec<T>,
        fillers: &[T],
        term: impl Fn(&[T]) -> Term,
    ) {
        let all = vec![fillers[0]; items.len()];
        if all == items || self.attempt(place, term(&all)) || items.len() > LONGEST_FLATTENED {
            return;
        }
        for at in 0..items.len() {
            let own = items[at];
            let is_replaced = fillers.iter().take_while(|&&filler| filler != own).any(|&filler| {
                items[at] = filler;
                self.attempt(place, term(&items))
            });
            if !is_replaced {
                items[at] = own;
            }
        }
    }

    fn attempt(&mut self, place: Place, term: Term) -> bool {
        let mut changed = self.best.clone();
        changed.steps[place.position].replace(self.interface, place.at, term);
        let holds = changed != self.best && (self.holds)(&changed);
        if holds {
            self.best = changed;
        }
        holds
    }
}

/// A term of this shape, from the first of the `literals` that fits. `None` if it takes an earlier value.
fn plainest(shape: &Shape, literals: &[&Term]) -> Option<Term> {
    let first = |fits: &dyn Fn(&Term) -> bool| literals.iter().copied().find(|term| fits(term)).cloned();
    Some(match shape {
        Shape::Bool | Shape::Float { .. } | Shape::Char => Term::Number(0),
        &Shape::Integer { bits, .. } => {
            first(&|term| matches!(term, &Term::Number(number) if number == truncate(number, bits)))
                .unwrap_or(Term::Number(0))
        }
        Shape::Text => first(&|term| matches!(term, Term::Bytes(text) if str::from_utf8(text).is_ok()))
            .unwrap_or(Term::Bytes(Vec::new())),
        Shape::Bytes { length, .. } => {
            first(&|term| matches!(term, Term::Bytes(bytes) if length.is_none_or(|it| it == bytes.len())))
                .unwrap_or(Term::Bytes(vec![0; length.unwrap_or(0)]))
        }
        Shape::List { length: None, .. } => Term::List(Vec::new()),
        Shape::List { item, length: Some(length) } => Term::List(vec![plainest(item, literals)?; *length]),
        Shape::Choice(options) => Term::Choice(0, Box::new(plainest(options.first()?, literals)?)),
        Shape::Form { parts, .. } => {
            Term::Form(parts.iter().map(|part| plainest(part, literals)).collect::<Option<_>>()?)
        }
        Shape::Value { .. } => return None,
    })
}
