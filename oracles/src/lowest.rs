//! Moves a short failing case towards the lowest input that fails: the shortest, then the lowest bytes.

use crate::case::Case;
use crate::spec::Spec;

/// A byte takes up to 255 calls, so a field with more bytes than this that aren't zero is left as it is.
const MOST_BYTES: usize = 32;
/// The longest field on which neighbouring bytes are also changed together.
const LONGEST_PAIRED: usize = 6;

/// One pass over the byte strings of a case. Every change makes one shorter or lower, so passes come to an end.
pub(crate) fn lower_bytes(spec: &Spec, mut case: Case, still_fails: &mut dyn FnMut(&Case) -> bool) -> Case {
    for index in spec.operation_of(&case).byte_fields() {
        let mut field = Lowering {
            best: case.field(index).to_vec(),
            still_fails: &mut |bytes| still_fails(&case.with_field(index, bytes)),
        };
        if field.best.iter().filter(|&&byte| byte != 0).count() <= MOST_BYTES {
            field.lower_repeated();
            field.lower_each();
            field.swap_neighbours();
        }
        if field.best.len() <= LONGEST_PAIRED {
            field.change_pairs();
        }
        let best = field.best;
        case = case.with_field(index, &best);
    }
    case
}

struct Lowering<'a> {
    best: Vec<u8>,
    still_fails: &'a mut dyn FnMut(&[u8]) -> bool,
}

impl Lowering<'_> {
    /// Bytes that must match, as quotes do, can only go down together.
    fn lower_repeated(&mut self) {
        for value in 1..=u8::MAX {
            let start = self.best.clone();
            if start.iter().filter(|&&byte| byte == value).count() > 1 {
                let replaced =
                    |lower| start.iter().map(|&byte| if byte == value { lower } else { byte }).collect();
                self.keep_first((0..value).map(replaced));
            }
        }
    }

    fn lower_each(&mut self) {
        for at in 0..self.best.len() {
            let start = self.best.clone();
            self.keep_first((0..start[at]).map(|lower| [&start[..at], &[lower], &start[at + 1..]].concat()));
        }
    }

    fn swap_neighbours(&mut self) {
        for at in 1..self.best.len() {
            if self.best[at - 1] > self.best[at] {
                let mut swapped = self.best.clone();
                swapped.swap(at - 1, at);
                self.keep_first([swapped]);
            }
        }
    }

    /// Puts one byte for two, or lowers the first at the second's cost, as from `400` to `350`.
    fn change_pairs(&mut self) {
        for at in (1..self.best.len()).rev() {
            let start = self.best.clone();
            let with_pair = |pair: &[u8]| [&start[..at - 1], pair, &start[at + 1..]].concat();
            let merged = (0..=u8::MAX).map(|byte| with_pair(&[byte]));
            let carried = (0..start[at - 1]).map(|lower| with_pair(&[lower, u8::MAX]));
            let lower = start[at - 1].checked_sub(1).into_iter();
            let borrowed = lower.flat_map(|lower| (0..=u8::MAX).map(move |byte| with_pair(&[lower, byte])));
            self.keep_first(merged.chain(carried).chain(borrowed));
        }
    }

    fn keep_first(&mut self, candidates: impl IntoIterator<Item = Vec<u8>>) {
        if let Some(found) = candidates.into_iter().find(|bytes| (self.still_fails)(bytes)) {
            self.best = found;
        }
    }
}
