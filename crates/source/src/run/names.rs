//! Works out which declarations a name may mean. There is no type checker here, so it goes by the
//! word before `::`, then by the module, and then takes every declaration of that name.

use std::collections::HashMap;

use crate::package::Package;
use crate::source::{Declaration, Declared, is_primitive};

/// A declaration of a package.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id {
    pub file: usize,
    pub index: usize,
}

impl Id {
    /// The file or inline module that it is, or lies in.
    pub fn module(mut self, package: &Package) -> Id {
        while !matches!(self.get(package).what, Declared::File | Declared::Module) {
            self.index = self.get(package).parent;
        }
        self
    }

    pub fn get(self, package: &Package) -> &Declaration {
        &package.files[self.file].source.outline.declarations[self.index]
    }
}

/// A name, as one module writes it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mention<'a> {
    pub module: Id,
    /// The word before `::`.
    pub qualifier: Option<&'a str>,
    pub name: &'a str,
}

pub struct Names<'a> {
    package: &'a Package,
    declared: HashMap<&'a str, Vec<Id>>,
    resolved: HashMap<Mention<'a>, usize>,
    /// What each distinct mention may mean.
    pub meanings: Vec<Vec<Id>>,
}

impl<'a> Names<'a> {
    pub fn of(package: &'a Package) -> Self {
        let mut declared: HashMap<&str, Vec<Id>> = HashMap::new();
        for (file, source) in package.files.iter().map(|file| &file.source).enumerate() {
            for (index, declaration) in source.outline.declarations.iter().enumerate() {
                let is_wanted = match declaration.what {
                    Declared::Import(_) => true,
                    // Its own counts say whether it ran.
                    Declared::Function { is_const: false } => false,
                    // A test has no tokens.
                    _ => !source.within(&declaration.bytes).is_empty(),
                };
                for name in declaration.names.iter().filter(|_| is_wanted) {
                    declared.entry(name).or_default().push(Id { file, index });
                }
            }
        }
        Names { package, declared, resolved: HashMap::new(), meanings: Vec::new() }
    }

    /// An index into `meanings`, unless the package declares no such name.
    pub fn resolve(&mut self, mention: Mention<'a>) -> Option<usize> {
        let all = self.declared.get(mention.name)?;
        if mention.qualifier.is_some_and(is_primitive) {
            return None;
        }
        if let Some(&known) = self.resolved.get(&mention) {
            return Some(known);
        }
        let (vague, exact): (Vec<Id>, Vec<Id>) = all.iter().partition(|&&id| self.is_vague(id));
        let mut meaning: Vec<Id> = exact.iter().copied().filter(|&id| self.is_nearest(id, mention)).collect();
        if meaning.is_empty() {
            meaning = exact.into_iter().filter(|&id| !self.is_private_import(id)).collect();
        }
        meaning.extend(vague);
        self.resolved.insert(mention, self.meanings.len());
        self.meanings.push(meaning);
        Some(self.meanings.len() - 1)
    }

    /// The macros of this name.
    pub fn macros(&self, name: &str) -> impl Iterator<Item = Id> {
        let all = self.declared.get(name).into_iter().flatten().copied();
        all.filter(|id| id.get(self.package).what == Declared::MacroDefinition)
    }

    /// Whether it goes with a name without being what the name means, and so hides nothing.
    fn is_vague(&self, id: Id) -> bool {
        matches!(id.get(self.package).what, Declared::Impl { .. } | Declared::MacroCall { .. })
    }

    fn is_private_import(&self, id: Id) -> bool {
        matches!(&id.get(self.package).what, Declared::Import(import) if !import.prefix.contains("pub"))
    }

    fn is_nearest(&self, id: Id, mention: Mention) -> bool {
        let declaration = id.get(self.package);
        let file = &self.package.files[id.file];
        match mention.qualifier {
            None | Some("Self" | "self") => {
                let is_variant = !declaration.path.ends_with(mention.name) && declaration.names.len() > 1;
                id.module(self.package) == mention.module && !is_variant
            }
            Some("crate") => file.module.is_empty(),
            Some(qualifier) => {
                let around = file.path_of(declaration.parent);
                around.rsplit("::").next() == Some(qualifier)
                    || around.contains(&format!("<{qualifier} as "))
                    || declaration.names.len() > 1 && declaration.path.ends_with(qualifier)
            }
        }
    }
}
