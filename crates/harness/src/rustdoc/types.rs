//! From rustdoc's types and generics to ours.

use rustdoc_types::{
    AssocItemConstraintKind, GenericArg, GenericArgs, GenericBound, GenericParamDefKind, Path, Term,
    TraitBoundModifier, Type, WherePredicate,
};

use super::document::Document;
use crate::api::{Generics, Parameter, Predicate, Sort};
use crate::ty::{Bound, ELIDED, Ty};

impl Document {
    pub fn ty(&self, ty: &Type) -> Ty {
        match ty {
            Type::ResolvedPath(path) => {
                self.bound(path).map_or(Ty::Unknown, |it| Ty::Named(it.name, it.arguments))
            }
            Type::Generic(name) => Ty::Parameter(name.as_str().into()),
            Type::Primitive(name) => Ty::primitive(name),
            Type::Tuple(parts) => Ty::Tuple(self.all(parts)),
            Type::Slice(item) => Ty::slice(self.ty(item)),
            Type::Array { type_, len } => Ty::Array(Box::new(self.ty(type_)), Box::new(constant(len))),
            Type::BorrowedRef { lifetime, is_mutable, type_ } => {
                Ty::reference(lifetime.as_deref().unwrap_or(ELIDED), *is_mutable, self.ty(type_))
            }
            Type::FunctionPointer(function) if !function.header.is_unsafe => {
                let inputs = function.sig.inputs.iter().map(|(_, input)| self.ty(input)).collect();
                Ty::Function(inputs, Box::new(self.output(function.sig.output.as_ref())))
            }
            Type::ImplTrait(bounds) => Ty::Opaque(self.bounds(bounds)),
            Type::DynTrait(object) => {
                Ty::Dyn(object.traits.iter().filter_map(|it| self.bound(&it.trait_)).collect())
            }
            Type::QualifiedPath { name, self_type, trait_: Some(path), .. } => match self.bound(path) {
                Some(bound) => {
                    Ty::Projection(Box::new(self.ty(self_type)), Box::new(bound), name.as_str().into())
                }
                None => Ty::Unknown,
            },
            _ => Ty::Unknown,
        }
    }

    pub fn output(&self, output: Option<&Type>) -> Ty {
        output.map_or(Ty::UNIT, |output| self.ty(output))
    }

    /// `None` for a trait or a type that is private.
    pub fn bound(&self, path: &Path) -> Option<Bound> {
        let mut bound = Bound { name: self.path(&path.id)?, arguments: Vec::new(), associated: Vec::new() };
        match path.args.as_deref() {
            Some(GenericArgs::AngleBracketed { args, constraints }) => {
                bound.arguments = args.iter().map(|argument| self.argument(argument)).collect();
                for constraint in constraints {
                    let ty = match &constraint.binding {
                        AssocItemConstraintKind::Equality(Term::Type(ty)) => self.ty(ty),
                        AssocItemConstraintKind::Constraint(bounds) => Ty::Opaque(self.bounds(bounds)),
                        AssocItemConstraintKind::Equality(Term::Constant(_)) => continue,
                    };
                    bound.associated.push((constraint.name.as_str().into(), ty));
                }
            }
            Some(GenericArgs::Parenthesized { inputs, output }) => {
                bound.arguments = vec![Ty::Tuple(self.all(inputs))];
                bound.associated = vec![("Output".into(), self.output(output.as_ref()))];
            }
            Some(GenericArgs::ReturnTypeNotation) | None => {}
        }
        Some(bound)
    }

    /// An `impl Trait` among a function's arguments is left to the argument.
    pub fn generics(&self, declared: &rustdoc_types::Generics) -> Generics {
        let mut generics = Generics::default();
        for parameter in &declared.params {
            let name = parameter.name.as_str().into();
            generics.parameters.push(match &parameter.kind {
                GenericParamDefKind::Type { is_synthetic: true, .. } => continue,
                GenericParamDefKind::Lifetime { .. } => {
                    Parameter { name, sort: Sort::Lifetime, default: None }
                }
                GenericParamDefKind::Type { bounds, default, .. } => {
                    generics
                        .predicates
                        .extend(self.predicates(&Ty::Parameter(parameter.name.as_str().into()), bounds));
                    Parameter { name, sort: Sort::Type, default: default.as_ref().map(|it| self.ty(it)) }
                }
                GenericParamDefKind::Const { type_, default } => Parameter {
                    name,
                    sort: Sort::Constant(self.ty(type_)),
                    // A named constant may be private. The argument is then left out.
                    default: default
                        .as_deref()
                        .map(constant)
                        .map(|it| if it.is_generic() { Ty::Unknown } else { it }),
                },
            });
        }
        for predicate in &declared.where_predicates {
            if let WherePredicate::BoundPredicate { type_, bounds, .. } = predicate {
                generics.predicates.extend(self.predicates(&self.ty(type_), bounds));
            }
        }
        generics
    }

    fn predicates(&self, subject: &Ty, bounds: &[GenericBound]) -> Vec<Predicate> {
        self.bounds(bounds).into_iter().map(|bound| Predicate { subject: subject.clone(), bound }).collect()
    }

    fn bounds(&self, bounds: &[GenericBound]) -> Vec<Bound> {
        let bound = |bound: &GenericBound| match bound {
            GenericBound::TraitBound { trait_, modifier, .. } if *modifier != TraitBoundModifier::Maybe => {
                self.bound(trait_)
            }
            _ => None,
        };
        bounds.iter().filter_map(bound).collect()
    }

    fn argument(&self, argument: &GenericArg) -> Ty {
        match argument {
            GenericArg::Lifetime(name) => Ty::Lifetime(name.as_str().into()),
            GenericArg::Type(ty) => self.ty(ty),
            GenericArg::Const(given) => constant(given.value.as_deref().unwrap_or(&given.expr)),
            GenericArg::Infer => Ty::Unknown,
        }
    }

    fn all(&self, types: &[Type]) -> Vec<Ty> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }
}

/// rustdoc gives a constant as text: a literal, a generic parameter, or an expression that it didn't work out.
fn constant(text: &str) -> Ty {
    let text = text.trim_matches(['{', '}', ' ']);
    match syn::parse_str::<syn::Lit>(text) {
        Ok(syn::Lit::Int(number)) => Ty::Constant(number.base10_digits().into()),
        Ok(_) => Ty::Constant(text.into()),
        Err(_) if syn::parse_str::<syn::Ident>(text).is_ok() => Ty::Parameter(text.into()),
        Err(_) => Ty::Unknown,
    }
}
