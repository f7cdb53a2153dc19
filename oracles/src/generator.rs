//! From the fuzzer's bytes to a case.

use crate::case::Case;
use crate::primitive::Primitive;
use crate::source::{Source, spell_position};
use crate::spec::PLAIN;

/// An input that starts so spells out a case, and the generator adds nothing to it.
const LITERAL: [u8; 2] = [0xff, 0xff];

/// The first byte of an input chooses the operation and the second the route. The primitive reads the rest.
/// A choice among more than 256, counting each operation by its weight, takes more bytes.
pub struct Generator {
    primitive: &'static dyn Primitive,
    /// The operation for each value of the first choice.
    operations: Vec<u16>,
    /// By operation, the route for each value of the second choice. Empty if the operation isn't on offer.
    routes: Vec<Vec<u16>>,
}

impl Generator {
    /// Generates only what `offered(operation, route)` admits; `None` if that is nothing.
    ///
    /// An input that asks for something on offer means the same whatever else is, so a corpus
    /// keeps its worth when the subjects change.
    pub fn new(primitive: &'static dyn Primitive, offered: impl Fn(u16, u16) -> bool) -> Option<Self> {
        let mut operations = Vec::new();
        let mut routes: Vec<Vec<u16>> = Vec::new();
        for (at, operation) in (0..=u16::MAX).zip(&primitive.spec().operations) {
            let all = 0..operation.routes.len() as u16;
            let fallback = all.clone().find(|&route| offered(at, route));
            routes.push(
                all.filter_map(|route| if offered(at, route) { Some(route) } else { fallback }).collect(),
            );
            operations.extend(std::iter::repeat_n(at, operation.weight.into()));
        }
        let is_offered = |operation: u16| !routes[usize::from(operation)].is_empty();
        let usable: Vec<u16> = operations.iter().copied().filter(|&at| is_offered(at)).collect();
        let mut substitutes = usable.iter().cycle();
        for operation in operations.iter_mut().filter(|at| !is_offered(**at)) {
            *operation = *substitutes.next()?;
        }
        Some(Generator { primitive, operations, routes })
    }

    pub fn case(&self, input: &[u8]) -> Case {
        if let Some(case) = self.spelled_out(input) {
            return case;
        }
        let mut source = Source::new(input);
        let operation = self.operations[source.position(self.operations.len())];
        let routes = &self.routes[usize::from(operation)];
        let route = routes[source.position(routes.len())];
        self.primitive.generate(operation, route, &mut source).via(route)
    }

    /// The same case on each other route that is on offer, and that reads no field of its own.
    pub fn by_other_routes<'a>(&'a self, case: &'a Case) -> impl Iterator<Item = Case> + 'a {
        let operation = self.primitive.spec().operation_of(case);
        let offered = &self.routes[usize::from(case.operation())];
        let is_other = move |route: &u16| {
            let name = operation.route_name(*route);
            let has_own_field =
                operation.fields.iter().any(|it| !it.routes.is_empty() && it.is_read_by(name));
            *route != case.route() && offered.contains(route) && !has_own_field
        };
        (0..offered.len() as u16).filter(is_other).map(|route| case.clone().via(route))
    }

    /// The input that gives exactly this case.
    pub fn spell(case: &Case) -> Vec<u8> {
        [&LITERAL, case.wire()].concat()
    }

    /// The case in an input that came from [`Generator::spell`], if it is on offer and affordable.
    pub fn spelled_out(&self, input: &[u8]) -> Option<Case> {
        let case = Case::from_wire(self.primitive.spec(), input.strip_prefix(&LITERAL)?)?;
        let is_offered = self.routes[usize::from(case.operation())].contains(&case.route());
        (is_offered && self.primitive.is_affordable(&case)).then_some(case)
    }

    /// Fills `buffer` with a new random input, and returns its length. Mutation alone seldom
    /// changes the several bytes that choose a construction, so mutators mix these in.
    pub fn fresh(buffer: &mut [u8], dice: &mut fastrand::Rng) -> usize {
        let longest = if dice.u8(..4) == 0 { 128 } else { 24 };
        let length = dice.usize(6..=longest).min(buffer.len());
        dice.fill(&mut buffer[..length]);
        length
    }

    /// For each operation, an input that hands it `bytes` unchanged. Every primitive keeps a
    /// shape byte of zero for this.
    pub fn inputs_for(primitive: &dyn Primitive, bytes: &[u8]) -> Vec<Vec<u8>> {
        let operations = &primitive.spec().operations;
        let total_weight = operations.iter().map(|operation| usize::from(operation.weight)).sum();
        let mut first = 0;
        let mut inputs = Vec::new();
        for operation in operations {
            let route = spell_position(PLAIN.into(), operation.routes.len());
            inputs.push([&spell_position(first, total_weight), &route, &[0][..], bytes].concat());
            first += usize::from(operation.weight);
        }
        inputs
    }
}
