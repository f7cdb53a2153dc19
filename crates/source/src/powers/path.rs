//! Finds paths and imports among a file's tokens.

use super::file::{File, Kind};

/// Stands for a step of a path that a macro fills in.
pub const UNKNOWN: &str = "$";
/// No real path or list of type arguments is longer, in tokens.
const LONGEST: usize = 256;

pub struct Path<'a> {
    pub steps: Vec<&'a str>,
    /// The first token after it.
    pub end: usize,
}

/// One name that a `use`, an `extern crate` or a `type` brings in.
pub struct Import<'a> {
    /// `*` for a glob.
    pub name: &'a str,
    pub steps: Vec<&'a str>,
    pub at: usize,
}

/// The path that starts at a token, if one does. It goes on past type arguments, and through `<Type>::`.
pub fn starting_at(file: &File, start: usize) -> Option<Path<'_>> {
    let (first, mut end) = step_at(file, start)?;
    let mut steps = vec![first];
    while end - start < LONGEST {
        let mut next = end;
        while matches!(file.code(next), ">" | ")") && next - end < 4 && file.before(start, 1) != "as" {
            next += 1;
        }
        if file.reads(next, &["::", "<"]) {
            next = after_angles(file, next + 1);
        }
        let Some((step, after)) = step_at(file, next + 1).filter(|_| file.code(next) == "::") else { break };
        steps.push(step);
        end = after;
    }
    Some(Path { steps, end })
}

/// With the first token after it.
fn step_at(file: &File, at: usize) -> Option<(&str, usize)> {
    match (file.code(at), file.word(at + 1)) {
        ("$", Some("crate")) => Some(("crate", at + 2)),
        ("$" | "#", Some(_)) => Some((UNKNOWN, at + 2)),
        ("$", None) if file.code(at + 1) == "(" && file.before(at, 1) == "::" => Some((UNKNOWN, at + 1)),
        ("[", _) if file.code(at + 1) == "<" => Some((UNKNOWN, file.partner(at) + 1)),
        _ => file.word(at).map(|word| (word, at + 1)),
    }
}

pub fn after_angles(file: &File, open: usize) -> usize {
    let mut depth = 0;
    for at in file.level(open).take(LONGEST) {
        depth += i32::from(file.code(at) == "<") - i32::from(file.code(at) == ">");
        if depth == 0 {
            return at + 1;
        }
    }
    open
}

/// Those of every scope, macros' bodies included.
pub fn imports(file: &File) -> Vec<Import<'_>> {
    let mut imports = Vec::new();
    for at in file.all() {
        match file.code(at) {
            "use" => add_tree(file, at + 1, Vec::new(), &mut imports),
            "crate" if file.before(at, 1) == "extern" => add_tree(file, at + 1, Vec::new(), &mut imports),
            "type" => imports.extend(type_alias(file, at)),
            _ => {}
        }
    }
    imports
}

fn add_tree<'a>(file: &'a File, start: usize, mut steps: Vec<&'a str>, imports: &mut Vec<Import<'a>>) {
    let mut at = start + usize::from(file.code(start) == "::");
    while steps.len() < LONGEST {
        match file.code(at) {
            "*" => return imports.push(Import { name: "*", steps, at }),
            "{" => {
                let branches = file.arguments(at).into_iter();
                return branches.for_each(|branch| add_tree(file, branch.start, steps.clone(), imports));
            }
            _ => {}
        }
        let Some((step, end)) = step_at(file, at) else { return };
        steps.extend((step != "self" || steps.is_empty()).then_some(step));
        if file.code(end) != "::" {
            let renamed = step_at(file, end + 1).filter(|_| file.code(end) == "as");
            let name = renamed.map_or(steps[steps.len() - 1], |(name, _)| name);
            return imports.push(Import { name, steps, at });
        }
        at = end + 1;
    }
}

fn type_alias(file: &File, keyword: usize) -> Option<Import<'_>> {
    let (name, mut at) = step_at(file, keyword + 1)?;
    if file.code(at) == "<" {
        at = after_angles(file, at);
    }
    let is_lead_in = |at: &usize| file.code(*at) == "::" || file.kind(*at) == Some(Kind::Open);
    let start = (at + 1..).find(|at| !is_lead_in(at)).filter(|_| file.code(at) == "=")?;
    Some(Import { name, steps: starting_at(file, start)?.steps, at: start })
}
