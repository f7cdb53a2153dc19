//! Which functions make each kind of value, which take it, and how many steps each needs.

use crate::interface::{Access, Interface, Shape};

pub struct Makers {
    /// By function: the fewest steps that lead to a call of it, itself included. `None` if no program can.
    pub steps: Vec<Option<u32>>,
    /// By kind.
    pub kinds: Vec<Uses>,
}

#[derive(Clone, Default)]
pub struct Uses {
    /// The cheapest first.
    pub makers: Vec<Maker>,
    pub takers: Vec<usize>,
    /// The takers that need nothing else, and so only show what the value is.
    pub getters: Vec<usize>,
}

#[derive(Clone, Copy)]
pub struct Maker {
    pub function: usize,
    pub output: u8,
    pub access: Access,
    pub steps: u32,
}

/// An error is the unlikely result of a call, so any other way to the same kind comes first.
const STEPS_TO_FAIL: u32 = 2;

impl Makers {
    pub fn of(interface: &Interface) -> Self {
        let (functions, kinds) = (&interface.functions, vec![Uses::default(); interface.kinds.len()]);
        let mut makers = Makers { steps: vec![None; functions.len()], kinds };
        loop {
            let steps: Vec<Option<u32>> = functions
                .iter()
                .map(|function| Some(makers.steps_for_all(&function.arguments)? + 1))
                .collect();
            if std::mem::replace(&mut makers.steps, steps) == makers.steps {
                break;
            }
            makers.list_makers(interface);
        }
        for (at, function) in functions.iter().enumerate().filter(|(at, _)| makers.steps[*at].is_some()) {
            let (mut taken, mut has_choices) = (Vec::new(), false);
            for argument in &function.arguments {
                argument.walk(&mut |shape| match shape {
                    Shape::Value { kind, .. } => taken.push(*kind),
                    Shape::Form { .. } => {}
                    _ => has_choices = true,
                });
            }
            if let [kind] = taken[..]
                && !has_choices
            {
                makers.kinds[kind].getters.push(at);
            }
            taken.dedup();
            taken.into_iter().for_each(|kind| makers.kinds[kind].takers.push(at));
        }
        makers
    }

    /// The fewest steps that must come before a value of this shape. `None` if there can be none.
    pub fn steps_for(&self, shape: &Shape) -> Option<u32> {
        match shape {
            Shape::Value { kind, access } => {
                self.kinds[*kind].makers.iter().find(|maker| maker.access >= *access).map(|maker| maker.steps)
            }
            Shape::List { item, length: Some(length @ 1..) } => {
                Some(self.steps_for(item)?.saturating_mul(*length as u32))
            }
            Shape::Choice(options) => options.iter().filter_map(|option| self.steps_for(option)).min(),
            Shape::Form { parts, .. } => self.steps_for_all(parts),
            _ => Some(0),
        }
    }

    fn steps_for_all(&self, shapes: &[Shape]) -> Option<u32> {
        shapes
            .iter()
            .try_fold(0_u32, |sum, shape| sum.checked_add(self.steps_for(shape)?))
            .filter(|&sum| sum < 1 << 16)
    }

    fn list_makers(&mut self, interface: &Interface) {
        self.kinds.iter_mut().for_each(|uses| uses.makers.clear());
        for (function, declared) in interface.functions.iter().enumerate() {
            let Some(steps) = self.steps[function] else { continue };
            for (output, made) in (0..).zip(&declared.outputs) {
                let steps = steps + if made.is_error { STEPS_TO_FAIL } else { 0 };
                self.kinds[made.kind].makers.push(Maker { function, output, access: made.access, steps });
            }
        }
        self.kinds.iter_mut().for_each(|uses| uses.makers.sort_by_key(|maker| maker.steps));
    }
}
