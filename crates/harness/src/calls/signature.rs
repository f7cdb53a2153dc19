//! Something that can be called, before its generic parameters are chosen.

use dissent_oracles::calls::Purpose;

use crate::api::{Field, Function, Generics, Parameter, Predicate, Sort};
use crate::ty::{Bindings, Bound, Name, SELF, Ty};

#[derive(Clone)]
pub struct Signature {
    /// As reports list it.
    pub name: String,
    pub callee: Callee,
    /// Those of its impl too.
    pub generics: Generics,
    /// Those that are settled already.
    pub given: Bindings,
    /// The parameters that are written after its name.
    pub turbofish: Vec<Name>,
    pub inputs: Vec<Field>,
    pub output: Ty,
    pub has_receiver: bool,
    pub is_async: bool,
    pub purpose: Purpose,
    /// What it returns is no behaviour, so only a panic, a hang or a side effect counts.
    pub is_muted: bool,
    /// Above zero, another signature runs the same code.
    pub rank: usize,
    pub file: String,
    pub docs: String,
}

#[derive(Clone)]
pub enum Callee {
    Function(Name),
    Member {
        on: Ty,
        bound: Option<Bound>,
        name: String,
        is_constant: bool,
    },
    /// Rust with `{0}` for the first argument, and `{Self}` for the type.
    Template {
        on: Option<Ty>,
        text: String,
    },
}

impl Signature {
    /// `outer` are the generics of its impl. `known` binds `Self`, and for an inherited method the parameters
    /// of its trait.
    pub fn of(
        name: String,
        callee: Callee,
        outer: &Generics,
        function: &Function,
        known: &Bindings,
    ) -> Signature {
        // A method's parameters may have the names of those of the impl that it is inherited by.
        let mut bindings = known.clone();
        let mut own = function.generics.clone();
        for parameter in own.parameters.iter_mut().filter(|it| it.sort != Sort::Lifetime) {
            let renamed: Name = format!("{}'", parameter.name).into();
            bindings.insert(std::mem::replace(&mut parameter.name, renamed.clone()), Ty::Parameter(renamed));
        }
        let turbofish =
            own.parameters.iter().filter(|it| it.sort != Sort::Lifetime).map(|it| it.name.clone()).collect();
        let mut generics = outer.substitute(&only_self(known)).joined(&own.substitute(&bindings));
        let mut predicates = generics.predicates.clone();
        if let Callee::Member { on, bound: Some(bound), .. } = &callee {
            predicates
                .insert(0, Predicate { subject: on.clone(), bound: bound.substitute(&binding_of_self(on)) });
        }
        let concrete = |ty: &Ty| with_trait_arguments(&ty.substitute(&bindings), &predicates);
        let mut inputs = Vec::new();
        for Field { name, ty } in &function.inputs {
            let ty = concrete(ty);
            inputs.push(Field {
                name: name.clone(),
                ty: if name == "self" { ty } else { name_anonymous(&ty, &mut generics) },
            });
        }
        let output = concrete(&function.output);
        let mut signature = Signature {
            is_muted: is_no_behaviour(function),
            has_receiver: function.has_receiver(),
            is_async: function.is_async,
            purpose: Purpose::Tested,
            file: function.file.clone(),
            docs: function.docs.clone(),
            turbofish,
            generics,
            ..Signature::support(name, callee, inputs, output)
        };
        signature.forget_unknown_constants();
        signature
    }

    /// One that isn't counted, and isn't generic.
    pub fn support(name: String, callee: Callee, inputs: Vec<Field>, output: Ty) -> Signature {
        Signature {
            name,
            callee,
            generics: Generics::default(),
            given: Bindings::new(),
            turbofish: Vec::new(),
            inputs,
            output,
            has_receiver: false,
            is_async: false,
            purpose: Purpose::Support,
            is_muted: false,
            rank: 0,
            file: String::new(),
            docs: String::new(),
        }
    }

    /// The type that it is a member of.
    pub fn on(&self) -> Option<&Ty> {
        match &self.callee {
            Callee::Function(_) => None,
            Callee::Member { on, .. } => Some(on),
            Callee::Template { on, .. } => on.as_ref(),
        }
    }

    /// rustdoc writes a named constant as it does a generic one.
    pub fn forget_unknown_constants(&mut self) {
        let mut unknown = Bindings::new();
        for ty in self.inputs.iter().map(|input| &input.ty).chain([&self.output]) {
            ty.walk(&mut |part| {
                if let Ty::Parameter(name) = part
                    && self.generics.parameters.iter().all(|parameter| parameter.name != *name)
                {
                    unknown.insert(name.clone(), Ty::Unknown);
                }
            });
        }
        self.inputs.iter_mut().for_each(|input| input.ty = input.ty.substitute(&unknown));
        self.output = self.output.substitute(&unknown);
    }
}

pub fn binding_of_self(on: &Ty) -> Bindings {
    Bindings::from([(SELF.into(), on.clone())])
}

/// An impl's parameters are not its trait's, though they may have their names.
fn only_self(known: &Bindings) -> Bindings {
    known.get(SELF).map(binding_of_self).unwrap_or_default()
}

/// rustdoc leaves the trait's arguments out of `T::Output`, though a type may have the trait with several.
fn with_trait_arguments(ty: &Ty, predicates: &[Predicate]) -> Ty {
    if let Ty::Projection(of, bound, name) = ty
        && bound.arguments.is_empty()
        && let Some(known) = predicates.iter().find(|it| it.subject == **of && it.bound.name == bound.name)
    {
        let bound = Bound::new(&bound.name, known.bound.arguments.clone());
        return Ty::Projection(of.clone(), Box::new(bound), name.clone());
    }
    ty.map(&mut |part| with_trait_arguments(part, predicates))
}

/// Makes a generic parameter of each `impl Trait`, and of each `dyn Trait` that an argument can be coerced to.
fn name_anonymous(ty: &Ty, generics: &mut Generics) -> Ty {
    let (Ty::Opaque(bounds) | Ty::Dyn(bounds)) = ty else {
        return ty.map(&mut |part| name_anonymous(part, generics));
    };
    let name: Name = format!("{}'", generics.parameters.len()).into();
    // The crate may hand out values of the object type, and of no other.
    let default =
        matches!(ty, Ty::Dyn(bounds) if bounds.iter().any(|it| it.as_std().is_none())).then(|| ty.clone());
    generics.parameters.push(Parameter { name: name.clone(), sort: Sort::Anonymous, default });
    for bound in bounds {
        let bound = bound.map(&mut |part| name_anonymous(part, generics));
        generics.predicates.push(Predicate { subject: Ty::Parameter(name.clone()), bound });
    }
    Ty::Parameter(name)
}

/// Capacities, sizes in memory, addresses and the crate's own version may change in any release.
pub fn names_no_behaviour(name: &str, takes_input: bool) -> bool {
    const WORDS: [&str; 9] = [
        "capacity",
        "size_hint",
        "_ptr",
        "allocation",
        "allocated",
        "memory_usage",
        "heap_size",
        "heap_bytes",
        "type_name",
    ];
    let name = name.to_lowercase();
    WORDS.iter().any(|word| name.contains(word)) || (!takes_input && name.contains("version"))
}

fn is_no_behaviour(function: &Function) -> bool {
    names_no_behaviour(&function.name, !function.inputs.is_empty())
}
