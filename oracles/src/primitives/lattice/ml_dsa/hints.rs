//! Packed hints, well formed and with each flaw.

use super::parameters::Parameters;
use crate::primitives::lattice::keys::position;
use crate::source::Source;

/// The indices of `count` hints, by row and in order. At times they crowd into one row.
pub fn rows(set: &Parameters, count: usize, source: &mut Source) -> Vec<Vec<u8>> {
    let only_row = (source.dice.u8(..8) == 0).then(|| position(set.k, source));
    let (mut rows, mut placed) = (vec![Vec::new(); set.k], 0);
    while placed < count {
        let row = &mut rows[only_row.unwrap_or_else(|| source.dice.usize(..set.k))];
        let index = position(256, source) as u8;
        if let Err(at) = row.binary_search(&index) {
            row.insert(at, index);
            placed += 1;
        }
    }
    rows
}

pub fn repeated(set: &Parameters, source: &mut Source) -> Vec<u8> {
    let mut rows = few_rows(set, source);
    let row = longest(&mut rows);
    let at = position(row.len(), source);
    row.insert(at, row[at]);
    set.pack_hints(&rows)
}

pub fn unordered(set: &Parameters, source: &mut Source) -> Vec<u8> {
    let mut rows = few_rows(set, source);
    let row = longest(&mut rows);
    let at = position(row.len() - 1, source);
    row.swap(at, at + 1);
    set.pack_hints(&rows)
}

pub fn padded(set: &Parameters, source: &mut Source) -> Vec<u8> {
    let mut bytes = set.pack_hints(&few_rows(set, source));
    let used = usize::from(bytes[set.omega + set.k - 1]);
    bytes[used + position(set.omega - used, source)] = source.roll(&[1, 0x80, 0xff]);
    bytes
}

/// The indices all rise, so that none is out of order wherever a row is taken to start.
pub fn falling_count(set: &Parameters, source: &mut Source) -> Vec<u8> {
    let mut bytes = rising(set, source);
    let row = set.omega + 1 + position(set.k - 1, source);
    bytes[row] = source.roll(&[0, bytes[row - 1] - 1]);
    bytes
}

/// The last row starts where the counts do. Those rise too, so a decoder that takes them for indices finds nothing
/// out of order until it has left the signature.
pub fn too_many(set: &Parameters, source: &mut Source) -> Vec<u8> {
    let mut bytes = rising(set, source);
    let (omega, k) = (set.omega as u8, set.k as u8);
    let end = source.roll(&[omega + 1, omega + 1, omega + k, omega + k + 1, 0xff]);
    let first_row = if source.dice.u8(..4) == 0 { source.dice.usize(..set.k) } else { set.k - 1 };
    bytes[set.omega + first_row..].fill(end);
    bytes
}

/// Well-formed hints that fill their room. The indices rise from first to last, and only the last row is empty.
fn rising(set: &Parameters, source: &mut Source) -> Vec<u8> {
    let first = source.dice.usize(..=256 - set.omega);
    let indices = (first..first + set.omega).map(|index| index as u8);
    let ends = (1..=set.k).map(|row| (row * set.omega / (set.k - 1)).min(set.omega) as u8);
    indices.chain(ends).collect()
}

/// There is room for another hint, and some row has two.
fn few_rows(set: &Parameters, source: &mut Source) -> Vec<Vec<u8>> {
    let count = set.k + 1 + position(set.omega - set.k - 1, source);
    rows(set, count, source)
}

fn longest(rows: &mut [Vec<u8>]) -> &mut Vec<u8> {
    rows.iter_mut().max_by_key(|row| row.len()).expect("every parameter set has rows")
}
