//! Decodes one function's mapping: its source regions, and the arithmetic on counters that says
//! how often each ran. The layout is LLVM's "Code Coverage Mapping Format".

use std::cmp::Reverse;

use super::reader::Reader;
use super::sums::Region;
use crate::error::Error;

pub const WHAT: &str = "coverage map of a function";

pub struct Mapping {
    /// Indices into the table of the function's compilation unit.
    pub files: Vec<u64>,
    expressions: Vec<[u64; 2]>,
    /// No two overlap.
    pub pieces: Vec<Piece>,
}

pub struct Piece {
    /// An index into the mapping's files.
    pub file: usize,
    pub region: Region,
    term: u64,
}

impl Mapping {
    pub fn decode(encoded: &[u8]) -> Result<Mapping, Error> {
        let mut reader = Reader::new(encoded, WHAT);
        // Lists grow as they are read, so a false length runs out of bytes before it costs memory.
        let mut mapping = Mapping { files: Vec::new(), expressions: Vec::new(), pieces: Vec::new() };
        for _ in 0..reader.leb128()? {
            mapping.files.push(reader.leb128()?);
        }
        for _ in 0..reader.leb128()? {
            mapping.expressions.push([reader.leb128()?, reader.leb128()?]);
        }
        for file in 0..mapping.files.len() {
            let pieces = disjoint(regions(&mut reader)?).into_iter();
            mapping.pieces.extend(pieces.map(|(region, term)| Piece { file, region, term }));
        }
        Ok(mapping)
    }

    /// How often each piece ran. A function that was never instantiated has no counters.
    pub fn counts(&self, counters: Option<&[u64]>) -> Result<Vec<u64>, Error> {
        let operands = vec![None; self.expressions.len()];
        let mut terms = Terms { counters, expressions: &self.expressions, operands };
        // A panic leaves a function between two counters, so a difference can be negative.
        let counts = self.pieces.iter().map(|piece| Some(terms.evaluate(piece.term)?.max(0).unsigned_abs()));
        counts.collect::<Option<_>>().ok_or(Error::Malformed(WHAT))
    }
}

/// One file's regions, each with its term.
fn regions(reader: &mut Reader) -> Result<Vec<(Region, u64)>, Error> {
    let mut line = 0u64;
    let mut regions = Vec::new();
    for _ in 0..reader.leb128()? {
        let term = reader.leb128()?;
        // A zero term's spare bits mark other kinds of region, which only unstable options add.
        if term & 3 == 0 && term != 0 {
            return Err(reader.malformed());
        }
        line = line.saturating_add(reader.leb128()?);
        let start = (line, reader.leb128()?);
        let end = (line.saturating_add(reader.leb128()?), reader.leb128()?);
        regions.push((Region { start, end }, term));
    }
    Ok(regions)
}

/// Cuts inner regions out of those around them, so that counts can be summed by place.
fn disjoint(mut regions: Vec<(Region, u64)>) -> Vec<(Region, u64)> {
    regions.sort_by_key(|(region, _)| (region.start, Reverse(region.end)));
    let mut pieces = Vec::new();
    let mut open: Vec<(Region, u64)> = Vec::new();
    let mut start = (0, 0);
    let last = (u64::MAX, u64::MAX);
    for next in regions.into_iter().chain([(Region { start: last, end: last }, 0)]) {
        while let Some(&(region, term)) = open.last() {
            let end = region.end.min(next.0.start);
            if start < end {
                pieces.push((Region { start, end }, term));
                start = end;
            }
            if region.end > end {
                break;
            }
            open.pop();
        }
        start = next.0.start;
        open.push(next);
    }
    pieces
}

/// A term's low two bits say whether the rest is nothing, a counter, or an expression whose two
/// operands are to be subtracted or added.
struct Terms<'a> {
    counters: Option<&'a [u64]>,
    expressions: &'a [[u64; 2]],
    /// The values of each expression's operands, once known.
    operands: Vec<Option<[i64; 2]>>,
}

impl Terms<'_> {
    /// `None` for an index out of range or a cycle. Keeps its own stack, as chains can be long.
    fn evaluate(&mut self, term: u64) -> Option<i64> {
        let mut pending = vec![term];
        while let Some(&top) = pending.last() {
            if self.known(top).is_some() {
                pending.pop();
                continue;
            }
            if top & 3 < 2 || pending.len() > self.expressions.len() {
                return None;
            }
            let index = usize::try_from(top >> 2).ok()?;
            let [left, right] = *self.expressions.get(index)?;
            match (self.known(left), self.known(right)) {
                (Some(left), Some(right)) => self.operands[index] = Some([left, right]),
                (None, _) => pending.push(left),
                (_, None) => pending.push(right),
            }
        }
        self.known(term)
    }

    fn known(&self, term: u64) -> Option<i64> {
        let index = usize::try_from(term >> 2).ok()?;
        let operands = || *self.operands.get(index)?;
        match term & 3 {
            0 => Some(0),
            1 => self.counters.map_or(Some(0), |counters| counters.get(index).map(|&count| count as i64)),
            2 => operands().map(|[left, right]| left.saturating_sub(right)),
            _ => operands().map(|[left, right]| left.saturating_add(right)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_can_count_the_difference_of_two_counters() {
        let mapping = Mapping::decode(&[1, 1, 1, 1, 5, 1, 2, 3, 1, 0, 9]).unwrap();
        assert_eq!(mapping.pieces[0].region, Region { start: (3, 1), end: (3, 9) });
        assert_eq!(mapping.counts(Some(&[7, 2])).unwrap(), [5]);
    }

    #[test]
    fn an_inner_region_is_cut_out_of_the_outer_one() {
        let columns = |start, end| Region { start: (1, start), end: (1, end) };
        assert_eq!(
            disjoint(vec![(columns(1, 9), 5), (columns(3, 4), 0)]),
            [(columns(1, 3), 5), (columns(3, 4), 0), (columns(4, 9), 5)]
        );
    }

    #[test]
    fn an_expression_that_contains_itself_is_malformed() {
        let result = Mapping::decode(&[1, 1, 1, 2, 2, 1, 2, 3, 1, 0, 9]).unwrap().counts(Some(&[]));
        assert!(matches!(result, Err(Error::Malformed(_))));
    }
}
