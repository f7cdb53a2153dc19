//! The custom mutator.

use dissent_oracles::{Family, Generator};

/// The first bytes of an input choose the operation, the route and the construction.
const CHOICES: usize = 8;

/// Changes `buffer[..length]` and returns the new length, at most `limit`. `bytewise` is libFuzzer's own
/// mutator, which keeps the largest share since it alone knows the dictionary and the traced comparisons.
pub fn mutate(
    buffer: &mut [u8],
    length: usize,
    limit: usize,
    seed: u32,
    bytewise: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    let mut dice = fastrand::Rng::with_seed(seed.into());
    match dice.u8(..8) {
        0..2 => Generator::fresh(&mut buffer[..limit], &mut dice),
        2 if (1..=limit).contains(&length) => {
            buffer[dice.usize(..length.min(CHOICES))] = dice.u8(..);
            length
        }
        _ => bytewise(buffer, length, limit),
    }
}

/// Now and then hands `buffer[..length]` to a member that joined the family late, as mutation would seldom
/// spell its ending. Returns the new length.
pub fn readdress(family: &Family, buffer: &mut [u8], length: usize, seed: u32) -> usize {
    let mut dice = fastrand::Rng::with_seed((!seed).into());
    if family.latecomers().is_empty() || dice.u8(..4) > 0 {
        return length;
    }
    let start = family.route(&buffer[..length]).1.len();
    let ending = family.ending(dice.usize(family.latecomers()));
    let Some(room) = buffer.get_mut(start..start + ending.len()) else { return length };
    room.copy_from_slice(&ending);
    start + ending.len()
}
