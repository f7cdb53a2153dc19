//! Gathers the changed tokens that are not statements by the declaration that they belong to.

use std::collections::BTreeMap;

use crate::source::{Declared, Kind, Role, Source};

/// A constant, a type, an import or an item's attribute that changed. It counts as one line.
pub struct ChangedDeclaration {
    /// Among its file's declarations.
    pub index: usize,
    /// The offset of its first change.
    pub offset: usize,
    pub line: usize,
    pub end_line: usize,
}

impl ChangedDeclaration {
    pub fn of_import(source: &Source, index: usize) -> Self {
        let declaration = &source.outline.declarations[index];
        let name = declaration.names.first().map_or("", String::as_str);
        let offset = declaration.bytes.start + source.slice(&declaration.bytes).rfind(name).unwrap_or(0);
        let line = source.position(offset).0;
        ChangedDeclaration { index, offset, line, end_line: line }
    }

    pub fn among(source: &Source, marked: &[bool]) -> Vec<Self> {
        let mut found: BTreeMap<usize, ChangedDeclaration> = BTreeMap::new();
        for at in source.all().filter(|&at| marked[at] && source.roles[at] == Role::Declaration) {
            if source.tokens[at].kind != Kind::Structure {
                let (index, offset, line) =
                    (source.owners[at], source.tokens[at].bytes.start, source.line_of(at));
                found
                    .entry(index)
                    .or_insert(ChangedDeclaration { index, offset, line, end_line: line })
                    .end_line = line;
            }
        }
        found.into_values().filter(|changed| !comes_with_its_code(source, marked, changed.index)).collect()
    }
}

/// Whether this is only the heading of changed code, as `impl Foo {` is of new methods.
fn comes_with_its_code(source: &Source, marked: &[bool], index: usize) -> bool {
    let declaration = &source.outline.declarations[index];
    let tokens = source.within(&declaration.bytes);
    let mut code = tokens.filter(|&at| source.is_code(at)).peekable();
    match declaration.what {
        Declared::Function { .. } => code.any(|at| marked[at]),
        _ => code.peek().is_some() && code.all(|at| marked[at]),
    }
}
