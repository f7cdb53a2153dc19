//! A case as a short program: steps that each call one function, on fresh values or on earlier results.

use dissent_runtime::wire::{Reader, write_bytes, write_number};

use crate::case::Case;
use crate::interface::{Access, Interface, Shape};

pub const MOST_STEPS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// What later steps know it by. It stays when steps come and go.
    pub label: u32,
    /// A position in the interface.
    pub function: usize,
    pub arguments: Vec<Term>,
    /// A bit for each output that it is expected to give.
    pub outputs: u8,
}

/// The value of a [`Shape`].
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// The bits of a truth value, an integer, a float or a character.
    Number(u128),
    Bytes(Vec<u8>),
    List(Vec<Term>),
    Choice(u16, Box<Term>),
    Form(Vec<Term>),
    Value(Name),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Name {
    pub label: u32,
    pub output: u8,
}

/// A value that a step could take.
pub struct Available {
    pub name: Name,
    pub kind: usize,
    pub access: Access,
}

impl Program {
    /// `None` if the case isn't a program for this interface.
    pub fn read(interface: &Interface, case: &Case) -> Option<Program> {
        let (reader, mut steps) = (Reader::new(case.field(0)), Vec::new());
        while !reader.is_empty() && steps.len() < MOST_STEPS {
            let function = interface.position(reader.u32()?)?;
            let (declared, own) = (&interface.functions[function], Reader::new(reader.bytes()?));
            let arguments = read_terms(&own, declared.arguments.iter())?;
            steps.push(Step::new(interface, steps.len() as u32, function, arguments));
        }
        (reader.is_empty() && !steps.is_empty()).then_some(Program { steps })
    }

    pub fn case(&self, interface: &Interface) -> Case {
        let mut wire = Vec::with_capacity(128);
        for step in &self.steps {
            wire.extend(interface.functions[step.function].id.to_le_bytes());
            let start = wire.len() + 4;
            wire.resize(start, 0);
            step.arguments.iter().for_each(|term| self.write_term(term, &mut wire));
            let length = (wire.len() - start) as u32;
            wire[start - 4..start].copy_from_slice(&length.to_le_bytes());
        }
        Case::new(0).bytes(&wire)
    }

    pub fn position(&self, label: u32) -> Option<usize> {
        self.steps.iter().position(|step| step.label == label)
    }

    pub fn unused_label(&self) -> u32 {
        self.steps.iter().map(|step| step.label + 1).max().unwrap_or(0)
    }

    /// The outputs of the steps before `end` that none of those has moved.
    pub fn available(&self, interface: &Interface, end: usize) -> Vec<Available> {
        let mut values: Vec<Available> = Vec::new();
        for step in &self.steps[..end] {
            step.visit(interface, &mut |shape, term| {
                if let (Shape::Value { access: Access::Move, .. }, Term::Value(name)) = (shape, term) {
                    values.retain(|value| value.name != *name);
                }
            });
            for (output, declared) in (0..).zip(&interface.functions[step.function].outputs) {
                if step.outputs & (1 << output) != 0 {
                    let name = Name { label: step.label, output };
                    values.push(Available { name, kind: declared.kind, access: declared.access });
                }
            }
        }
        values
    }

    /// `None` if it has only one.
    pub fn before_last_step(&self) -> Option<Program> {
        let (_, earlier) = self.steps.split_last()?;
        (!earlier.is_empty()).then(|| Program { steps: earlier.to_vec() })
    }

    /// Without one step, and without those that need its outputs.
    pub fn without(&self, position: usize) -> Program {
        let (mut gone, mut steps) = (vec![self.steps[position].label], self.steps[..position].to_vec());
        for step in &self.steps[position + 1..] {
            match step.names().iter().any(|name| gone.contains(&name.label)) {
                true => gone.push(step.label),
                false => steps.push(step.clone()),
            }
        }
        Program { steps }
    }

    /// One step, with all before it that make or touch the values that it needs.
    pub fn slice(&self, position: usize) -> Program {
        let (mut steps, mut needed): (Vec<Step>, Vec<u32>) = (Vec::new(), vec![self.steps[position].label]);
        for step in self.steps[..=position].iter().rev() {
            let labels: Vec<u32> = step.names().iter().map(|name| name.label).collect();
            if needed.contains(&step.label) || labels.iter().any(|label| needed.contains(label)) {
                needed.extend(labels);
                steps.insert(0, step.clone());
            }
        }
        Program { steps }
    }

    fn write_term(&self, term: &Term, wire: &mut Vec<u8>) {
        match term {
            Term::Number(number) => write_number(wire, *number),
            Term::Bytes(bytes) => write_bytes(wire, bytes),
            Term::List(items) => {
                wire.extend((items.len() as u32).to_le_bytes());
                items.iter().for_each(|item| self.write_term(item, wire));
            }
            Term::Choice(choice, term) => {
                wire.extend(choice.to_le_bytes());
                self.write_term(term, wire);
            }
            Term::Form(parts) => parts.iter().for_each(|part| self.write_term(part, wire)),
            Term::Value(name) => {
                wire.extend([self.position(name.label).map_or(u8::MAX, |at| at as u8), name.output])
            }
        }
    }
}

impl Step {
    /// It is expected to succeed.
    pub fn new(interface: &Interface, label: u32, function: usize, arguments: Vec<Term>) -> Step {
        let declared = interface.functions[function].outputs.iter().enumerate();
        let outputs = declared.fold(0, |bits, (at, output)| bits | u8::from(!output.is_error) << at);
        Step { label, function, arguments, outputs }
    }

    /// The earlier values that it takes.
    pub fn names(&self) -> Vec<Name> {
        fn collect(term: &Term, names: &mut Vec<Name>) {
            match term {
                Term::Value(name) => names.push(*name),
                Term::List(parts) | Term::Form(parts) => parts.iter().for_each(|part| collect(part, names)),
                Term::Choice(_, term) => collect(term, names),
                Term::Number(_) | Term::Bytes(_) => {}
            }
        }
        let mut names = Vec::new();
        self.arguments.iter().for_each(|term| collect(term, &mut names));
        names
    }

    /// Calls `visit` on every term, each before those within it.
    pub fn visit<'a>(&'a self, interface: &'a Interface, visit: &mut impl FnMut(&'a Shape, &'a Term)) {
        for (shape, term) in interface.functions[self.function].arguments.iter().zip(&self.arguments) {
            visit_term(shape, term, visit);
        }
    }

    /// The same, to change them.
    pub fn edit<'a>(&mut self, interface: &'a Interface, edit: &mut impl FnMut(&'a Shape, &mut Term)) {
        for (shape, term) in interface.functions[self.function].arguments.iter().zip(&mut self.arguments) {
            edit_term(shape, term, edit);
        }
    }

    /// Its terms, in the order of [`visit`](Self::visit).
    pub fn terms<'a>(&'a self, interface: &'a Interface) -> Vec<(&'a Shape, &'a Term)> {
        let mut terms = Vec::new();
        self.visit(interface, &mut |shape, term| terms.push((shape, term)));
        terms
    }

    /// Replaces the term at a position in [`terms`](Self::terms).
    pub fn replace(&mut self, interface: &Interface, position: usize, replacement: Term) {
        let (mut at, mut replacement) = (0, Some(replacement));
        self.edit(interface, &mut |_, term| {
            if let Some(replacement) = replacement.take_if(|_| at == position) {
                *term = replacement;
            }
            at += 1;
        });
    }
}

fn visit_term<'a>(shape: &'a Shape, term: &'a Term, visit: &mut impl FnMut(&'a Shape, &'a Term)) {
    visit(shape, term);
    match (shape, term) {
        (Shape::List { item, .. }, Term::List(items)) => {
            items.iter().for_each(|it| visit_term(item, it, visit))
        }
        (Shape::Choice(options), Term::Choice(at, term)) => {
            visit_term(&options[usize::from(*at)], term, visit)
        }
        (Shape::Form { parts, .. }, Term::Form(terms)) => {
            parts.iter().zip(terms).for_each(|(part, term)| visit_term(part, term, visit));
        }
        _ => {}
    }
}

fn edit_term<'a>(shape: &'a Shape, term: &mut Term, edit: &mut impl FnMut(&'a Shape, &mut Term)) {
    edit(shape, term);
    match (shape, term) {
        (Shape::List { item, .. }, Term::List(items)) => {
            items.iter_mut().for_each(|it| edit_term(item, it, edit))
        }
        (Shape::Choice(options), Term::Choice(at, term)) => edit_term(&options[usize::from(*at)], term, edit),
        (Shape::Form { parts, .. }, Term::Form(terms)) => {
            parts.iter().zip(terms).for_each(|(part, term)| edit_term(part, term, edit));
        }
        _ => {}
    }
}

fn read_terms<'a>(reader: &Reader, shapes: impl Iterator<Item = &'a Shape>) -> Option<Vec<Term>> {
    shapes.map(|shape| read_term(reader, shape)).collect()
}

fn read_term(reader: &Reader, shape: &Shape) -> Option<Term> {
    /// An item may take no bytes, so its count alone must be bounded.
    const MOST_ITEMS: usize = 1 << 18;
    Some(match shape {
        Shape::Bool | Shape::Integer { .. } | Shape::Float { .. } | Shape::Char => {
            Term::Number(reader.number()?)
        }
        Shape::Text | Shape::Bytes { .. } => Term::Bytes(reader.bytes()?.to_vec()),
        Shape::List { item, .. } => {
            let count = Some(reader.u32()? as usize).filter(|&count| count <= MOST_ITEMS)?;
            Term::List(read_terms(reader, std::iter::repeat_n(&**item, count))?)
        }
        Shape::Choice(options) => {
            let choice = reader.u16()?;
            Term::Choice(choice, Box::new(read_term(reader, options.get(usize::from(choice))?)?))
        }
        Shape::Form { parts, .. } => Term::Form(read_terms(reader, parts.iter())?),
        Shape::Value { .. } => Term::Value(Name { label: reader.byte()?.into(), output: reader.byte()? }),
    })
}
