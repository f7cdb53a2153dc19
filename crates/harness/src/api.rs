//! The public API of one crate.

use std::collections::{BTreeMap, BTreeSet};

use crate::ty::{Bindings, Bound, Name, Ty};

#[derive(Default)]
pub struct Api {
    pub name: String,
    /// For each of its items, the paths by which other crates can name it, the shortest first.
    pub exports: BTreeMap<Name, Vec<String>>,
    /// The items and modules of other crates that it exports.
    pub reexports: BTreeSet<Name>,
    pub types: BTreeMap<Name, Type>,
    pub aliases: BTreeMap<Name, Alias>,
    pub traits: BTreeMap<Name, Trait>,
    pub impls: Vec<Impl>,
    pub functions: BTreeMap<Name, Function>,
    pub constants: BTreeMap<Name, Constant>,
}

#[derive(Clone, Default)]
pub struct Generics {
    pub parameters: Vec<Parameter>,
    pub predicates: Vec<Predicate>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: Name,
    pub sort: Sort,
    pub default: Option<Ty>,
}

#[derive(Clone, PartialEq)]
pub enum Sort {
    Lifetime,
    Type,
    /// It stands for an `impl Trait` or a `dyn Trait` among the arguments, and can't be written in a call.
    Anonymous,
    Constant(Ty),
}

#[derive(Clone)]
pub struct Predicate {
    pub subject: Ty,
    pub bound: Bound,
}

/// A struct or an enum.
pub struct Type {
    pub generics: Generics,
    pub is_enum: bool,
    /// A struct has one, with no name.
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub name: String,
    pub style: Style,
    /// The public ones. Those of a tuple are named by their positions.
    pub fields: Vec<Field>,
    /// Another crate can write a value of it.
    pub is_open: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Unit,
    Tuple,
    Braces,
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub ty: Ty,
}

pub struct Alias {
    pub generics: Generics,
    pub ty: Ty,
}

pub struct Trait {
    pub generics: Generics,
    pub methods: Vec<Function>,
}

pub struct Impl {
    pub generics: Generics,
    /// Absent for a type's own methods.
    pub bound: Option<Bound>,
    pub on: Ty,
    pub methods: Vec<Function>,
    pub types: Vec<Field>,
    pub constants: Vec<Field>,
    pub origin: ImplOrigin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ImplOrigin {
    Written,
    Derived,
    /// The compiler says that an impl for all types applies to this one.
    Blanket,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub generics: Generics,
    pub inputs: Vec<Field>,
    pub output: Ty,
    pub is_async: bool,
    pub has_body: bool,
    pub file: String,
    pub docs: String,
}

pub struct Constant {
    pub ty: Ty,
    pub is_static: bool,
}

impl Generics {
    pub fn joined(&self, other: &Generics) -> Generics {
        Generics {
            parameters: [&self.parameters[..], &other.parameters].concat(),
            predicates: [&self.predicates[..], &other.predicates].concat(),
        }
    }

    pub fn substitute(&self, bindings: &Bindings) -> Generics {
        let predicate = |it: &Predicate| Predicate {
            subject: it.subject.substitute(bindings),
            bound: it.bound.substitute(bindings),
        };
        Generics {
            parameters: self.parameters.clone(),
            predicates: self.predicates.iter().map(predicate).collect(),
        }
    }

    /// The parameters, as arguments.
    pub fn identity(&self) -> Vec<Ty> {
        let argument = |parameter: &Parameter| match parameter.sort {
            Sort::Lifetime => Ty::Lifetime(parameter.name.clone()),
            _ => Ty::Parameter(parameter.name.clone()),
        };
        self.parameters.iter().map(argument).collect()
    }

    /// What each parameter stands for, given these arguments. Lifetimes and defaults may be left out of them.
    pub fn bind(&self, arguments: &[Ty]) -> Bindings {
        let (lifetimes, others): (Vec<&Ty>, Vec<&Ty>) =
            arguments.iter().partition(|it| matches!(it, Ty::Lifetime(_)));
        let (mut lifetimes, mut others, mut bindings) =
            (lifetimes.into_iter(), others.into_iter(), Bindings::new());
        for Parameter { name, sort, default } in &self.parameters {
            let argument = match sort {
                Sort::Lifetime => lifetimes.next().cloned().or(Some(Ty::Lifetime(crate::ty::ELIDED.into()))),
                _ => others.next().cloned().or_else(|| Some(default.as_ref()?.substitute(&bindings))),
            };
            bindings.insert(name.clone(), argument.unwrap_or(Ty::Unknown));
        }
        bindings
    }
}

impl Function {
    pub fn has_receiver(&self) -> bool {
        self.inputs.first().is_some_and(|input| input.name == "self")
    }

    /// Every type in its signature.
    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        self.inputs.iter().map(|input| &input.ty).chain([&self.output])
    }
}
