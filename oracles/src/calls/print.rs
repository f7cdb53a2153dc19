//! A program as a few lines of Rust that a person can paste.

use super::program::{Name, Program, Step, Term};
use super::rust;
use crate::interface::{Access, Interface, Shape, fill};

/// The last line is the expression whose value is compared.
pub fn print(interface: &Interface, program: &Program) -> String {
    let mut printer = Printer { interface, program, variables: Vec::new() };
    let mut lines = Vec::new();
    for (position, step) in program.steps.iter().enumerate() {
        let call = printer.call(step);
        if position + 1 == program.steps.len() {
            lines.push(call);
        } else {
            lines.extend(printer.bind(step, &call));
        }
    }
    [helpers_of(interface, &lines), lines].concat().join("\n")
}

/// A program in parts, so that a test can look at all that its last call does.
pub struct PrintedForTest {
    /// Each ends its line.
    pub statements: String,
    pub last_call: String,
    /// The places that the last call may change.
    pub changed: Vec<String>,
}

pub fn print_for_test(interface: &Interface, program: &Program) -> PrintedForTest {
    let mut printer = Printer { interface, program, variables: Vec::new() };
    let (mut lines, mut changed, mut last_call) = (Vec::new(), Vec::new(), String::new());
    if let Some((last, earlier)) = program.steps.split_last() {
        for step in earlier {
            let call = printer.call(step);
            lines.extend(printer.bind(step, &call));
        }
        let function = &interface.functions[last.function];
        let mut arguments = printer.terms(function.arguments.iter(), &last.arguments);
        for (at, (argument, shape)) in arguments.iter_mut().zip(&function.arguments).enumerate() {
            let mut is_value = false;
            shape
                .walk(&mut |part| is_value |= matches!(part, Shape::Value { access: Access::Exclusive, .. }));
            match argument.strip_prefix("&mut ") {
                Some(temporary) if !is_value => {
                    lines.push(format!("let mut argument{at} = {temporary};"));
                    changed.push(format!("argument{at}"));
                    *argument = format!("&mut argument{at}");
                }
                place => changed.extend(is_value.then(|| place.unwrap_or(argument).to_owned())),
            }
        }
        last_call = fill(&function.call, &arguments);
    }
    let helpers = helpers_of(interface, &[lines.clone(), vec![last_call.clone()]].concat());
    let statements = helpers.into_iter().chain(lines).map(|line| line + "\n").collect();
    PrintedForTest { statements, last_call, changed }
}

fn helpers_of(interface: &Interface, lines: &[String]) -> Vec<String> {
    let is_used = |name: &str| lines.iter().any(|line| line.contains(name));
    interface
        .helpers
        .iter()
        .filter(|helper| is_used(&helper.name))
        .map(|helper| helper.source.clone())
        .collect()
}

struct Printer<'a> {
    interface: &'a Interface,
    program: &'a Program,
    variables: Vec<Variable>,
}

struct Variable {
    value: Name,
    /// What stands for the value in a later call.
    place: String,
}

impl Printer<'_> {
    fn call(&self, step: &Step) -> String {
        let function = &self.interface.functions[step.function];
        fill(&function.call, &self.terms(function.arguments.iter(), &step.arguments))
    }

    /// The statements that make the call, and name the outputs that later steps take.
    fn bind(&mut self, step: &Step, call: &str) -> Vec<String> {
        let outputs = &self.interface.functions[step.function].outputs;
        let mut lines = Vec::new();
        let used: Vec<u8> = (0..outputs.len() as u8)
            .filter(|&output| !self.uses(Name { label: step.label, output }).is_empty())
            .collect();
        let mut paths: Vec<&str> =
            used.iter().map(|&output| outputs[usize::from(output)].path.as_str()).collect();
        let mut whole = call.to_owned();
        if paths.len() != 1 {
            let shared = shared_start(&paths);
            let name = if paths.is_empty() { "_".to_owned() } else { format!("r{}", step.label) };
            lines.push(format!("let {name} = {call}{shared};"));
            paths.iter_mut().for_each(|path| *path = &path[shared.len()..]);
            whole = name;
        }
        for (output, path) in used.into_iter().zip(paths) {
            let (value, access) = (Name { label: step.label, output }, outputs[usize::from(output)].access);
            let name = variable(self.variables.len());
            let is_changed = access == Access::Move && self.uses(value).contains(&Access::Exclusive);
            let binding = if is_changed { "let mut" } else { "let" };
            let whole = if whole.starts_with(['&', '*']) && !path.is_empty() {
                format!("({whole})")
            } else {
                whole.clone()
            };
            lines.push(format!("{binding} {name} = {whole}{path};"));
            let place = if access == Access::Move { name } else { format!("(*{name})") };
            self.variables.push(Variable { value, place });
        }
        lines
    }

    fn uses(&self, value: Name) -> Vec<Access> {
        let mut uses = Vec::new();
        for step in &self.program.steps {
            step.visit(self.interface, &mut |shape, term| {
                if let Shape::Value { access, .. } = shape
                    && *term == Term::Value(value)
                {
                    uses.push(*access);
                }
            });
        }
        uses
    }

    fn terms<'s>(&self, shapes: impl Iterator<Item = &'s Shape>, terms: &[Term]) -> Vec<String> {
        shapes.zip(terms).map(|(shape, term)| self.term(shape, term)).collect()
    }

    fn term(&self, shape: &Shape, term: &Term) -> String {
        match (shape, term) {
            (Shape::Bool, Term::Number(number)) => (*number != 0).to_string(),
            (&Shape::Integer { bits, is_signed, .. }, Term::Number(number)) => {
                rust::integer(*number, bits, is_signed)
            }
            (&Shape::Float { bits }, Term::Number(number)) => rust::float(*number, bits),
            (Shape::Char, Term::Number(code)) => {
                format!("{:?}", char::from_u32(*code as u32).unwrap_or_default())
            }
            (Shape::Text, Term::Bytes(text)) => rust::string(text),
            (Shape::Bytes { length: Some(_), .. }, Term::Bytes(bytes)) => rust::bytes(bytes),
            (Shape::Bytes { .. }, Term::Bytes(bytes)) => rust::slice(bytes),
            (Shape::List { item, .. }, Term::List(items)) => {
                self.terms(std::iter::repeat(&**item), items).join(", ")
            }
            (Shape::Choice(options), Term::Choice(at, term)) => self.term(&options[usize::from(*at)], term),
            (Shape::Form { text, parts }, Term::Form(terms)) => fill(text, &self.terms(parts.iter(), terms)),
            (Shape::Value { .. }, Term::Value(name)) => {
                let variable = self.variables.iter().find(|variable| variable.value == *name);
                variable.map_or("_", |variable| &variable.place).to_owned()
            }
            _ => "_".to_owned(),
        }
    }
}

fn variable(position: usize) -> String {
    match u8::try_from(position) {
        Ok(letter @ ..26) => char::from(b'a' + letter).to_string(),
        _ => format!("v{position}"),
    }
}

/// The parts, from one dot to the next, with which all the paths start.
fn shared_start<'a>(paths: &[&'a str]) -> &'a str {
    let Some(first) = paths.first() else { return "" };
    let starts = first.rmatch_indices('.').map(|(at, _)| &first[..at]);
    starts.into_iter().find(|start| paths.iter().all(|path| path.starts_with(start))).unwrap_or_default()
}
