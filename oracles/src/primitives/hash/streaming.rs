//! The routes by which a message reaches a hash or a MAC piece by piece.

use crate::case::Case;
use crate::source::Source;
use crate::spec::Field;

/// `clone` carries on with a copy after each piece. `reset` and `reuse` first feed `earlier`, and
/// then reset the state, or finish it in a way that resets it.
pub const ROUTES: [&str; 5] = ["plain", "stream", "clone", "reset", "reuse"];
pub fn chunks_field() -> Field {
    Field::numbers("chunks").only_on(&["stream", "clone"])
}

pub fn earlier_field() -> Field {
    Field::bytes("earlier").only_on(&["reset", "reuse"])
}

/// Adds those two fields to a case.
pub fn finish(case: Case, route: u16, block: usize, source: &mut Source) -> Case {
    match route {
        1 | 2 => case.numbers(&pieces(block, source)).bytes(&[]),
        3 | 4 => case.numbers(&[]).bytes(&source.up_to(3 * block)),
        _ => plain(case),
    }
}

pub fn plain(case: Case) -> Case {
    case.numbers(&[]).bytes(&[])
}

/// Sizes to cut by. Some leave a buffer just short of full, just full or just over, and some fill it again.
pub fn pieces(block: usize, source: &mut Source) -> Vec<usize> {
    let mut sizes = source.chunks();
    let mut before = 0;
    for size in &mut sizes {
        let near = (block * source.dice.usize(1..=3) + source.dice.usize(..3)) - 1;
        match source.dice.u8(..6) {
            0 => *size = near,
            1 => *size = near.saturating_sub(before % block),
            2 => *size = source.dice.usize(..=block),
            _ => {}
        }
        before += *size;
    }
    sizes
}
