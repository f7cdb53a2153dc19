//! The statements that take a call's result apart, write it to the transcript, and keep its values for later steps.

use dissent_oracles::calls::{Access, Function, Output};

use super::kinds::Kinds;
use super::seeing::enclosed;
use crate::ty::{STATIC, Ty};
use crate::types::item_of;

/// Of an iterator, which may be endless.
const MOST_ITEMS: usize = 64;

pub struct Taker<'a> {
    kinds: &'a Kinds<'a>,
    pub outputs: Vec<Output>,
    /// Whether any of those may borrow from the arguments.
    pub borrows: bool,
    /// A reference to this type isn't kept: a builder's methods return the builder.
    pub passed_through: Option<&'a Ty>,
    pub keeps_borrowed: bool,
    /// What isn't compared isn't kept either, as a later step would show it.
    pub is_muted: bool,
}

/// A part of the result.
#[derive(Clone)]
struct Part {
    /// What leads to it in a finding.
    path: String,
    is_error: bool,
    /// It is an item of a loop, of which only the first is kept.
    is_item: bool,
}

impl<'a> Taker<'a> {
    pub fn new(kinds: &'a Kinds<'a>) -> Self {
        Taker {
            kinds,
            outputs: Vec::new(),
            borrows: false,
            passed_through: None,
            keeps_borrowed: true,
            is_muted: false,
        }
    }

    /// The result is in the variable `v`.
    pub fn take_all(&mut self, ty: &Ty) -> String {
        self.take(ty, &Part { path: String::new(), is_error: false, is_item: false })
    }

    fn take(&mut self, ty: &Ty, part: &Part) -> String {
        let kinds = self.kinds;
        if let Some(kind) = kinds.number(ty) {
            return format!("see{kind}(&v, o); {}", self.keep(ty, kind, Access::Move, part));
        }
        match (ty, ty.as_std()) {
            (Ty::Ref { lifetime, is_mutable, to }, _) if let Some(kind) = kinds.number(to) => {
                let mut code = format!("see{kind}(&*v, o); ");
                if let Some(kind) =
                    (**lifetime == *STATIC && !is_mutable).then(|| kinds.number_of_static(to)).flatten()
                {
                    code += &self.keep(&Ty::UNIT, kind, Access::Move, part);
                }
                if !(*is_mutable && self.passed_through.is_some_and(|it| it.erased() == to.erased())) {
                    code += &self.keep(
                        ty,
                        kind,
                        if *is_mutable { Access::Exclusive } else { Access::Shared },
                        part,
                    );
                }
                code
            }
            (Ty::Ref { lifetime, is_mutable: false, to }, _)
                if let Some(("option::Option", inner)) = to.as_std() =>
            {
                let option =
                    Ty::named("std::option::Option", [Ty::reference(lifetime, false, inner[0].clone())]);
                format!("{{ let v = v.as_ref(); {} }}", self.take(&option, &part.then(".as_ref()")))
            }
            (Ty::Tuple(parts), _) if !parts.is_empty() => {
                let names: String = (0..parts.len()).map(|at| format!("t{at}, ")).collect();
                let each = |(at, ty)| {
                    format!("{{ let v = t{at}; {} }}", self.take(ty, &part.then(&format!(".{at}"))))
                };
                format!(
                    "{{ let ({names}) = v; {} }}",
                    enclosed("(", &parts.iter().enumerate().map(each).collect::<String>())
                )
            }
            (_, Some(("option::Option", inner))) => {
                let some = enclosed("Some(", &self.take(inner[0], &part.then(".unwrap()")));
                format!("match v {{ Some(v) => {{ {some} }} None => o.word(\"None\") }}")
            }
            (_, Some(("result::Result", inner))) if inner.len() == 2 => {
                let ok = enclosed("Ok(", &self.take(inner[0], &part.then(".unwrap()")));
                let failed = Part { is_error: true, ..part.then(".err().unwrap()") };
                // An error that borrows would tie up the arguments of every call that can fail.
                let kind = kinds.number(inner[1]).filter(|_| !inner[1].has_lifetime(|_| true));
                let error =
                    kind.map(|kind| self.keep(inner[1], kind, Access::Move, &failed)).unwrap_or_default();
                format!("match v {{ Ok(v) => {{ {ok} }} Err(v) => {{ o.error(); {error} }} }}")
            }
            (_, Some(("boxed::Box", inner)))
                if matches!(inner[0], Ty::Named(..)) && kinds.number(inner[0]).is_some() =>
            {
                format!("{{ let v = *v; {} }}", self.take(inner[0], part))
            }
            _ => match self.item_to_take(ty).filter(|_| !part.is_item) {
                Some(item) => {
                    let body = self
                        .take(&item, &Part { is_item: true, ..part.then(".into_iter().next().unwrap()") });
                    let items = format!("IntoIterator::into_iter(v).take({MOST_ITEMS})");
                    format!(
                        "{{ let mut is_first = true; {} }}",
                        kinds.see_each(&items, &format!("{body} is_first = false;"))
                    )
                }
                None => kinds.see(ty, "v"),
            },
        }
    }

    /// For an iterator that can't be kept, or a collection of values that can.
    fn item_to_take(&self, ty: &Ty) -> Option<Ty> {
        let inner = match ty.as_std() {
            Some(("boxed::Box", inner)) => inner[0],
            _ => ty,
        };
        if let Ty::Opaque(bounds) | Ty::Dyn(bounds) = inner {
            let item = bounds
                .iter()
                .filter(|it| it.name.starts_with("std::iter::"))
                .find_map(|it| it.associated("Item"));
            return item.map(|item| self.kinds.world.normalise(item));
        }
        // As a field that is a slice gives. A reference to a reference is no iterator.
        if matches!(ty, Ty::Ref { to, .. } if matches!(**to, Ty::Ref { .. })) {
            return None;
        }
        let item = item_of(ty)?;
        let is_collection = !matches!(ty, Ty::Named(..)) || ty.is("std::vec::Vec");
        (!is_collection || self.kinds.number(item.referent()).is_some()).then_some(item)
    }

    fn keep(&mut self, ty: &Ty, kind: usize, access: Access, part: &Part) -> String {
        let borrows = ty.has_lifetime(|lifetime| lifetime != STATIC);
        if self.is_muted || self.outputs.len() == Function::MOST_OUTPUTS || (borrows && !self.keeps_borrowed)
        {
            return String::new();
        }
        self.borrows |= borrows;
        self.outputs.push(Output { kind, access, path: part.path.clone(), is_error: part.is_error });
        let suffix = match access {
            Access::Move => "",
            Access::Shared => "_ref",
            Access::Exclusive => "_mut",
        };
        let code = format!("m.keep{suffix}::<K{kind}>({}, v, o);", self.outputs.len() - 1);
        if part.is_item { format!("if is_first {{ {code} }}") } else { code }
    }
}

impl Part {
    fn then(&self, step: &str) -> Part {
        Part { path: format!("{}{step}", self.path), ..self.clone() }
    }
}
