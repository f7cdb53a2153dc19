//! Inputs to set an example against. They depend on the example alone, and never on the seed or the
//! corpus, so that the same example has the same cause in every run.

use dissent_oracles::calls::{Author, Interface, Program, Shape, Term, Vocabulary};
use dissent_oracles::{Case, FieldKind, Generator, Primitive};

const GENERATED: usize = 64;
/// The places in one field at which a byte is changed.
const MOST_PLACES: usize = 40;
const MOST_NEIGHBOURS: usize = 400;
const LONGEST_CASE: usize = 16 << 10;

/// Cases that know nothing of the example but its operation and route.
pub fn ordinary(primitive: &'static dyn Primitive, operation: u16, route: u16) -> Vec<Case> {
    let (mut dice, mut buffer) = (fastrand::Rng::with_seed(0), [0; 128]);
    let mut cases = vec![primitive.honest(operation, 32, &mut dice)];
    if let Some(generator) = Generator::new(primitive, |at, via| (at, via) == (operation, route)) {
        for _ in 0..GENERATED {
            let length = Generator::fresh(&mut buffer, &mut dice);
            cases.push(generator.case(&buffer[..length]));
        }
    }
    if !primitive.spec().has_model() {
        // Examples are short, so these are the likeliest to share their way.
        cases.splice(1..1, [0, 1, 2, 5].map(|size| primitive.honest(operation, size, &mut dice)));
    }
    cases.retain(|case| case.operation() == operation && case.wire().len() <= LONGEST_CASE);
    cases.into_iter().map(|case| case.via(route)).collect()
}

/// Programs that end in the same function, and know nothing else of the example.
pub fn ordinary_programs(interface: &Interface, function: usize) -> Vec<Case> {
    let mut author = Author::new(interface, Vocabulary::default(), 0);
    (0..GENERATED).filter_map(|_| Some(author.fresh(function)?.case(interface))).collect()
}

/// The example with one small edit each. Those that agree take the same way as it does, up to its cause.
pub fn neighbours(primitive: &dyn Primitive, example: &Case) -> Vec<Case> {
    if let Some(interface) = primitive.interface() {
        return Program::read(interface, example)
            .map(|it| neighbouring_programs(interface, &it))
            .unwrap_or_default();
    }
    let operation = primitive.spec().operation_of(example);
    let mut cases = Vec::new();
    for index in operation.byte_fields() {
        cases.extend(edits(example.field(index)).iter().map(|value| example.with_field(index, value)));
    }
    for (index, field) in operation.fields.iter().enumerate() {
        if field.kind == FieldKind::Number {
            let number = example.number_at(index) as u32;
            for near in [number.saturating_sub(1), number / 2] {
                cases.push(example.with_field(index, &near.to_le_bytes()));
            }
        }
    }
    cases
}

fn neighbouring_programs(interface: &Interface, example: &Program) -> Vec<Case> {
    let mut programs: Vec<Program> =
        (0..example.steps.len()).map(|position| example.without(position)).collect();
    for (position, step) in example.steps.iter().enumerate() {
        for (at, (shape, term)) in step.terms(interface).into_iter().enumerate() {
            let near = match (shape, term) {
                (Shape::Text | Shape::Bytes { .. }, Term::Bytes(string)) => {
                    edits(string).into_iter().map(Term::Bytes).collect()
                }
                (_, &Term::Number(number)) => {
                    [number.saturating_sub(1), number / 2, number ^ 1].map(Term::Number).into()
                }
                _ => Vec::new(),
            };
            for term in near {
                let mut program = example.clone();
                program.steps[position].replace(interface, at, term);
                programs.push(program);
            }
        }
    }
    // One that stops short of the last call agrees for no better reason than that.
    programs
        .retain(|program| program.steps.last().map(|it| it.label) == example.steps.last().map(|it| it.label));
    programs.iter().take(MOST_NEIGHBOURS).map(|program| program.case(interface)).collect()
}

fn edits(value: &[u8]) -> Vec<Vec<u8>> {
    // The minimiser overwrites what doesn't matter with one byte, so the others are tried first.
    let mut counts = [0_usize; 256];
    value.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    let mut places: Vec<usize> = (0..value.len()).collect();
    places.sort_by_key(|&at| counts[usize::from(value[at])]);
    places.truncate(MOST_PLACES);

    let mut edits = vec![value[..value.len() / 2].to_vec()];
    for more in [1, 4] {
        edits.push(value[..value.len().saturating_sub(more)].to_vec());
        edits.push([value, &b"AAAA"[..more]].concat());
        edits.push([&b"AAAA"[..more], value].concat());
    }
    for at in places {
        edits.push([&value[..at], &value[at + 1..]].concat());
        for byte in [value[at].wrapping_add(1), value[at].wrapping_sub(1), b'A', b'1', 0] {
            edits.push([&value[..at], &[byte], &value[at + 1..]].concat());
        }
    }
    edits.retain(|edit| edit != value);
    edits
}
