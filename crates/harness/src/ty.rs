//! Rust's types, as far as a harness needs them.

use std::collections::BTreeMap;
use std::rc::Rc;

/// A type or a trait is named by the path where it is defined, and one of the standard library by its usual path.
pub type Name = Rc<str>;

/// From generic parameters to what they stand for.
pub type Bindings = BTreeMap<Name, Ty>;

pub const ELIDED: &str = "'_";
pub const STATIC: &str = "'static";
/// That of a program's values.
pub const PROGRAM: &str = "'a";
pub const SELF: &str = "Self";

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ty {
    Primitive(Name),
    /// With its lifetimes, types and constants.
    Named(Name, Vec<Ty>),
    Ref {
        lifetime: Name,
        is_mutable: bool,
        to: Box<Ty>,
    },
    Slice(Box<Ty>),
    Array(Box<Ty>, Box<Ty>),
    Tuple(Vec<Ty>),
    Function(Vec<Ty>, Box<Ty>),
    /// A generic type or constant.
    Parameter(Name),
    Constant(Name),
    Lifetime(Name),
    /// An associated type.
    Projection(Box<Ty>, Box<Bound>, Name),
    /// `impl Trait`.
    Opaque(Vec<Bound>),
    Dyn(Vec<Bound>),
    /// No type of Rust's: an argument that is one of these expressions.
    OneOf(Vec<String>),
    /// A raw pointer, or something that can't be named.
    Unknown,
}

/// A trait with its arguments. Those of `Fn` are a tuple, and its result is `Output`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bound {
    pub name: Name,
    pub arguments: Vec<Ty>,
    pub associated: Vec<(Name, Ty)>,
}

impl Ty {
    pub const UNIT: Ty = Ty::Tuple(Vec::new());

    pub fn primitive(name: &str) -> Ty {
        Ty::Primitive(name.into())
    }

    pub fn named(name: &str, arguments: impl Into<Vec<Ty>>) -> Ty {
        Ty::Named(name.into(), arguments.into())
    }

    pub fn byte() -> Ty {
        Ty::primitive("u8")
    }

    pub fn string() -> Ty {
        Ty::named("std::string::String", [])
    }

    pub fn vec(item: Ty) -> Ty {
        Ty::named("std::vec::Vec", [item])
    }

    pub fn slice(item: Ty) -> Ty {
        Ty::Slice(Box::new(item))
    }

    pub fn reference(lifetime: &str, is_mutable: bool, to: Ty) -> Ty {
        Ty::Ref { lifetime: lifetime.into(), is_mutable, to: Box::new(to) }
    }

    pub fn is(&self, wanted: &str) -> bool {
        matches!(self, Ty::Primitive(name) | Ty::Named(name, _) if **name == *wanted)
    }

    /// If it is of the standard library: its path after `std::`, and its arguments but for lifetimes.
    pub fn as_std(&self) -> Option<(&str, Vec<&Ty>)> {
        let Ty::Named(name, arguments) = self else { return None };
        Some((name.strip_prefix("std::")?, without_lifetimes(arguments).collect()))
    }

    /// What it refers to, through any number of references.
    pub fn referent(&self) -> &Ty {
        match self {
            Ty::Ref { to, .. } => to.referent(),
            other => other,
        }
    }

    /// The name of the type that it is or refers to.
    pub fn head(&self) -> Option<&Name> {
        match self.referent() {
            Ty::Named(name, _) => Some(name),
            _ => None,
        }
    }

    /// Calls `visit` on this type and on all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Ty)) {
        visit(self);
        match self {
            Ty::Named(_, parts) | Ty::Tuple(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Ty::Ref { to: inner, .. } | Ty::Slice(inner) => inner.walk(visit),
            Ty::Array(item, length) => [item, length].into_iter().for_each(|part| part.walk(visit)),
            Ty::Function(inputs, output) => {
                inputs.iter().chain([&**output]).for_each(|part| part.walk(visit))
            }
            Ty::Projection(of, bound, _) => {
                [&**of].into_iter().chain(bound.types()).for_each(|part| part.walk(visit))
            }
            Ty::Opaque(bounds) | Ty::Dyn(bounds) => {
                bounds.iter().flat_map(Bound::types).for_each(|part| part.walk(visit))
            }
            _ => {}
        }
    }

    pub fn any(&self, test: impl Fn(&Ty) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= test(part));
        found
    }

    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    pub fn is_generic(&self) -> bool {
        self.any(|part| matches!(part, Ty::Parameter(_)))
    }

    pub fn has_lifetime(&self, test: impl Fn(&str) -> bool) -> bool {
        self.any(|part| matches!(part, Ty::Ref { lifetime, .. } | Ty::Lifetime(lifetime) if test(lifetime)))
    }

    /// The same type, with `change` applied to each type directly within it.
    pub fn map(&self, change: &mut impl FnMut(&Ty) -> Ty) -> Ty {
        match self {
            Ty::Named(name, arguments) => Ty::Named(name.clone(), arguments.iter().map(change).collect()),
            Ty::Ref { lifetime, is_mutable, to } => Ty::reference(lifetime, *is_mutable, change(to)),
            Ty::Slice(item) => Ty::slice(change(item)),
            Ty::Array(item, length) => Ty::Array(Box::new(change(item)), Box::new(change(length))),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(change).collect()),
            Ty::Function(inputs, output) => {
                Ty::Function(inputs.iter().map(&mut *change).collect(), Box::new(change(output)))
            }
            Ty::Projection(of, bound, name) => {
                Ty::Projection(Box::new(change(of)), Box::new(bound.map(change)), name.clone())
            }
            Ty::Opaque(bounds) => Ty::Opaque(bounds.iter().map(|bound| bound.map(change)).collect()),
            Ty::Dyn(bounds) => Ty::Dyn(bounds.iter().map(|bound| bound.map(change)).collect()),
            other => other.clone(),
        }
    }

    pub fn substitute(&self, bindings: &Bindings) -> Ty {
        match self {
            Ty::Parameter(name) | Ty::Lifetime(name) => bindings.get(name).unwrap_or(self).clone(),
            Ty::Ref { lifetime, is_mutable, to } => {
                let lifetime =
                    if let Some(Ty::Lifetime(other)) = bindings.get(lifetime) { other } else { lifetime };
                Ty::reference(lifetime, *is_mutable, to.substitute(bindings))
            }
            _ => self.map(&mut |part| part.substitute(bindings)),
        }
    }

    /// With every lifetime that of the program, which is how a value's type is known.
    pub fn erased(&self) -> Ty {
        match self {
            Ty::Lifetime(_) => Ty::Lifetime(PROGRAM.into()),
            Ty::Ref { is_mutable, to, .. } => Ty::reference(PROGRAM, *is_mutable, to.erased()),
            // Its lifetimes are its own.
            Ty::Function(..) => self.clone(),
            _ => self.map(&mut Ty::erased),
        }
    }

    /// Whether `concrete` is an instance of this type, which `bindings` then tell. What is unknown fits anything.
    pub fn matches(&self, concrete: &Ty, bindings: &mut Bindings) -> bool {
        let all = |patterns: &[Ty], concrete: &[Ty], bindings: &mut Bindings| {
            without_lifetimes(patterns)
                .zip(without_lifetimes(concrete))
                .all(|(one, other)| one.matches(other, bindings))
        };
        match (self, concrete) {
            (Ty::Parameter(name), _) => match bindings.get(name).cloned() {
                Some(bound) => bound.is_generic() || bound.matches(concrete, &mut Bindings::new()),
                None => bindings.insert(name.clone(), concrete.erased()).is_none(),
            },
            (Ty::Projection(..) | Ty::Unknown, _) | (_, Ty::Unknown) => true,
            (Ty::Named(name, arguments), Ty::Named(other, given)) => {
                name == other && all(arguments, given, bindings)
            }
            (Ty::Ref { is_mutable, to, .. }, Ty::Ref { is_mutable: other, to: given, .. }) => {
                is_mutable == other && to.matches(given, bindings)
            }
            (Ty::Slice(item), Ty::Slice(given)) => item.matches(given, bindings),
            (Ty::Array(item, length), Ty::Array(given, count)) => {
                item.matches(given, bindings) && length.matches(count, bindings)
            }
            (Ty::Tuple(parts), Ty::Tuple(given)) => parts.len() == given.len() && all(parts, given, bindings),
            (Ty::Dyn(bounds), Ty::Dyn(given)) => {
                bounds.first().map(|it| &it.name) == given.first().map(|it| &it.name)
            }
            (Ty::Function(..), Ty::Function(..)) => true,
            _ => self == concrete,
        }
    }
}

impl Bound {
    pub fn new(name: &str, arguments: impl Into<Vec<Ty>>) -> Bound {
        Bound { name: name.into(), arguments: arguments.into(), associated: Vec::new() }
    }

    /// Its path after `std::`, if it is of the standard library.
    pub fn as_std(&self) -> Option<&str> {
        self.name.strip_prefix("std::")
    }

    /// Its first argument that isn't a lifetime.
    pub fn argument(&self) -> Option<&Ty> {
        without_lifetimes(&self.arguments).next()
    }

    pub fn associated(&self, wanted: &str) -> Option<&Ty> {
        self.associated.iter().find(|(name, _)| **name == *wanted).map(|(_, ty)| ty)
    }

    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        self.arguments.iter().chain(self.associated.iter().map(|(_, ty)| ty))
    }

    pub fn map(&self, change: &mut impl FnMut(&Ty) -> Ty) -> Bound {
        Bound {
            name: self.name.clone(),
            arguments: self.arguments.iter().map(&mut *change).collect(),
            associated: self.associated.iter().map(|(name, ty)| (name.clone(), change(ty))).collect(),
        }
    }

    pub fn substitute(&self, bindings: &Bindings) -> Bound {
        self.map(&mut |ty| ty.substitute(bindings))
    }
}

pub fn without_lifetimes(arguments: &[Ty]) -> impl Iterator<Item = &Ty> {
    arguments.iter().filter(|argument| !matches!(argument, Ty::Lifetime(_)))
}

pub fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

pub fn crate_of(path: &str) -> &str {
    path.split_once(':').map_or(path, |(first, _)| first)
}
