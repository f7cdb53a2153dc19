//! Where a file's functions, declarations, branches, tests and modules lie.

use super::branches::Branches;
use super::predicate::{Gate, Predicate};
use super::token::Bytes;

#[derive(Default)]
pub struct Outline {
    /// Outer ranges come first, and inner ones override them.
    pub roles: Vec<(Bytes, Role)>,
    /// From the signature to the closing brace.
    pub functions: Vec<Bytes>,
    pub flow: Branches,
    /// Code that is built only for tests or documentation.
    pub tests: Vec<Bytes>,
    /// Code under any other `cfg`.
    pub gated: Vec<Bytes>,
    /// The conditions of attributes, and of the macros that choose by `cfg`.
    pub gates: Vec<Gate>,
    /// Code in a macro, which may never expand it.
    pub in_macros: Vec<Bytes>,
    /// Outer ones come first.
    pub macro_calls: Vec<MacroCall>,
    /// The values of functions, constants, variables and macros, by name.
    pub definitions: Vec<(String, Bytes)>,
    /// The file itself, and then its items. Outer ones come first.
    pub declarations: Vec<Declaration>,
    pub modules: Vec<Module>,
}

impl Outline {
    /// The outline of a file in which nothing has been found yet.
    pub fn of_file(length: usize) -> Outline {
        let file = Declaration {
            bytes: 0..length,
            what: Declared::File,
            path: String::new(),
            names: Vec::new(),
            parent: 0,
        };
        Outline { declarations: vec![file], ..Outline::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Declaration,
    Code,
    /// Never a changed line: a function's visibility, a `mod` line, or a debug assertion.
    Exempt,
    /// Code for which the compiler may keep no counts.
    Unmeasured,
}

/// An item, with its attributes.
pub struct Declaration {
    pub bytes: Bytes,
    pub what: Declared,
    /// Within the file, as in `inner::<Foo as Bar>::baz`.
    pub path: String,
    /// The words by which other code refers to it.
    pub names: Vec<String>,
    /// The index of the declaration around it. The file is its own parent.
    pub parent: usize,
}

impl Declaration {
    pub fn is_const_fn(&self) -> bool {
        self.what == Declared::Function { is_const: true }
    }
}

#[derive(PartialEq, Eq)]
pub enum Declared {
    File,
    Module,
    Function {
        is_const: bool,
    },
    Impl {
        of_trait: bool,
    },
    MacroDefinition,
    MacroCall {
        name: String,
    },
    /// One name of a module's `use` line. It has no tokens, so that its place doesn't matter.
    Import(Import),
    /// A constant, a static, a type, a trait, or a function without a body.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// What the module calls it: `*` for a glob.
    pub name: String,
    pub target: Vec<String>,
    /// The line's attributes and visibility.
    pub prefix: String,
}

/// A macro call in the place of a statement or an expression.
pub struct MacroCall {
    /// With the `!`.
    pub name: Bytes,
    pub arguments: Bytes,
}

/// A declaration of a module in another file.
pub struct Module {
    pub offset: usize,
    /// The folders of the inline modules around it, and then its own name.
    pub names: Vec<String>,
    /// From `path` attributes.
    pub paths: Vec<ModulePath>,
}

pub struct ModulePath {
    pub path: String,
    /// That of the `cfg_attr` around it.
    pub condition: Predicate,
}
