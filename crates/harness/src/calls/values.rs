//! What is no function, and is called as one: constants, variants, structs and their fields.

use std::collections::{BTreeMap, BTreeSet};

use super::signature::{Callee, Signature, binding_of_self, names_no_behaviour};
use crate::api::{Field, Style, Type, Variant};
use crate::ty::{ELIDED, Name, STATIC, Ty};
use crate::types::World;

/// Constants of one type share a function, so that thousands of them cost little to compile.
const MOST_IN_ONE: usize = 128;

/// `foreign` are the types of other crates that are of use.
pub fn all(world: &World, foreign: &BTreeSet<Name>) -> Vec<Signature> {
    let mut signatures = constants(world);
    for name in world.own.types.keys().chain(foreign) {
        if let (Some(declared), Some(path)) = (world.type_named(name), world.path_to(name)) {
            let on = Ty::Named(name.clone(), declared.generics.identity());
            for mut signature in of_type(world, name, declared, &path, &on) {
                signature.generics = declared.generics.clone();
                signature
                    .inputs
                    .iter_mut()
                    .for_each(|input| input.ty = input.ty.substitute(&binding_of_self(&on)));
                signature.output = signature.output.substitute(&binding_of_self(&on));
                signature.forget_unknown_constants();
                signatures.push(signature);
            }
        }
    }
    signatures
}

fn constants(world: &World) -> Vec<Signature> {
    let mut by_type: BTreeMap<Ty, Vec<String>> = BTreeMap::new();
    for (name, constant) in &world.own.constants {
        let successor = world.successor(name).and_then(|name| world.other.constants.get(name));
        // One whose type has changed would keep the others from compiling.
        let is_shared =
            successor.is_some_and(|other| world.describe(&other.ty) == world.describe(&constant.ty));
        let Some(path) = world.path_to(name).filter(|_| is_shared && !names_no_behaviour(name, false)) else {
            continue;
        };
        let ty = match &constant.ty {
            Ty::Ref { to, .. } => Ty::reference(STATIC, false, (**to).clone()),
            ty if constant.is_static => Ty::reference(STATIC, false, ty.clone()),
            ty => ty.clone(),
        };
        let needs_reference = constant.is_static && !matches!(constant.ty, Ty::Ref { .. });
        by_type.entry(ty).or_default().push(if needs_reference { format!("&{path}") } else { path });
    }
    let mut signatures = Vec::new();
    for (ty, paths) in by_type {
        // Types that we can't tell apart may differ.
        let most =
            if ty.any(|part| matches!(part, Ty::Unknown | Ty::Parameter(_))) { 1 } else { MOST_IN_ONE };
        signatures.extend(paths.chunks(most).map(|paths| one_of(paths.to_vec(), None, ty.clone())));
    }
    signatures.iter_mut().for_each(Signature::forget_unknown_constants);
    signatures
}

fn of_type(world: &World, name: &str, declared: &Type, path: &str, on: &Ty) -> Vec<Signature> {
    let (mut signatures, mut units) = (Vec::new(), Vec::new());
    for variant in declared.variants.iter().filter(|it| it.is_open && world.both_have(name, &it.name, None)) {
        let suffix = if declared.is_enum { format!("::{}", variant.name) } else { String::new() };
        match variant.style {
            Style::Unit => units.push(format!("{path}{suffix}")),
            _ => signatures.push(constructor(format!("{path}{suffix}"), &suffix, variant, on)),
        }
    }
    signatures.extend((!units.is_empty()).then(|| one_of(units, Some(on.clone()), on.clone())));
    let fields = declared.variants.iter().filter(|_| !declared.is_enum).flat_map(|variant| &variant.fields);
    for field in fields.filter(|field| world.both_have(name, "", Some(&field.name))) {
        let access = |text: String, inputs: Vec<Field>, output: Ty| {
            Signature::support(
                format!("{path}::{}", field.name),
                Callee::Template { on: Some(on.clone()), text },
                inputs,
                output,
            )
        };
        let whole =
            |is_mutable| Field { name: "self".to_owned(), ty: Ty::reference(ELIDED, is_mutable, on.clone()) };
        // Any field is compared with its struct. It is read only to get at a value that has functions of its own.
        if field.ty.any(|part| part.head().is_some() && part.as_std().is_none()) {
            let part = Ty::reference(ELIDED, false, field.ty.clone());
            signatures.push(access(format!("&({{0}}).{}", field.name), vec![whole(false)], part));
        }
        signatures.push(access(
            format!("({{0}}).{} = {{1}}", field.name),
            vec![whole(true), field.clone()],
            Ty::UNIT,
        ));
    }
    signatures
}

fn constructor(name: String, suffix: &str, variant: &Variant, on: &Ty) -> Signature {
    let hole = |(at, field): (usize, &Field)| match variant.style {
        Style::Braces => format!("{}: {{{at}}}", field.name),
        _ => format!("{{{at}}}"),
    };
    let holes = variant.fields.iter().enumerate().map(hole).collect::<Vec<_>>().join(", ");
    let text = if variant.style == Style::Braces {
        format!("{{Self}}{suffix} {{ {holes} }}")
    } else {
        format!("{{Self}}{suffix}({holes})")
    };
    Signature::support(
        name,
        Callee::Template { on: Some(on.clone()), text },
        variant.fields.clone(),
        on.clone(),
    )
}

fn one_of(paths: Vec<String>, on: Option<Ty>, ty: Ty) -> Signature {
    let name = paths[0].trim_start_matches('&').to_owned();
    let choice = Field { name: String::new(), ty: Ty::OneOf(paths) };
    Signature::support(name, Callee::Template { on, text: "{0}".to_owned() }, vec![choice], ty)
}
