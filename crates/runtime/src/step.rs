//! What a generated function reads its arguments from, and gives its results to.
//!
//! Generated code has no `unsafe`, and is compiled for any lifetime `'a`, so nothing that it is given can
//! outlive the program. Within the program, [`Slots`] decides which values are still alive.

#![allow(unsafe_code)]

use std::any::TypeId;
use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use crate::memory;
use crate::reader::Reader;
use crate::slots::{Access, Set, Slots, Span};
use crate::transcript::Transcript;

/// Of all the `'static` arguments in one process, each of which is kept for good.
const MOST_STATICS: usize = 1 << 18;

/// Stands for a type whose values pass from step to step.
pub trait Kind: 'static {
    type Of<'a>: ?Sized + 'a;
    /// Whether `Of` names its lifetime.
    const BORROWS: bool;
}

pub struct Step<'a> {
    reader: RefCell<Reader<'a>>,
    position: Cell<u8>,
    slots: RefCell<Slots>,
    /// By slot.
    values: RefCell<Vec<Value>>,
    /// Arguments that borrow nothing. They last as long as the program.
    literals: RefCell<Vec<Erased>>,
    invariant: PhantomData<fn(&'a ()) -> &'a ()>,
}

struct Value {
    /// The step and the output. A value that is only an argument has none.
    name: Option<[u8; 2]>,
    /// That of the [`Kind`] whose [`Holder`] this is.
    kind: TypeId,
    /// The most that it allows.
    access: Access,
    holder: Erased,
}

enum Holder<'a, T: ?Sized> {
    Owned(Box<T>),
    Shared(&'a T),
    Exclusive(&'a mut T),
}

/// A `Box` that has forgotten its type.
#[derive(Clone, Copy)]
struct Erased {
    pointer: *mut (),
    drop: unsafe fn(*mut ()),
}

/// Arguments from the program. `None` skips the step.
impl<'a> Step<'a> {
    pub fn number(&self) -> Option<u128> {
        self.reader.borrow().number()
    }

    /// A `usize` or an `isize`, which programs write in 64 bits. One that doesn't fit leaves the program uncompared.
    pub fn word<T: TryFrom<i128>>(&self) -> Option<T> {
        let (bits, is_signed) = (self.number()? as u64, T::try_from(-1).is_ok());
        let number: i128 = if is_signed { (bits as i64).into() } else { bits.into() };
        T::try_from(number).inspect_err(|_| memory::note_large()).ok()
    }

    pub fn choice(&self) -> Option<u16> {
        self.reader.borrow().u16()
    }

    pub fn count(&self) -> Option<u32> {
        self.reader.borrow().u32()
    }

    pub fn vec(&self) -> Option<Vec<u8>> {
        Some(self.reader.borrow().bytes()?.to_vec())
    }

    pub fn string(&self) -> Option<String> {
        String::from_utf8(self.vec()?).ok()
    }

    /// A copy, so that its alignment doesn't depend on where it lay in the program.
    pub fn bytes(&self) -> Option<&'a [u8]> {
        Some(self.own(self.vec()?))
    }

    pub fn text(&self) -> Option<&'a str> {
        std::str::from_utf8(self.bytes()?).ok()
    }

    pub fn static_bytes(&self) -> Option<&'static [u8]> {
        static KEPT: Mutex<BTreeSet<&'static [u8]>> = Mutex::new(BTreeSet::new());
        let (bytes, mut kept) =
            (self.reader.borrow().bytes()?, KEPT.lock().unwrap_or_else(PoisonError::into_inner));
        if !kept.contains(bytes) && kept.len() < MOST_STATICS {
            kept.insert(bytes.to_vec().leak());
        }
        kept.get(bytes).copied()
    }

    pub fn static_text(&self) -> Option<&'static str> {
        std::str::from_utf8(self.static_bytes()?).ok()
    }

    /// Keeps an argument for as long as the program runs.
    pub fn own<T: 'static>(&self, value: T) -> &'a mut T {
        let erased = Erased::new(value);
        self.literals.borrow_mut().push(erased);
        // SAFETY: nothing else refers to the box, which is dropped after every value that could borrow from it.
        unsafe { &mut *erased.pointer.cast() }
    }

    /// The same for one that borrows. It goes when one of its lenders is needed.
    pub fn hold<T: 'a>(&self, value: T) -> Option<&'a mut T> {
        let slot = self.slots.borrow_mut().add(true)?;
        let holder = Erased::new(value);
        self.values.borrow_mut().push(Value {
            name: None,
            kind: TypeId::of::<()>(),
            access: Access::Move,
            holder,
        });
        self.slots.borrow_mut().claim(slot, Access::Exclusive, Span::Lent)?;
        // SAFETY: nothing else refers to the box, and the slots know what may borrow from it.
        Some(unsafe { &mut *holder.pointer.cast() })
    }
}

/// Values from earlier steps.
impl<'a> Step<'a> {
    pub fn borrow<K: Kind>(&self) -> Option<&K::Of<'a>> {
        self.shared::<K>(Span::Call)
    }

    pub fn borrow_mut<K: Kind>(&self) -> Option<&mut K::Of<'a>> {
        self.exclusive::<K>(Span::Call)
    }

    /// For a call that may keep the reference: in its result, in another argument or, if `in_itself`, in
    /// the value that it refers to.
    pub fn lend<K: Kind>(&self, in_itself: bool) -> Option<&'a K::Of<'a>> {
        self.shared::<K>(if in_itself { Span::Forever } else { Span::Lent })
    }

    pub fn lend_mut<K: Kind>(&self, in_itself: bool) -> Option<&'a mut K::Of<'a>> {
        self.exclusive::<K>(if in_itself { Span::Forever } else { Span::Lent })
    }

    pub fn take<K: Kind>(&self) -> Option<K::Of<'a>>
    where
        K::Of<'a>: Sized,
    {
        let pointer = self.claim(TypeId::of::<K>(), Access::Move, Span::Call)?;
        // SAFETY: the box holds this kind. Nothing borrows from it now, and its slot is dead.
        match *unsafe { Box::from_raw(pointer.cast::<Holder<K::Of<'a>>>()) } {
            Holder::Owned(value) => Some(*value),
            Holder::Shared(_) | Holder::Exclusive(_) => None,
        }
    }

    fn shared<K: Kind>(&self, span: Span) -> Option<&'a K::Of<'a>> {
        let pointer = self.claim(TypeId::of::<K>(), Access::Shared, span)?;
        // SAFETY: the box holds this kind, and nothing borrows from it mutably. Our callers give the reference
        // the lifetime that the slots were told of.
        Some(match unsafe { &*pointer.cast::<Holder<K::Of<'a>>>() } {
            Holder::Owned(value) => value,
            Holder::Shared(value) => value,
            Holder::Exclusive(value) => value,
        })
    }

    fn exclusive<K: Kind>(&self, span: Span) -> Option<&'a mut K::Of<'a>> {
        let pointer = self.claim(TypeId::of::<K>(), Access::Exclusive, span)?;
        // SAFETY: as in `shared`, and nothing else borrows from it.
        match unsafe { &mut *pointer.cast::<Holder<K::Of<'a>>>() } {
            Holder::Owned(value) => Some(value),
            Holder::Exclusive(value) => Some(value),
            Holder::Shared(_) => None,
        }
    }

    /// The holder of the value that the program names next, once all that stands in the way has been dropped.
    fn claim(&self, kind: TypeId, access: Access, span: Span) -> Option<*mut ()> {
        let name: [u8; 2] = self.reader.borrow().take(2)?.try_into().ok()?;
        let values = self.values.borrow();
        let slot = values.iter().position(|value| value.name == Some(name) && value.kind == kind)?;
        let (allowed, pointer) = (values[slot].access, values[slot].holder.pointer);
        drop(values);
        if access != allowed && access != Access::Shared && allowed != Access::Move {
            return None;
        }
        let doomed = self.slots.borrow_mut().claim(slot, access, span)?;
        self.drop_values(doomed);
        Some(pointer)
    }
}

/// Results for later steps.
impl<'a> Step<'a> {
    pub fn keep<K: Kind>(&self, output: u8, value: K::Of<'a>, transcript: &mut Transcript)
    where
        K::Of<'a>: Sized,
    {
        let holder = Erased::new(Holder::Owned(Box::new(value)));
        self.store(output, TypeId::of::<K>(), Access::Move, K::BORROWS, holder, transcript);
    }

    pub fn keep_ref<K: Kind>(&self, output: u8, value: &'a K::Of<'a>, transcript: &mut Transcript) {
        let holder = Erased::new(Holder::Shared(value));
        self.store(output, TypeId::of::<K>(), Access::Shared, true, holder, transcript);
    }

    pub fn keep_mut<K: Kind>(&self, output: u8, value: &'a mut K::Of<'a>, transcript: &mut Transcript) {
        let holder = Erased::new(Holder::Exclusive(value));
        self.store(output, TypeId::of::<K>(), Access::Exclusive, true, holder, transcript);
    }

    fn store(
        &self,
        output: u8,
        kind: TypeId,
        access: Access,
        borrows: bool,
        holder: Erased,
        to: &mut Transcript,
    ) {
        if self.slots.borrow_mut().add(borrows).is_none() {
            // SAFETY: it has just been made, and nothing refers to it.
            return unsafe { holder.free() };
        }
        self.values.borrow_mut().push(Value {
            name: Some([self.position.get(), output]),
            kind,
            access,
            holder,
        });
        to.kept(output);
    }
}

impl<'a> Step<'a> {
    pub(crate) fn new() -> Self {
        Step {
            reader: RefCell::new(Reader::new(&[])),
            position: Cell::new(0),
            slots: RefCell::default(),
            values: RefCell::default(),
            literals: RefCell::default(),
            invariant: PhantomData,
        }
    }

    pub(crate) fn begin(&self, position: u8, arguments: &'a [u8]) {
        self.slots.borrow_mut().end_step();
        self.position.set(position);
        self.reader.replace(Reader::new(arguments));
    }

    /// Drops every value, and returns the first panic that this causes. No step may follow.
    pub(crate) fn finish(&self) -> std::thread::Result<()> {
        self.slots.borrow_mut().end_step();
        let mut first = Ok(());
        while let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| self.drop_values(Set::MAX))) {
            first = first.and(Err(payload));
        }
        for literal in self.literals.take().into_iter().rev() {
            // SAFETY: every value that could borrow from it is gone, or will never be touched again.
            first = first.and(panic::catch_unwind(AssertUnwindSafe(|| unsafe { literal.free() })));
        }
        first
    }

    fn drop_values(&self, doomed: Set) {
        let release = || self.slots.borrow_mut().release(doomed);
        while let Some(slot) = (doomed != 0).then(release).flatten() {
            let holder = self.values.borrow()[slot].holder;
            // SAFETY: a slot is released once, when nothing borrows from it and all its lenders still live.
            unsafe { holder.free() };
        }
    }
}

impl Erased {
    fn new<T>(value: T) -> Self {
        /// # Safety
        /// As for [`Erased::free`].
        unsafe fn drop_box<T>(pointer: *mut ()) {
            // SAFETY: the pointer came from a box of this type.
            drop(unsafe { Box::from_raw(pointer.cast::<T>()) });
        }
        Erased { pointer: Box::into_raw(Box::new(value)).cast(), drop: drop_box::<T> }
    }

    /// # Safety
    /// Nothing uses the box again, and all that it borrows from is alive.
    unsafe fn free(self) {
        // SAFETY: as the function requires.
        unsafe { (self.drop)(self.pointer) }
    }
}
