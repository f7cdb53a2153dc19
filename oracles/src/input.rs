//! A case as people and files see it: fields by name.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::case::{self, Case};
use crate::spec::{Field, FieldKind, Spec};

/// Choices at their default, and fields that the route doesn't read, are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input(pub BTreeMap<String, Value>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// Bytes in hex, or a choice.
    Word(String),
    Number(usize),
    /// Byte strings in hex.
    List(Vec<String>),
    Numbers(Vec<usize>),
}

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("unknown {what} `{name}`; choose from: {}", known.join(", "))]
    Unknown { what: String, name: String, known: Vec<String> },
    #[error("the field `{0}` is missing; add it as {0}=VALUE")]
    Missing(String),
    #[error("the field `{field}` is not valid hex ({cause}); write two digits 0-9 or a-f for each byte")]
    Hex { field: String, cause: hex::FromHexError },
    #[error("the field `{field}` must be {wanted}")]
    Shape { field: String, wanted: &'static str },
    #[error("the field `{field}` is read only on a route; add --route with one of: {}", routes.join(", "))]
    Unread { field: String, routes: Vec<String> },
    #[error("the lists differ in length; give each the same number of items")]
    Uneven,
    #[error("the input, or a size in it, is over the limit of {} MiB; use a smaller one", Case::LIMIT >> 20)]
    TooLarge,
}

impl Input {
    pub fn of(spec: &Spec, case: &Case) -> Self {
        let operation = spec.operation_of(case);
        let route = operation.route_name(case.route());
        let named = operation.fields.iter().zip(case.fields()).filter_map(|(field, wire)| {
            let number = case::numbers(wire).next().unwrap_or(0);
            let value = match &field.kind {
                _ if !field.is_read_by(route) => return None,
                FieldKind::Choice(_) if number == 0 => return None,
                FieldKind::Choice(options) => Value::Word(options[number].clone()),
                FieldKind::Bytes | FieldKind::Text => Value::Word(hex::encode(wire)),
                FieldKind::List => Value::List(case::items(wire).map(hex::encode).collect()),
                FieldKind::Number => Value::Number(number),
                FieldKind::Numbers => Value::Numbers(case::numbers(wire).collect()),
            };
            Some((field.name.clone(), value))
        });
        Input(named.collect())
    }

    pub fn to_case(&self, spec: &Spec, operation: &str, route: &str) -> Result<Case, InputError> {
        let at = Self::operation(spec, operation)?;
        let operation = &spec.operations[usize::from(at)];
        let via = Self::route(spec, at, route)?;
        for name in self.0.keys() {
            let field = Self::field(spec, at, name)?;
            if !field.is_read_by(route) {
                return Err(InputError::Unread { field: field.name.clone(), routes: field.routes.clone() });
            }
        }
        let mut case = Case::new(at).via(via);
        for field in &operation.fields {
            case = case.bytes(&wire_form(field, self.0.get(&field.name), route)?);
        }
        if !case.lists_are_level(spec) {
            return Err(InputError::Uneven);
        }
        Case::from_wire(spec, case.wire()).ok_or(InputError::TooLarge)
    }

    /// Looks up an operation that a user named.
    pub fn operation(spec: &Spec, name: &str) -> Result<u16, InputError> {
        let known = spec.operations.iter().map(|operation| &operation.name);
        spec.operation(name).ok_or_else(|| unknown(format!("operation of {}", spec.name), name, known))
    }

    /// Looks up a route that a user named.
    pub fn route(spec: &Spec, operation: u16, name: &str) -> Result<u16, InputError> {
        let operation = &spec.operations[usize::from(operation)];
        let known = operation.routes.iter();
        operation.route(name).ok_or_else(|| unknown(format!("route of {}", operation.name), name, known))
    }

    /// Looks up a field that a user named.
    pub fn field<'a>(spec: &'a Spec, operation: u16, name: &str) -> Result<&'a Field, InputError> {
        let at = Self::field_position(spec, operation, name)?;
        Ok(&spec.operations[usize::from(operation)].fields[at])
    }

    pub(crate) fn field_position(spec: &Spec, operation: u16, name: &str) -> Result<usize, InputError> {
        let operation = &spec.operations[usize::from(operation)];
        let known = operation.fields.iter().map(|field| &field.name);
        let found = operation.fields.iter().position(|field| field.name == name);
        found.ok_or_else(|| unknown(format!("field of {}", operation.name), name, known))
    }
}

fn wire_form(field: &Field, value: Option<&Value>, route: &str) -> Result<Vec<u8>, InputError> {
    let unhex = |text: &String| {
        hex::decode(text).map_err(|cause| InputError::Hex { field: field.name.clone(), cause })
    };
    let sizes = |numbers: &[usize]| match numbers.iter().all(|&number| number <= Case::LIMIT) {
        true => Ok(case::encode_numbers(numbers)),
        false => Err(InputError::TooLarge),
    };
    let wrong = |wanted| Err(InputError::Shape { field: field.name.clone(), wanted });
    match (&field.kind, value) {
        (FieldKind::Choice(_), None) => sizes(&[0]),
        (_, None) if field.is_read_by(route) => Err(InputError::Missing(field.name.clone())),
        (FieldKind::Number, None) => sizes(&[0]),
        (_, None) => Ok(Vec::new()),
        (FieldKind::Bytes | FieldKind::Text, Some(Value::Word(text))) => unhex(text),
        (FieldKind::Bytes | FieldKind::Text, _) => wrong("bytes in hex"),
        (FieldKind::Choice(options), Some(Value::Word(word))) => {
            match options.iter().position(|option| option == word) {
                Some(at) => sizes(&[at]),
                None => Err(unknown(field.name.clone(), word, options.iter())),
            }
        }
        (FieldKind::Choice(_), _) => wrong("a word"),
        (FieldKind::List, Some(Value::List(items))) => {
            Ok(case::encode_list(items.iter().map(unhex).collect::<Result<Vec<_>, _>>()?))
        }
        (FieldKind::List, _) => wrong("a list of byte strings in hex"),
        (FieldKind::Number, Some(Value::Number(number))) => sizes(&[*number]),
        (FieldKind::Number, _) => wrong("a whole number"),
        (FieldKind::Numbers, Some(Value::Numbers(numbers))) => sizes(numbers),
        (FieldKind::Numbers, Some(Value::List(items))) if items.is_empty() => Ok(Vec::new()),
        (FieldKind::Numbers, _) => wrong("a list of whole numbers"),
    }
}

fn unknown<'a>(what: String, name: &str, known: impl Iterator<Item = &'a String>) -> InputError {
    InputError::Unknown { what, name: name.to_owned(), known: known.cloned().collect() }
}
