//! Matches a function of an adapter or a peer to a primitive's operation, route and fields, by name.

use crate::case::Case;
use crate::input::{Input, InputError};
use crate::spec::{FieldKind, PLAIN, Spec};

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub operation: u16,
    pub route: u16,
    /// For each of the function's arguments, its field's position in the case.
    pub fields: Vec<usize>,
    /// The choices that the function doesn't take. It is given only cases with their first option.
    pub unread_choices: Vec<usize>,
}

impl Binding {
    /// An empty `route` is the plain one.
    pub fn new<'a>(
        spec: &Spec,
        operation: &str,
        route: &str,
        arguments: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, InputError> {
        let at = Input::operation(spec, operation)?;
        let route = if route.is_empty() { PLAIN } else { Input::route(spec, at, route)? };
        let positions = arguments.into_iter().map(|name| Input::field_position(spec, at, name));
        let fields = positions.collect::<Result<Vec<usize>, _>>()?;
        let all = &spec.operations[usize::from(at)].fields;
        let unread_choices = (0..all.len())
            .filter(|index| matches!(all[*index].kind, FieldKind::Choice(_)) && !fields.contains(index))
            .collect();
        Ok(Binding { operation: at, route, fields, unread_choices })
    }

    /// Whether the function can be given this case of its operation.
    pub fn takes(&self, case: &Case) -> bool {
        self.unread_choices.iter().all(|&index| case.number_at(index) == 0)
    }
}
