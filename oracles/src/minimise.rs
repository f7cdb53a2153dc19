//! Cuts a failing case down to one that a person can read.

use crate::calls::{Program, shrink};
use crate::case::{self, Case};
use crate::lowest::lower_bytes;
use crate::primitive::Primitive;
use crate::spec::{FieldKind, PLAIN};

/// How many places a cut of one size is tried at. It keeps the work logarithmic in a field's length.
const PLACES: usize = 48;
const MOST_ITEMS: usize = 8;

/// Returns a case, no longer than needed, for which `still_fails` holds. It must hold for `case`.
///
/// Cutting keeps the class, or reaches an ordinary one; otherwise `QR==` could slip to `QR`, which
/// fails for another reason. Only the primitive's own repairs may go elsewhere.
///
/// With no model, the bytes that are left are then made as low as they go, so that one fault ends at one
/// input wherever it was first seen. No class keeps faults apart there, so `still_fails` must.
pub fn minimise(primitive: &dyn Primitive, case: Case, still_fails: &mut dyn FnMut(&Case) -> bool) -> Case {
    let mut best = shorten(primitive, case, still_fails);
    while !primitive.spec().has_model() && primitive.interface().is_none() {
        let lowered = lower_bytes(primitive.spec(), best.clone(), still_fails);
        if lowered == best {
            break;
        }
        best = shorten(primitive, lowered, still_fails);
    }
    best
}

/// The first half of [`minimise`]: it cuts and blanks, and tries no other byte values. So it takes far
/// fewer calls, and seldom strays to another fault.
pub fn shorten(primitive: &dyn Primitive, case: Case, still_fails: &mut dyn FnMut(&Case) -> bool) -> Case {
    if let Some(interface) = primitive.interface() {
        let Some(program) = Program::read(interface, &case) else { return case };
        return shrink(interface, program, &mut |program| still_fails(&program.case(interface)))
            .case(interface);
    }
    let class = primitive.read(&case).class();
    let mut minimiser = Minimiser { primitive, best: case, class, still_fails };
    minimiser.attempt(minimiser.best.clone().via(PLAIN));
    minimiser.repair();
    loop {
        let before = minimiser.best.clone();
        minimiser.cut_rows();
        for (index, field) in primitive.spec().operation_of(&before).fields.iter().enumerate() {
            minimiser.reduce(index, &field.kind);
        }
        if minimiser.best == before {
            return before;
        }
    }
}

struct Minimiser<'a> {
    primitive: &'a dyn Primitive,
    best: Case,
    class: &'static str,
    still_fails: &'a mut dyn FnMut(&Case) -> bool,
}

impl Minimiser<'_> {
    fn repair(&mut self) {
        while let Some(simpler) =
            self.primitive.simpler(&self.best).into_iter().find(|case| (self.still_fails)(case))
        {
            self.class = self.primitive.read(&simpler).class();
            self.best = simpler;
        }
    }

    fn reduce(&mut self, index: usize, kind: &FieldKind) {
        match kind {
            FieldKind::Bytes => {
                self.cut(index, 1);
                self.flatten(index, &[0]);
            }
            FieldKind::Text => {
                self.cut(index, 1);
                self.flatten(index, if self.primitive.spec().has_model() { b"AB" } else { &[0] });
            }
            FieldKind::Numbers => {
                self.cut(index, 4);
                self.lower(index);
            }
            FieldKind::Number | FieldKind::Choice(_) => self.lower(index),
            FieldKind::List => self.shorten_items(index),
        }
    }

    /// Removes runs of `unit` bytes from a field, the longest first.
    fn cut(&mut self, index: usize, unit: usize) {
        self.sweep(
            |best| best.field(index).len() / unit,
            |best, start, end| {
                let field = best.field(index);
                best.with_field(index, &[&field[..start * unit], &field[end * unit..]].concat())
            },
        );
    }

    /// Removes the same items from every list.
    fn cut_rows(&mut self) {
        let fields = &self.primitive.spec().operation_of(&self.best).fields;
        let lists: Vec<usize> =
            (0..fields.len()).filter(|&index| fields[index].kind == FieldKind::List).collect();
        self.sweep(
            |best| lists.first().map_or(0, |&index| best.list_at(index).len()),
            |best, start, end| {
                lists.iter().fold(best.clone(), |case, &index| {
                    let mut items = best.list_at(index);
                    items.drain(start..end);
                    case.with_field(index, &case::encode_list(items))
                })
            },
        );
    }

    /// Tries the shortest and plainest values for each of the first items of a list.
    fn shorten_items(&mut self, index: usize) {
        for at in 0..self.best.list_at(index).len().min(MOST_ITEMS) {
            for plain in [&[][..], &[0], &[1]] {
                let mut items = self.best.list_at(index);
                if items[at].len() > plain.len() {
                    items[at] = plain;
                    self.attempt(self.best.with_field(index, &case::encode_list(items)));
                }
            }
        }
    }

    /// Overwrites runs of a field with the first filler that keeps the fault, so that what matters stands out.
    fn flatten(&mut self, index: usize, fillers: &[u8]) {
        for (rank, &filler) in fillers.iter().enumerate() {
            self.sweep(
                |best| best.field(index).len(),
                |best, start, end| {
                    let mut field = best.field(index).to_vec();
                    let unsettled =
                        field[start..end].iter_mut().filter(|byte| !fillers[..rank].contains(byte));
                    unsettled.for_each(|byte| *byte = filler);
                    best.with_field(index, &field)
                },
            );
        }
    }

    fn lower(&mut self, index: usize) {
        for at in 0..self.best.field(index).len() / 4 {
            let mut numbers: Vec<usize> = case::numbers(self.best.field(index)).collect();
            let (mut low, mut high) = (0, numbers[at]);
            while low < high {
                numbers[at] = low.midpoint(high);
                match self.attempt(self.best.with_field(index, &case::encode_numbers(&numbers))) {
                    true => high = numbers[at],
                    false => low = numbers[at] + 1,
                }
            }
        }
    }

    /// Tries `edit` on runs of each power-of-two size, from the end backwards.
    fn sweep(&mut self, length: impl Fn(&Case) -> usize, edit: impl Fn(&Case, usize, usize) -> Case) {
        let mut size = length(&self.best).next_power_of_two();
        while size > 0 {
            let mut end = length(&self.best);
            let stride = size.max(end / PLACES);
            while end > 0 {
                let start = end.saturating_sub(size);
                self.attempt(edit(&self.best, start, end));
                end = end.saturating_sub(stride);
            }
            // A short field is also cut off the grid, as by a whole block before the padding.
            if size > 1 && length(&self.best) <= PLACES {
                for start in (0..length(&self.best).saturating_sub(size)).rev() {
                    if start + size <= length(&self.best) {
                        self.attempt(edit(&self.best, start, start + size));
                    }
                }
            }
            size /= 2;
        }
    }

    fn attempt(&mut self, mut case: Case) -> bool {
        if case == self.best {
            return false;
        }
        if case.wire().len() < self.best.wire().len()
            && let Some(mended) = self.primitive.mend(&case, self.class)
        {
            case = mended;
        }
        let class = self.primitive.read(&case).class();
        let is_ordinary = || self.primitive.spec().class(class).is_some_and(|class| class.is_ordinary);
        let kept = (class == self.class || is_ordinary()) && (self.still_fails)(&case);
        if kept {
            (self.best, self.class) = (case, class);
        }
        kept
    }
}
