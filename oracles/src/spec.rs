//! The vocabulary of a primitive. Every name here reaches users' files, and is frozen once released.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

/// The position of the plain route in every operation.
pub const PLAIN: u16 = 0;
pub(crate) const PLAIN_NAME: &str = "plain";

/// Plain data, which may be made at run time, sent to a worker and stored in a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spec {
    pub name: String,
    pub about: String,
    pub operations: Vec<Operation>,
    /// The first rule is the specification, and the default profile. With no rules there is no model.
    pub rules: Vec<Rule>,
    /// In the order in which reports show them.
    pub classes: Vec<Class>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operation {
    pub name: String,
    pub fields: Vec<Field>,
    /// The first is `plain`.
    pub routes: Vec<String>,
    /// Its share of the generated cases, against the other operations' weights. At least 1.
    pub weight: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub kind: FieldKind,
    /// The routes that read this field, if only some do.
    pub routes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FieldKind {
    Bytes,
    /// Bytes that are usually printable.
    Text,
    /// Byte strings. All the lists of a case have the same length.
    List,
    /// One of a few words, the first by default.
    Choice(Vec<String>),
    Number,
    Numbers,
}

/// A way to read the specification, under which the model gives the right answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub name: String,
    pub about: String,
    /// Users can ask for it with `--profile`. The other rules only describe libraries in the catalogue.
    pub is_profile: bool,
}

/// A kind of input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    /// One sentence on what the input is, and why a difference on it matters.
    pub why: String,
    /// Nothing is odd about such an input, so a fault that shows on it has no narrower cause.
    pub is_ordinary: bool,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SpecError {
    #[error("there is no {0}")]
    Empty(String),
    #[error("{count} names are given for the {what}, and the limit is {}", Spec::LIMIT)]
    TooMany { what: String, count: usize },
    #[error("the {what} {name:?} is listed twice")]
    Repeated { what: String, name: String },
    #[error("the name of the {what} {name:?} is empty or holds a control character")]
    BadName { what: String, name: String },
    #[error("the first route of `{0}` is not `plain`")]
    NoPlainRoute(String),
    #[error("the operation `{0}` has a weight of 0, so it would never be tried")]
    Weightless(String),
    #[error("the field `{field}` of `{operation}` is for the route {route:?}, which doesn't exist")]
    UnknownRoute { operation: String, field: String, route: String },
    #[error("`{0}` has rules or classes of its own, which only a built-in model can follow")]
    NeedsModel(String),
}

impl Spec {
    /// The most operations of a spec, routes or fields of an operation, and options of a choice.
    pub const LIMIT: usize = u16::MAX as usize;

    pub fn has_model(&self) -> bool {
        !self.rules.is_empty()
    }

    pub fn operation(&self, name: &str) -> Option<u16> {
        self.operations.iter().position(|operation| operation.name == name).map(|at| at as u16)
    }

    pub fn rule(&self, name: &str) -> Option<usize> {
        self.rules.iter().position(|rule| rule.name == name)
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
    }

    /// Checks what the rest of this crate assumes of a spec, as one that was read from a file may not hold to it.
    pub fn check(&self) -> Result<(), SpecError> {
        check_names("primitive", [&self.name])?;
        if self.operations.is_empty() {
            return Err(SpecError::Empty(format!("operation of `{}`", self.name)));
        }
        check_names("operation", self.operations.iter().map(|operation| &operation.name))?;
        check_names("rule", self.rules.iter().map(|rule| &rule.name))?;
        check_names("class", self.classes.iter().map(|class| &class.name))?;
        self.operations.iter().try_for_each(Operation::check)
    }
}

impl Operation {
    /// An operation with no route but the plain one.
    pub fn new(name: &str, weight: u8, fields: impl Into<Vec<Field>>) -> Self {
        Operation { name: name.to_owned(), fields: fields.into(), routes: owned(&[PLAIN_NAME]), weight }
    }

    /// With these routes, of which the first is `plain`.
    pub fn with_routes(self, routes: &[&str]) -> Self {
        Operation { routes: owned(routes), ..self }
    }

    pub fn route(&self, name: &str) -> Option<u16> {
        self.routes.iter().position(|route| route == name).map(|at| at as u16)
    }

    /// The positions of the fields that are one byte string each.
    pub fn byte_fields(&self) -> impl Iterator<Item = usize> {
        (0..self.fields.len())
            .filter(|&index| matches!(self.fields[index].kind, FieldKind::Bytes | FieldKind::Text))
    }

    pub fn route_name(&self, route: u16) -> &str {
        &self.routes[usize::from(route)]
    }

    fn check(&self) -> Result<(), SpecError> {
        if self.weight == 0 {
            return Err(SpecError::Weightless(self.name.clone()));
        }
        if self.route(PLAIN_NAME) != Some(PLAIN) {
            return Err(SpecError::NoPlainRoute(self.name.clone()));
        }
        check_names(&format!("route of `{}`", self.name), &self.routes)?;
        check_names(&format!("field of `{}`", self.name), self.fields.iter().map(|field| &field.name))?;
        let routes: HashSet<&String> = self.routes.iter().collect();
        for field in &self.fields {
            if let Some(route) = field.routes.iter().find(|route| !routes.contains(route)) {
                let (operation, field) = (self.name.clone(), field.name.clone());
                return Err(SpecError::UnknownRoute { operation, field, route: route.clone() });
            }
            if let FieldKind::Choice(options) = &field.kind {
                let what = format!("option of `{}`", field.name);
                if options.is_empty() {
                    return Err(SpecError::Empty(what));
                }
                check_names(&what, options)?;
            }
        }
        Ok(())
    }
}

impl Field {
    pub fn new(name: &str, kind: FieldKind) -> Self {
        Field { name: name.to_owned(), kind, routes: Vec::new() }
    }

    pub fn bytes(name: &str) -> Self {
        Field::new(name, FieldKind::Bytes)
    }

    pub fn text(name: &str) -> Self {
        Field::new(name, FieldKind::Text)
    }

    pub fn list(name: &str) -> Self {
        Field::new(name, FieldKind::List)
    }

    pub fn choice(name: &str, options: &[&str]) -> Self {
        Field::new(name, FieldKind::Choice(owned(options)))
    }

    pub fn number(name: &str) -> Self {
        Field::new(name, FieldKind::Number)
    }

    pub fn numbers(name: &str) -> Self {
        Field::new(name, FieldKind::Numbers)
    }

    pub fn only_on(self, routes: &[&str]) -> Self {
        Field { routes: owned(routes), ..self }
    }

    pub fn is_read_by(&self, route: &str) -> bool {
        self.routes.is_empty() || self.routes.iter().any(|reader| reader == route)
    }
}

impl Rule {
    pub fn profile(name: &str, about: &str) -> Self {
        Rule { name: name.to_owned(), about: about.to_owned(), is_profile: true }
    }

    pub fn habit(name: &str, about: &str) -> Self {
        Rule { is_profile: false, ..Rule::profile(name, about) }
    }
}

impl Class {
    pub fn ordinary(name: &str, why: &str) -> Self {
        Class { name: name.to_owned(), why: why.to_owned(), is_ordinary: true }
    }

    pub fn odd(name: &str, why: &str) -> Self {
        Class { is_ordinary: false, ..Class::ordinary(name, why) }
    }
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

/// Names are joined by line breaks in a finding's id, and by tabs in an adapter's listing.
fn check_names<'a>(what: &str, names: impl IntoIterator<Item = &'a String>) -> Result<(), SpecError> {
    let mut seen = HashSet::new();
    for name in names {
        if name.is_empty() || name.contains(char::is_control) {
            return Err(SpecError::BadName { what: what.to_owned(), name: name.clone() });
        }
        if !seen.insert(name) {
            return Err(SpecError::Repeated { what: what.to_owned(), name: name.clone() });
        }
    }
    match seen.len() {
        ..=Spec::LIMIT => Ok(()),
        count => Err(SpecError::TooMany { what: what.to_owned(), count }),
    }
}
