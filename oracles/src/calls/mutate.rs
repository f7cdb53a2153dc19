//! Small changes to a program.

use super::author::{Author, Draft, nudged};
use super::program::{Available, MOST_STEPS, Name, Program, Term};
use crate::interface::{Access, Shape};

impl Author<'_> {
    /// `results` are strings that the program returned. `None` if the change came to nothing.
    pub fn mutate(&mut self, original: &Program, results: &[Vec<u8>]) -> Option<Program> {
        let mut program = original.clone();
        for _ in 0..[1, 1, 2, 4][self.dice.usize(..4)] {
            let position = self.dice.usize(..program.steps.len());
            match self.dice.u8(..32) {
                0..17 => self.change_argument(&mut program)?,
                17..20 => self.surround(&mut program)?,
                20..24 => self.add_use(&mut program, position + 1)?,
                24..26 => self.add_use_at_end(&mut program)?,
                26 => program = Some(program.without(position)).filter(|rest| !rest.steps.is_empty())?,
                27 => self.repeat(&mut program, position)?,
                28 => self.change_function(&mut program, position)?,
                29 => self.feed_back(&mut program, results)?,
                30 => {
                    let function = self.dice.usize(..self.interface.functions.len());
                    let position = self.dice.usize(..=program.steps.len());
                    self.write(Draft::new(&mut program, position, function))?;
                }
                _ => self.add_getter(&mut program)?,
            }
        }
        // What a change did to a value shows only if something reads it.
        if self.dice.u8(..4) == 0 {
            self.add_getter(&mut program);
        }
        (program.steps.len() <= MOST_STEPS).then_some(program)
    }

    /// Puts a call of this function at the end, on the program's own values where they fit.
    pub fn append(&mut self, original: &Program, function: usize) -> Option<Program> {
        let mut program = original.clone();
        self.write(Draft::new(&mut program, original.steps.len(), function))?;
        Some(program)
    }

    /// The program with each getter in turn, on the values that it ends with.
    pub fn with_getters(&mut self, original: &Program, most: usize) -> Vec<Program> {
        let (end, mut calls) = (original.steps.len(), Vec::new());
        for value in original.available(self.interface, end).iter().rev().take(3) {
            calls.extend(self.makers.kinds[value.kind].getters.iter().map(|&getter| (getter, value.name)));
        }
        self.dice.shuffle(&mut calls);
        let with_getter = |(getter, name): (usize, Name)| {
            let mut program = original.clone();
            self.write_on(&mut program, end, getter, name)?;
            Some(program)
        };
        calls.into_iter().take(most).filter_map(with_getter).collect()
    }

    fn write_on(
        &mut self,
        program: &mut Program,
        position: usize,
        function: usize,
        value: Name,
    ) -> Option<()> {
        let mut draft = Draft::new(program, position, function);
        draft.wanted = Some(value);
        self.write(draft).map(drop)
    }

    fn add_use(&mut self, program: &mut Program, position: usize) -> Option<()> {
        let value = self.dice.choice(program.available(self.interface, position))?;
        self.add_use_of(program, position, &value)
    }

    fn add_use_of(&mut self, program: &mut Program, position: usize, value: &Available) -> Option<()> {
        let Some(mut step) =
            self.dice.choice(&self.known_uses[value.kind]).filter(|_| self.dice.bool()).cloned()
        else {
            let function = *self.dice.choice(&self.makers.kinds[value.kind].takers)?;
            return self.write_on(program, position, function, value.name);
        };
        step.label = program.unused_label();
        step.edit(self.interface, &mut |_, term| {
            if let Term::Value(name) = term {
                *name = value.name;
            }
        });
        program.steps.insert(position, step);
        Some(())
    }

    /// Uses a value both before a step that changes it and after. What `reset` fails to clear shows only so.
    fn surround(&mut self, program: &mut Program) -> Option<()> {
        let mut changes = Vec::new();
        for step in &program.steps {
            step.visit(self.interface, &mut |shape, term| {
                if let (&Shape::Value { kind, access: Access::Exclusive }, &Term::Value(name)) = (shape, term)
                {
                    changes.push((step.label, Available { name, kind, access: Access::Exclusive }));
                }
            });
        }
        let (label, value) = self.dice.choice(changes)?;
        self.add_use_of(program, program.position(label)? + 1, &value)?;
        self.add_use_of(program, program.position(label)?, &value)
    }

    fn add_use_at_end(&mut self, program: &mut Program) -> Option<()> {
        self.add_use(program, program.steps.len())
    }

    fn add_getter(&mut self, program: &mut Program) -> Option<()> {
        let end = program.steps.len();
        let value = self.dice.choice(program.available(self.interface, end))?;
        let getter = *self.dice.choice(&self.makers.kinds[value.kind].getters)?;
        self.write_on(program, end, getter, value.name)
    }

    /// Makes the call again, later and perhaps several times, as a container fills only so.
    fn repeat(&mut self, program: &mut Program, position: usize) -> Option<()> {
        let original = program.steps[position].clone();
        for _ in 0..[1, 1, 2, 5][self.dice.usize(..4)] {
            let later = self.dice.usize(position + 1..=program.steps.len());
            match original.names().first() {
                Some(&value) if self.dice.bool() => {
                    self.write_on(program, later, original.function, value)?
                }
                _ => {
                    let label = program.unused_label();
                    program.steps.insert(later, original.clone());
                    program.steps[later].label = label;
                }
            }
        }
        Some(())
    }

    /// Gives one step's string, or its value, to another function.
    fn change_function(&mut self, program: &mut Program, position: usize) -> Option<()> {
        let step = program.steps[position].clone();
        let strings = step.terms(self.interface).into_iter().filter_map(|(_, term)| match term {
            Term::Bytes(string) => Some(string.clone()),
            _ => None,
        });
        let given = self.dice.choice(strings.collect::<Vec<_>>());
        *program = program.without(position);
        let wanted = step.names().first().copied();
        let value =
            program.available(self.interface, position).into_iter().find(|it| Some(it.name) == wanted);
        let function = match value {
            Some(value) => *self.dice.choice(&self.makers.kinds[value.kind].takers)?,
            None => self.reader()?,
        };
        let mut draft = Draft::new(program, position, function);
        (draft.wanted, draft.given) = (wanted, given);
        self.write(draft).map(drop)
    }

    /// Gives a result to a function that reads strings, beside the values that made it: what was sealed or
    /// signed opens only with the same key.
    fn feed_back(&mut self, program: &mut Program, results: &[Vec<u8>]) -> Option<()> {
        let (function, end) = (self.reader()?, program.steps.len());
        let mut draft = Draft::new(program, end, function);
        draft.given = Some(self.dice.choice(results)?.clone());
        self.write(draft).map(drop)
    }

    fn reader(&mut self) -> Option<usize> {
        let functions = &self.interface.functions;
        let takes_string = |&function: &usize| {
            let mut takes = false;
            for argument in &functions[function].arguments {
                argument.walk(&mut |shape| takes |= matches!(shape, Shape::Text | Shape::Bytes { .. }));
            }
            takes
        };
        std::iter::repeat_with(|| self.dice.usize(..functions.len())).take(16).find(takes_string)
    }

    fn change_argument(&mut self, program: &mut Program) -> Option<()> {
        let interface = self.interface;
        // A string has the most to vary.
        let weight = |shape: &Shape| match shape {
            Shape::Form { .. } => 0,
            Shape::Text | Shape::Bytes { is_buffer: false, .. } => 8,
            Shape::Value { .. } => 1,
            _ => 3,
        };
        let (mut total, mut chosen) = (0, None);
        for (position, step) in program.steps.iter().enumerate() {
            let mut at = 0;
            step.visit(interface, &mut |shape, term| {
                total += weight(shape);
                if weight(shape) > 0 && self.dice.u32(..total) < weight(shape) {
                    chosen = Some((position, at, shape, term));
                }
                at += 1;
            });
        }
        let (position, at, shape, term) = chosen?;
        let (term, function) = (term.clone(), program.steps[position].function);
        let shape = &shape.clone();
        let mut draft = Draft::new(program, position, function);
        let changed = self.changed(shape, term, &mut draft)?;
        let position = draft.position;
        program.steps[position].replace(interface, at, changed);
        Some(())
    }

    fn changed(&mut self, shape: &Shape, term: Term, draft: &mut Draft) -> Option<Term> {
        let is_number = matches!(shape, Shape::Integer { .. } | Shape::Float { .. });
        let is_fresh = self.dice.u8(..8) < if is_number { 4 } else { 1 };
        if !is_fresh && let Some(nudged) = nudged(shape, &term, &self.vocabulary, &mut self.dice) {
            return Some(nudged);
        }
        Some(match (shape, term) {
            (Shape::List { item, length: None }, Term::List(mut items)) if !is_fresh && !items.is_empty() => {
                let at = self.dice.usize(..items.len());
                match self.dice.u8(..4) {
                    0 => drop(items.remove(at)),
                    1 => items.insert(at, items[at].clone()),
                    _ => items.insert(at + self.dice.usize(..2), self.term(item, draft)?),
                }
                Term::List(items)
            }
            _ => self.term(shape, draft)?,
        })
    }
}
