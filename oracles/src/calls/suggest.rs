//! Puts what a subject compared an argument with in that argument's place.

use super::numbers::truncate;
use super::program::{Program, Term};
use super::strings::LONGEST;
use crate::interface::{Interface, Shape};

/// The places in one string that are tried.
const MOST_PLACES: usize = 3;
const MOST_SUGGESTED: usize = 6;

/// A comparison that came out unequal.
#[derive(Clone, Copy)]
pub enum Compared<'a> {
    Numbers { wanted: u64, found: u64, width: usize },
    Strings { wanted: &'a [u8], found: &'a [u8] },
}

/// A program for each of the first few places where `found` may have come from.
pub fn suggest(interface: &Interface, program: &Program, compared: Compared) -> Vec<Program> {
    let mut suggested = Vec::new();
    for (position, step) in program.steps.iter().enumerate() {
        let mut at = 0;
        step.visit(interface, &mut |shape, term| {
            for replacement in
                replacements(shape, term, compared).into_iter().take(MOST_SUGGESTED - suggested.len())
            {
                let mut changed = program.clone();
                changed.steps[position].replace(interface, at, replacement);
                suggested.push(changed);
            }
            at += 1;
        });
    }
    suggested
}

fn replacements(shape: &Shape, term: &Term, compared: Compared) -> Vec<Term> {
    match (shape, term, compared) {
        (
            &Shape::Integer { bits, is_size, .. },
            &Term::Number(number),
            Compared::Numbers { wanted, found, width },
        ) => {
            let is_it = truncate(number, 8 * width as u8) == truncate(found.into(), bits);
            let is_harmless = !is_size || wanted < 1 << 20;
            let near = [wanted, wanted.wrapping_add(1)].map(|near| Term::Number(truncate(near.into(), bits)));
            if is_it && is_harmless { near.into() } else { Vec::new() }
        }
        (Shape::Char, &Term::Number(code), Compared::Numbers { wanted, found, .. })
            if code == found.into() =>
        {
            Vec::from_iter(char::from_u32(wanted as u32).map(|_| Term::Number(wanted.into())))
        }
        (Shape::Text | Shape::Bytes { .. }, Term::Bytes(string), _) => {
            let fixed = matches!(shape, Shape::Bytes { length: Some(_), .. });
            let mut strings = edits(string, compared);
            strings.retain(|edit| {
                (!fixed || edit.len() == string.len())
                    && (*shape != Shape::Text || str::from_utf8(edit).is_ok())
            });
            strings.into_iter().map(Term::Bytes).collect()
        }
        _ => Vec::new(),
    }
}

fn edits(string: &[u8], compared: Compared) -> Vec<Vec<u8>> {
    let (wanted, found, width) = match compared {
        Compared::Strings { wanted, found } => return replaced(string, found, wanted),
        Compared::Numbers { wanted, found, width } => (wanted, found, width),
    };
    let mut edits = Vec::new();
    if width == 8 && found == string.len() as u64 && wanted <= LONGEST as u64 {
        // Distinct letters, so that a comparison of any part can be traced to its place.
        let filler = (b'a'..=b'z').cycle();
        let resized =
            |length: u64| string.iter().copied().chain(filler.clone()).take(length as usize).collect();
        edits.extend([wanted, wanted + 1].map(resized));
    }
    let length = (8 - (wanted | found).leading_zeros() as usize / 8).max(1);
    // A small value in a register of 64 bits is a count, and in one of 32 it may be a character.
    if length > 1 || width < 8 {
        edits.extend(replaced(string, &found.to_le_bytes()[..length], &wanted.to_le_bytes()[..length]));
    }
    if length > 1 {
        edits.extend(replaced(
            string,
            &found.to_be_bytes()[8 - length..],
            &wanted.to_be_bytes()[8 - length..],
        ));
    }
    if width > 1 {
        edits.extend(replaced(string, found.to_string().as_bytes(), wanted.to_string().as_bytes()));
    }
    edits
}

fn replaced(string: &[u8], found: &[u8], wanted: &[u8]) -> Vec<Vec<u8>> {
    let Some(&first) = found.first() else { return Vec::new() };
    let is_there =
        |&start: &usize| string[start] == first && string[start..].iter().take(found.len()).eq(found);
    let mut starts: Vec<usize> = (0..string.len()).filter(is_there).collect();
    if starts.len() > MOST_PLACES {
        starts.drain(MOST_PLACES - 1..starts.len() - 1);
    }
    starts
        .into_iter()
        .map(|start| [&string[..start], wanted, &string[start + found.len()..]].concat())
        .collect()
}
