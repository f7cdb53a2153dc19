//! Types as a harness writes them. `None` means that it can't.

use std::collections::HashMap;

use super::standard::is_helper;
use super::world::World;
use crate::ty::{Bound, ELIDED, PROGRAM, STATIC, Ty, crate_of, last_segment};

#[derive(Clone, Copy, PartialEq)]
pub enum Lifetimes {
    /// For the compiler to infer, as in an expression.
    LeftOut,
    /// Each is the program's, unless it is `'static`.
    Written,
}

impl World<'_> {
    /// A public path to an item, and one that both releases have if there is any.
    pub fn path_to(&self, name: &str) -> Option<String> {
        let Some(api) = self.api_of(name) else {
            return match crate_of(name) {
                own if own == "std" || is_helper(own) => Some(name.to_owned()),
                // Most crates export their types at the top.
                unread => self.linked.contains(unread).then(|| format!("{unread}::{}", last_segment(name))),
            };
        };
        let paths = api.exports.get(name)?;
        paths.iter().find(|path| self.other_exports.contains_key(path.as_str())).or(paths.first()).cloned()
    }

    pub fn write(&self, ty: &Ty, lifetimes: Lifetimes) -> Option<String> {
        Some(match ty {
            Ty::Primitive(name) if &**name == "never" => return None,
            Ty::Primitive(name) | Ty::Constant(name) => name.to_string(),
            Ty::Named(..) if let Some(alias) = self.aliased.get(ty) => alias.clone(),
            Ty::Named(name, arguments) => {
                self.path_to(name)?
                    + &self.write_arguments(self.without_defaults(name, arguments), &[], lifetimes)?
            }
            Ty::Ref { lifetime, is_mutable, to } => {
                let lifetime = match lifetimes {
                    Lifetimes::LeftOut => String::new(),
                    Lifetimes::Written => {
                        format!("{} ", if **lifetime == *STATIC { STATIC } else { PROGRAM })
                    }
                };
                format!("&{lifetime}{}{}", if *is_mutable { "mut " } else { "" }, self.write(to, lifetimes)?)
            }
            Ty::Slice(item) => format!("[{}]", self.write(item, lifetimes)?),
            Ty::Array(item, length) => {
                format!("[{}; {}]", self.write(item, lifetimes)?, self.write(length, lifetimes)?)
            }
            Ty::Tuple(parts) => {
                format!("({}{})", self.write_all(parts, lifetimes)?, if parts.len() == 1 { "," } else { "" })
            }
            Ty::Function(inputs, output) => {
                format!(
                    "fn({}) -> {}",
                    self.write_all(inputs, Lifetimes::LeftOut)?,
                    self.write(output, Lifetimes::LeftOut)?
                )
            }
            Ty::Lifetime(_) => if lifetimes == Lifetimes::Written { PROGRAM } else { ELIDED }.to_owned(),
            Ty::Projection(of, bound, name) => {
                format!("<{} as {}>::{name}", self.write(of, lifetimes)?, self.write_trait(bound, lifetimes)?)
            }
            Ty::Dyn(bounds) if !bounds.is_empty() => {
                let bound = |it: &Bound| {
                    Some(
                        self.path_to(&it.name)?
                            + &self.write_arguments(&it.arguments, &it.associated, lifetimes)?,
                    )
                };
                format!(
                    "(dyn {} + 'static)",
                    bounds.iter().map(bound).collect::<Option<Vec<_>>>()?.join(" + ")
                )
            }
            Ty::Dyn(_) | Ty::Parameter(_) | Ty::Opaque(_) | Ty::OneOf(_) | Ty::Unknown => return None,
        })
    }

    /// As it stands before `::name` in an expression.
    pub fn write_before_name(&self, ty: &Ty) -> Option<String> {
        let (Ty::Named(name, arguments), false) = (ty, self.aliased.contains_key(ty)) else {
            return Some(format!("<{}>", self.write(ty, Lifetimes::LeftOut)?));
        };
        let arguments =
            self.write_arguments(self.without_defaults(name, arguments), &[], Lifetimes::LeftOut)?;
        Some(self.path_to(name)? + if arguments.is_empty() { "" } else { "::" } + &arguments)
    }

    pub fn write_trait(&self, bound: &Bound, lifetimes: Lifetimes) -> Option<String> {
        Some(self.path_to(&bound.name)? + &self.write_arguments(&bound.arguments, &[], lifetimes)?)
    }

    /// For people, and to tell functions apart: generic parameters stay, and only the last segment of a path.
    pub fn describe(&self, ty: &Ty) -> String {
        let all = |types: &[Ty]| {
            crate::ty::without_lifetimes(types).map(|it| self.describe(it)).collect::<Vec<_>>().join(", ")
        };
        match ty {
            Ty::Primitive(name) | Ty::Constant(name) => name.to_string(),
            Ty::Named(name, arguments) => match all(arguments) {
                arguments if arguments.is_empty() => last_segment(name).to_owned(),
                arguments => format!("{}<{arguments}>", last_segment(name)),
            },
            Ty::Ref { is_mutable, to, .. } => {
                format!("&{}{}", if *is_mutable { "mut " } else { "" }, self.describe(to))
            }
            Ty::Slice(item) => format!("[{}]", self.describe(item)),
            Ty::Array(item, length) => format!("[{}; {}]", self.describe(item), self.describe(length)),
            Ty::Tuple(parts) => format!("({})", all(parts)),
            _ => "_".to_owned(),
        }
    }

    /// Types with a private part, or of a crate that wasn't read, whose path would be a guess.
    pub(super) fn types_known_by_alias(&self) -> HashMap<Ty, String> {
        let mut found = HashMap::new();
        for (name, alias) in [self.own].into_iter().chain(self.dependencies).flat_map(|api| &api.aliases) {
            let ty = self.normalise(&alias.ty);
            let is_unread = ty.as_std().is_none() && ty.head().is_some_and(|it| self.api_of(it).is_none());
            if alias.generics.parameters.is_empty()
                && ((is_unread && self.is_own(name)) || self.is_nameless(&ty))
                && !ty.any(|part| *part == Ty::Unknown)
                && let Some(path) = self.path_to(name)
            {
                found.entry(ty).or_insert(path);
            }
        }
        found
    }

    /// Without the last arguments, where they are defaults from other crates. Each release may have another.
    fn without_defaults<'t>(&self, name: &str, mut arguments: &'t [Ty]) -> &'t [Ty] {
        let parameters = self.type_named(name).map_or(&[][..], |declared| &declared.generics.parameters);
        while let [rest @ .., last] = arguments
            && crate::ty::without_lifetimes(rest).next().is_some()
            && last.head().is_some_and(|head| crate_of(head) != crate_of(name))
            && let Some(default) = parameters.get(rest.len()).and_then(|it| it.default.as_ref())
            && self.normalise(default) == *last
        {
            arguments = rest;
        }
        arguments
    }

    fn write_arguments(
        &self,
        arguments: &[Ty],
        associated: &[(crate::ty::Name, Ty)],
        lifetimes: Lifetimes,
    ) -> Option<String> {
        let is_written =
            |argument: &&Ty| lifetimes == Lifetimes::Written || !matches!(argument, Ty::Lifetime(_));
        let mut written: Vec<String> =
            arguments.iter().filter(is_written).map(|it| self.write(it, lifetimes)).collect::<Option<_>>()?;
        for (name, ty) in associated {
            written.push(format!("{name} = {}", self.write(ty, lifetimes)?));
        }
        Some(if written.is_empty() { String::new() } else { format!("<{}>", written.join(", ")) })
    }

    fn write_all(&self, types: &[Ty], lifetimes: Lifetimes) -> Option<String> {
        Some(types.iter().map(|ty| self.write(ty, lifetimes)).collect::<Option<Vec<_>>>()?.join(", "))
    }
}
