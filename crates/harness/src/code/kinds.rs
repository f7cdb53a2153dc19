//! The types whose values pass from step to step. Each keeps its number for good.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};

use crate::ty::{STATIC, Ty, last_segment};
use crate::types::{Lifetimes, World, is_helper};

pub struct Kinds<'a> {
    pub world: &'a World<'a>,
    /// The compiler wouldn't have these, or these statements about them.
    pub refused: HashSet<usize>,
    pub refused_observers: HashSet<(usize, String)>,
    /// The names of the types that some function fails with.
    pub errors: HashSet<crate::ty::Name>,
    numbers: RefCell<HashMap<Ty, Option<usize>>>,
    types: RefCell<Vec<Ty>>,
    /// Those that have been asked for since this was last emptied.
    named: RefCell<BTreeSet<usize>>,
}

impl<'a> Kinds<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        Kinds {
            world,
            refused: HashSet::new(),
            refused_observers: HashSet::new(),
            errors: HashSet::new(),
            numbers: RefCell::default(),
            types: RefCell::default(),
            named: RefCell::default(),
        }
    }

    /// `None` if values of this type are written afresh each time, or can't be had at all.
    pub fn number(&self, ty: &Ty) -> Option<usize> {
        let is_candidate = match ty {
            Ty::Named(name, _) => ty.as_std().is_none() && !is_helper(name) && !is_byte_array(ty),
            Ty::Dyn(bounds) => bounds.iter().any(|bound| bound.as_std().is_none()),
            Ty::Projection(..) => true,
            _ => false,
        };
        is_candidate.then(|| self.intern(ty.erased()))?
    }

    /// For a `&'static` reference to this type. Only a call can give one.
    pub fn number_of_static(&self, to: &Ty) -> Option<usize> {
        self.number(to)?;
        self.intern(Ty::reference(STATIC, false, to.erased()))
    }

    pub fn ty(&self, number: usize) -> Ty {
        self.types.borrow()[number].clone()
    }

    pub fn count(&self) -> usize {
        self.types.borrow().len()
    }

    /// Runs `write`, and returns the kinds that it asked for too.
    pub fn noting<T>(&self, write: impl FnOnce() -> T) -> (T, BTreeSet<usize>) {
        self.named.take();
        (write(), self.named.take())
    }

    /// Which error it is, and what it says, are not compared.
    pub fn is_error(&self, ty: &Ty) -> bool {
        let is_named_so =
            |name: &crate::ty::Name| self.errors.contains(name) && last_segment(name).contains("Err");
        ty.head().is_some_and(|name| is_named_so(name) || last_segment(name).ends_with("Error"))
            || (ty.head().is_some() && self.world.surely_has(ty.referent(), "std::error::Error"))
    }

    fn intern(&self, ty: Ty) -> Option<usize> {
        let known = self.numbers.borrow().get(&ty).copied();
        let number = known.unwrap_or_else(|| {
            let number = self.world.write(&ty, Lifetimes::Written).map(|_| self.count());
            self.types.borrow_mut().extend(number.map(|_| ty.clone()));
            self.numbers.borrow_mut().insert(ty, number);
            number
        });
        let number = number.filter(|number| !self.refused.contains(number))?;
        self.named.borrow_mut().insert(number);
        Some(number)
    }
}

/// An array of bytes whose length is a type. It is written and compared as any other bytes.
pub fn is_byte_array(ty: &Ty) -> bool {
    matches!(ty, Ty::Named(name, arguments)
        if ["generic_array::GenericArray", "hybrid_array::Array"].contains(&&**name) && arguments.first() == Some(&Ty::byte()))
}
