//! One question for a subject: an operation, a route and the operation's fields.

use serde::{Deserialize, Serialize};

use crate::spec::{FieldKind, Operation, PLAIN, Spec};

/// A case is kept in its wire form, so that the engine can publish it with one copy: the positions
/// of the operation and the route in the [`Spec`], then each field behind a 32-bit length.
///
/// The two positions take a byte each. If they don't fit, they follow a byte of 0xff and take two each.
///
/// Positions move between releases, so a case is stored only as an [`Input`](crate::Input).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Case(Vec<u8>);

/// The first byte of a case whose positions take two bytes each.
const WIDE: u8 = 0xff;

struct Header {
    operation: u16,
    route: u16,
}

impl Case {
    /// The largest case, in bytes. Generators stay far below it.
    pub const LIMIT: usize = 4 << 20;

    /// A case on the plain route, to which the fields are then added in order.
    pub fn new(operation: u16) -> Self {
        let mut wire = Vec::with_capacity(128);
        Header { operation, route: PLAIN }.write(&mut wire);
        Case(wire)
    }

    pub fn bytes(mut self, bytes: &[u8]) -> Self {
        push_item(&mut self.0, bytes);
        self
    }

    /// Adds a number or a choice.
    pub fn number(self, number: usize) -> Self {
        self.bytes(&(number as u32).to_le_bytes())
    }

    pub fn numbers(self, numbers: &[usize]) -> Self {
        self.bytes(&encode_numbers(numbers))
    }

    pub fn list<T: AsRef<[u8]>>(self, items: impl IntoIterator<Item = T>) -> Self {
        self.bytes(&encode_list(items))
    }

    /// Adds a field at its plainest: empty, zero or the first option.
    pub fn blank(self, kind: &FieldKind) -> Self {
        match kind {
            FieldKind::Number | FieldKind::Choice(_) => self.number(0),
            _ => self.bytes(&[]),
        }
    }

    pub fn via(mut self, route: u16) -> Self {
        if let (Ok(narrow), true) = (u8::try_from(route), self.0[0] != WIDE) {
            self.0[1] = narrow;
            return self;
        }
        let (header, body) = self.split();
        let mut wire = Vec::with_capacity(body.len() + 5);
        Header { route, ..header }.write(&mut wire);
        wire.extend_from_slice(body);
        Case(wire)
    }

    #[inline]
    pub fn operation(&self) -> u16 {
        self.split().0.operation
    }

    #[inline]
    pub fn route(&self) -> u16 {
        self.split().0.route
    }

    #[inline]
    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        items(self.split().1)
    }

    /// A field in its wire form. Panics if the operation has no such field.
    #[inline]
    pub fn field(&self, index: usize) -> &[u8] {
        self.fields().nth(index).expect("a case has every field of its operation")
    }

    #[inline]
    pub fn number_at(&self, index: usize) -> usize {
        numbers(self.field(index)).next().unwrap_or(0)
    }

    pub fn list_at(&self, index: usize) -> Vec<&[u8]> {
        items(self.field(index)).collect()
    }

    /// This case with another value, in wire form, for one field.
    pub fn with_field(&self, index: usize, value: &[u8]) -> Self {
        let start = Case::new(self.operation()).via(self.route());
        self.fields()
            .enumerate()
            .fold(start, |case, (at, field)| case.bytes(if at == index { value } else { field }))
    }

    /// As [`with_field`](Self::with_field), in this case's own memory.
    pub(crate) fn replace_field(mut self, index: usize, value: &[u8]) -> Self {
        let old = self.field(index);
        let start = old.as_ptr().addr() - self.0.as_ptr().addr();
        let (old_end, new_end, length) = (start + old.len(), start + value.len(), self.0.len());
        self.0.resize(length + value.len(), 0);
        self.0.copy_within(old_end..length, new_end);
        self.0.truncate(length - old_end + new_end);
        self.0[start..new_end].copy_from_slice(value);
        self.0[start - 4..start].copy_from_slice(&(value.len() as u32).to_le_bytes());
        self
    }

    /// Copies another case without allocating, and returns one of its fields to be changed in place.
    #[inline]
    pub fn become_copy(&mut self, other: &Case, index: usize) -> &mut [u8] {
        self.0.clone_from(&other.0);
        let field = other.field(index);
        let start = field.as_ptr().addr() - other.0.as_ptr().addr();
        &mut self.0[start..start + field.len()]
    }

    /// The operation, the route and the fields of a case that is still in its wire form.
    #[inline]
    pub fn parts(wire: &[u8]) -> (u16, u16, impl Iterator<Item = &[u8]>) {
        let (header, body) = Header::read(wire).expect("a case has a header");
        (header.operation, header.route, items(body))
    }

    #[inline]
    pub fn wire(&self) -> &[u8] {
        &self.0
    }

    /// Reads a case that came from another process, which may have been tampered with.
    pub fn from_wire(spec: &Spec, wire: &[u8]) -> Option<Self> {
        let (header, body) = Header::read(wire)?;
        let operation = spec.operations.get(usize::from(header.operation))?;
        let well_formed = wire.len() <= Self::LIMIT
            && header.is_wide() == (wire[0] == WIDE)
            && usize::from(header.route) < operation.routes.len()
            && is_list(body)
            && items(body).count() == operation.fields.len()
            && items(body).zip(&operation.fields).all(|(value, field)| fits(value, &field.kind));
        let case = Case(wire.to_vec());
        (well_formed && case.lists_are_level(spec)).then_some(case)
    }

    /// The lists of a case are columns of one table.
    pub(crate) fn lists_are_level(&self, spec: &Spec) -> bool {
        let fields = self.fields().zip(&spec.operation_of(self).fields);
        let mut counts =
            fields.filter(|(_, field)| field.kind == FieldKind::List).map(|(value, _)| items(value).count());
        counts.next().is_none_or(|first| counts.all(|count| count == first))
    }

    #[inline]
    fn split(&self) -> (Header, &[u8]) {
        Header::read(&self.0).expect("a case has a header")
    }
}

impl Spec {
    pub fn operation_of(&self, case: &Case) -> &Operation {
        &self.operations[usize::from(case.operation())]
    }
}

impl Header {
    /// With the bytes that follow it.
    #[inline]
    fn read(wire: &[u8]) -> Option<(Self, &[u8])> {
        match *wire {
            [WIDE, a, b, c, d, ref body @ ..] => Some((
                Header { operation: u16::from_le_bytes([a, b]), route: u16::from_le_bytes([c, d]) },
                body,
            )),
            [operation, route, ref body @ ..] if operation != WIDE => {
                Some((Header { operation: operation.into(), route: route.into() }, body))
            }
            _ => None,
        }
    }

    fn write(&self, wire: &mut Vec<u8>) {
        if self.is_wide() {
            wire.push(WIDE);
            wire.extend(self.operation.to_le_bytes());
            wire.extend(self.route.to_le_bytes());
        } else {
            wire.extend([self.operation as u8, self.route as u8]);
        }
    }

    fn is_wide(&self) -> bool {
        self.operation >= u16::from(WIDE) || self.route > u16::from(u8::MAX)
    }
}

fn fits(value: &[u8], kind: &FieldKind) -> bool {
    match kind {
        FieldKind::Bytes | FieldKind::Text => true,
        FieldKind::List => is_list(value),
        FieldKind::Choice(options) => value.len() == 4 && numbers(value).all(|at| at < options.len()),
        FieldKind::Number => value.len() == 4 && numbers(value).all(|n| n <= Case::LIMIT),
        FieldKind::Numbers => value.len().is_multiple_of(4) && numbers(value).all(|n| n <= Case::LIMIT),
    }
}

fn is_list(wire: &[u8]) -> bool {
    items(wire).map(|item| item.len() + 4).sum::<usize>() == wire.len()
}

fn push_item(wire: &mut Vec<u8>, item: &[u8]) {
    wire.reserve(item.len() + 32);
    wire.extend_from_slice(&(item.len() as u32).to_le_bytes());
    wire.extend_from_slice(item);
}

#[inline]
pub(crate) fn items(mut wire: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = wire.split_first_chunk::<4>()?;
        let (item, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        wire = rest;
        Some(item)
    })
}

#[inline]
pub(crate) fn numbers(wire: &[u8]) -> impl Iterator<Item = usize> {
    wire.as_chunks::<4>().0.iter().map(|bytes| u32::from_le_bytes(*bytes) as usize)
}

pub(crate) fn encode_numbers(numbers: &[usize]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect()
}

pub(crate) fn encode_list<T: AsRef<[u8]>>(items: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut wire = Vec::new();
    for item in items {
        push_item(&mut wire, item.as_ref());
    }
    wire
}
