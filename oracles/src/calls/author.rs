//! Writes steps: chooses their arguments, and adds the steps that make the values which they lack.

use fastrand::Rng;

use super::makers::{Maker, Makers};
use super::numbers;
use super::program::{MOST_STEPS, Name, Program, Step, Term};
use super::restraint::Restraint;
use super::strings::{self, Vocabulary, add_or_replace};
use super::transcript::{Part, Returned};
use crate::interface::{Access, Interface, Shape};

/// Below this depth, a value may be made in any way. At it, only in the cheapest.
const FREE_DEPTH: u32 = 2;
const DEEPEST: u32 = 8;
const MOST_RECIPES: usize = 48;
const MOST_KNOWN_USES: usize = 128;
const LONGEST_RECIPE: usize = 10;

pub struct Author<'a> {
    pub interface: &'a Interface,
    pub makers: Makers,
    pub vocabulary: Vocabulary,
    pub dice: Rng,
    /// By function.
    pub restraints: Vec<Restraint>,
    /// By kind: programs whose last step was seen to make one.
    recipes: Vec<Vec<Recipe>>,
    /// By kind: steps that reached new code, and took one such value and no other.
    pub(super) known_uses: Vec<Vec<Step>>,
}

struct Recipe {
    program: Program,
    output: u8,
    access: Access,
}

/// A step that is being written, and is to stand at `position`.
pub struct Draft<'p> {
    pub program: &'p mut Program,
    pub position: usize,
    pub function: usize,
    /// A value to take wherever it first fits.
    pub wanted: Option<Name>,
    /// A string to take wherever one first fits.
    pub given: Option<Vec<u8>>,
    /// What its earlier arguments have taken.
    taken: Vec<Name>,
    depth: u32,
}

impl<'p> Draft<'p> {
    pub fn new(program: &'p mut Program, position: usize, function: usize) -> Self {
        Draft { program, position, function, wanted: None, given: None, taken: Vec::new(), depth: 0 }
    }

    /// Puts these steps before it, under new labels. Returns an output of the last of them.
    fn insert(&mut self, interface: &Interface, steps: Program, output: u8) -> Option<Name> {
        let (offset, mut name) = (self.program.unused_label(), None);
        for mut step in steps.steps {
            step.label += offset;
            step.edit(interface, &mut |_, term| {
                if let Term::Value(name) = term {
                    name.label += offset;
                }
            });
            name = Some(Name { label: step.label, output });
            self.program.steps.insert(self.position, step);
            self.position += 1;
        }
        name
    }
}

impl<'a> Author<'a> {
    pub fn new(interface: &'a Interface, vocabulary: Vocabulary, seed: u64) -> Self {
        Author {
            interface,
            makers: Makers::of(interface),
            vocabulary,
            dice: Rng::with_seed(seed),
            restraints: vec![Restraint::None; interface.functions.len()],
            recipes: interface.kinds.iter().map(|_| Vec::new()).collect(),
            known_uses: vec![Vec::new(); interface.kinds.len()],
        }
    }

    pub fn can_call(&self, function: usize) -> bool {
        self.makers.steps[function].is_some() && self.restraints[function] != Restraint::SetAside
    }

    /// A program that ends in a call of this function.
    pub fn fresh(&mut self, function: usize) -> Option<Program> {
        let mut program = Program::default();
        self.write(Draft::new(&mut program, 0, function))?;
        Some(program)
    }

    /// Puts the step in, after any that it needs. Returns its position.
    pub fn write(&mut self, mut draft: Draft) -> Option<usize> {
        if !self.can_call(draft.function) || draft.depth > DEEPEST {
            return None;
        }
        let shapes = &self.interface.functions[draft.function].arguments;
        let arguments = shapes.iter().map(|shape| self.term(shape, &mut draft)).collect::<Option<_>>()?;
        let step = Step::new(self.interface, draft.program.unused_label(), draft.function, arguments);
        draft.program.steps.insert(draft.position, step);
        (draft.program.steps.len() <= MOST_STEPS).then_some(draft.position)
    }

    /// Takes in what a program showed: the values that it made, and the strings and numbers in it.
    pub fn learn(&mut self, program: &mut Program, returned: &[Returned]) {
        for (step, returned) in program.steps.iter_mut().zip(returned) {
            step.outputs = returned.outputs;
        }
        for (position, (step, returned)) in program.steps.iter().zip(returned).enumerate() {
            for part in returned.parts.iter().take(4) {
                match *part {
                    Part::Text(string) | Part::Bytes(string) => {
                        self.vocabulary.harvest(string, &mut self.dice)
                    }
                    Part::Unsigned(number) => self.vocabulary.harvest_number(number, &mut self.dice),
                    _ => {}
                }
            }
            let mut kinds = Vec::new();
            step.visit(self.interface, &mut |shape, term| match (shape, term) {
                (_, Term::Bytes(string)) => self.vocabulary.harvest(string, &mut self.dice),
                (&Shape::Value { kind, .. }, _) => kinds.push(kind),
                _ => {}
            });
            if let [kind] = kinds[..] {
                add_or_replace(&mut self.known_uses[kind], step.clone(), MOST_KNOWN_USES, &mut self.dice);
            }
            for (output, made) in (0..).zip(&self.interface.functions[step.function].outputs) {
                if step.outputs & (1 << output) != 0 {
                    self.add_recipe(
                        made.kind,
                        Recipe { program: program.slice(position), output, access: made.access },
                    );
                }
            }
        }
    }

    /// Holds each step to its function's restraint. False if one is set aside.
    pub fn restrain(&self, program: &mut Program) -> bool {
        for step in &mut program.steps {
            self.restraints[step.function].apply(self.interface, step);
        }
        program.steps.iter().all(|step| self.restraints[step.function] != Restraint::SetAside)
    }

    pub fn term(&mut self, shape: &Shape, draft: &mut Draft) -> Option<Term> {
        Some(match shape {
            Shape::Bool => Term::Number(self.dice.bool().into()),
            &Shape::Integer { bits, is_signed, is_size } => {
                Term::Number(self.integer(bits, is_signed, is_size, draft))
            }
            &Shape::Float { bits } => Term::Number(numbers::float(&mut self.dice, bits)),
            Shape::Char => Term::Number(u32::from(numbers::character(&mut self.dice)).into()),
            Shape::Text => Term::Bytes(self.string(true, draft)),
            &Shape::Bytes { length, is_buffer } => Term::Bytes(self.bytes(length, is_buffer, draft)),
            Shape::List { item, length } => {
                let count = length.unwrap_or_else(|| self.count(item));
                Term::List((0..count).map(|_| self.term(item, draft)).collect::<Option<_>>()?)
            }
            Shape::Choice(options) => {
                let start = self.dice.usize(..options.len());
                let in_turn = (start..options.len()).chain(0..start);
                let cheapest = self.makers.steps_for(shape)?;
                let is_fit = |steps: u32| draft.depth < FREE_DEPTH || steps == cheapest;
                let at = in_turn
                    .into_iter()
                    .find(|&at| self.makers.steps_for(&options[at]).is_some_and(is_fit))?;
                Term::Choice(at as u16, Box::new(self.term(&options[at], draft)?))
            }
            Shape::Form { parts, .. } => {
                Term::Form(parts.iter().map(|part| self.term(part, draft)).collect::<Option<_>>()?)
            }
            &Shape::Value { kind, access } => {
                let name = self.value(kind, access, draft)?;
                draft.taken.push(name);
                Term::Value(name)
            }
        })
    }

    /// Puts in steps that make a new value of this kind.
    pub fn make(&mut self, kind: usize, access: Access, draft: &mut Draft) -> Option<Name> {
        let recipe = self.dice.choice(&self.recipes[kind]).filter(|recipe| recipe.access >= access);
        if let Some(recipe) = recipe.filter(|_| self.dice.u8(..4) != 0) {
            return draft.insert(self.interface, recipe.program.clone(), recipe.output);
        }
        let Maker { function, output, .. } = self.maker(kind, access, draft.depth)?;
        let inner = Draft {
            depth: draft.depth + 1,
            taken: draft.taken.clone(),
            ..Draft::new(draft.program, draft.position, function)
        };
        let position = self.write(inner)?;
        draft.position = position + 1;
        draft.program.steps[position].outputs |= 1 << output;
        Some(Name { label: draft.program.steps[position].label, output })
    }

    fn value(&mut self, kind: usize, access: Access, draft: &mut Draft) -> Option<Name> {
        let mut fitting = draft.program.available(self.interface, draft.position);
        fitting.retain(|value| value.kind == kind && value.access >= access);
        let partner = fitting.iter().map(|value| value.name).find(|name| draft.taken.contains(name));
        fitting.retain(|value| !draft.taken.contains(&value.name));
        if let Some(name) = draft.wanted.take_if(|wanted| fitting.iter().any(|value| value.name == *wanted)) {
            return Some(name);
        }
        if let Some(partner) = partner.filter(|_| self.dice.u8(..3) == 0) {
            return self.twin(partner, draft);
        }
        match self.dice.choice(&fitting) {
            Some(value) if self.dice.u8(..4) != 0 => Some(value.name),
            _ => self.make(kind, access, draft),
        }
    }

    /// A value that is made as another was, or nearly. Comparisons and differences go wrong on such pairs.
    fn twin(&mut self, other: Name, draft: &mut Draft) -> Option<Name> {
        let mut steps = draft.program.slice(draft.program.position(other.label)?);
        let (mut changed, dice) = (None, &mut self.dice);
        let position = dice.usize(..steps.steps.len());
        let terms = steps.steps[position].terms(self.interface);
        if let Some((at, &(shape, term))) = dice.choice(terms.iter().enumerate()) {
            changed = nudged(shape, term, &self.vocabulary, dice).map(|term| (at, term));
        }
        if let Some((at, term)) = changed {
            steps.steps[position].replace(self.interface, at, term);
        }
        draft.insert(self.interface, steps, other.output)
    }

    fn maker(&mut self, kind: usize, access: Access, depth: u32) -> Option<Maker> {
        let makers = &self.makers.kinds[kind].makers;
        let is_fit =
            |maker: &&Maker| maker.access >= access && self.restraints[maker.function] != Restraint::SetAside;
        let cheapest = makers.iter().find(is_fit)?.steps;
        let slack = if depth < FREE_DEPTH { [0, 0, 1, 8][self.dice.usize(..4)] } else { 0 };
        let near = &makers[..makers.partition_point(|maker| maker.steps <= cheapest + slack)];
        let start = self.dice.usize(..near.len());
        near[start..].iter().chain(near).find(is_fit).copied()
    }

    fn integer(&mut self, bits: u8, is_signed: bool, is_size: bool, draft: &Draft) -> u128 {
        let known = match self.dice.u8(..16) {
            0 => self.vocabulary.number(&mut self.dice).filter(|&number| !is_size || number < 1 << 12),
            // A key or an index that the program has used already.
            1..4 => self.earlier(draft, |shape, term| match (shape, term) {
                (Shape::Integer { .. }, Term::Number(number)) => {
                    Some(*number).filter(|&it| !is_size || it < 1 << 12)
                }
                _ => None,
            }),
            _ => None,
        };
        match known {
            Some(number) => numbers::truncate(number, bits),
            None if is_size => numbers::size(&mut self.dice, bits),
            None => numbers::integer(&mut self.dice, bits, is_signed),
        }
    }

    fn bytes(&mut self, length: Option<usize>, is_buffer: bool, draft: &mut Draft) -> Vec<u8> {
        let mut bytes = match length {
            None if is_buffer && self.dice.u8(..4) != 0 => {
                let length = if self.dice.bool() { strings::length(&mut self.dice) } else { 256 };
                vec![7; length]
            }
            Some(length) if draft.given.is_none() && self.dice.bool() => {
                strings::filler(length, &mut self.dice)
            }
            _ => self.string(false, draft),
        };
        bytes.resize(length.unwrap_or(bytes.len()), 0);
        bytes
    }

    fn string(&mut self, is_text: bool, draft: &mut Draft) -> Vec<u8> {
        let earlier = |author: &mut Self| {
            author.earlier(
                draft,
                |_, term| if let Term::Bytes(string) = term { Some(string.clone()) } else { None },
            )
        };
        let repeated = if self.dice.u8(..5) == 0 { earlier(self) } else { None };
        match draft.given.take_if(|_| self.dice.u8(..4) != 0).or(repeated) {
            Some(string) if is_text => strings::as_text(string),
            Some(string) => string,
            None => self.vocabulary.string(
                is_text,
                &self.interface.functions[draft.function].examples,
                &mut self.dice,
            ),
        }
    }

    /// Something that `pick` finds among the arguments of an earlier step.
    fn earlier<T>(&mut self, draft: &Draft, pick: impl Fn(&Shape, &Term) -> Option<T>) -> Option<T> {
        let step = self.dice.choice(&draft.program.steps[..draft.position])?;
        let found: Vec<T> =
            step.terms(self.interface).into_iter().filter_map(|(shape, term)| pick(shape, term)).collect();
        self.dice.choice(found)
    }

    fn count(&mut self, item: &Shape) -> usize {
        match (self.makers.steps_for(item), self.dice.u8(..16)) {
            (None, _) | (_, 0) => 0,
            (Some(0), 14..) => self.dice.usize(..40),
            (Some(0), 8..) => self.dice.usize(1..9),
            _ => self.dice.usize(1..4),
        }
    }

    fn add_recipe(&mut self, kind: usize, recipe: Recipe) {
        let recipes = &mut self.recipes[kind];
        if recipe.program.steps.len() > LONGEST_RECIPE && !recipes.is_empty() {
            return;
        }
        add_or_replace(recipes, recipe, MOST_RECIPES, &mut self.dice);
    }
}

/// A number or a string with a small change. `None` for any other term.
pub fn nudged(shape: &Shape, term: &Term, vocabulary: &Vocabulary, dice: &mut Rng) -> Option<Term> {
    Some(match (shape, term.clone()) {
        (Shape::Bool, Term::Number(truth)) => Term::Number(u128::from(truth == 0)),
        (&Shape::Integer { bits, .. } | &Shape::Float { bits }, Term::Number(number)) => {
            Term::Number(numbers::mutate_integer(number, dice, bits))
        }
        (Shape::Text, Term::Bytes(mut text)) => {
            vocabulary.mutate(&mut text, true, dice);
            Term::Bytes(strings::as_text(text))
        }
        (Shape::Bytes { length, .. }, Term::Bytes(mut bytes)) => {
            vocabulary.mutate(&mut bytes, false, dice);
            bytes.resize(length.unwrap_or(bytes.len()), 0);
            Term::Bytes(bytes)
        }
        _ => return None,
    })
}
