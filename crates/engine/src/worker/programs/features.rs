//! What a program covered, read from the guided builds' counters.

#![allow(unsafe_code)]

use std::num::NonZeroU32;

use crate::worker::counters;
use crate::worker::protocol::Hunk;

/// Nearly all counters are zero, so they are first looked at this many at a time.
const BLOCK: usize = 64;

/// A counter that a program hit, and a bit for about how often. Counters are numbered across all the subjects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub counter: u32,
    count: u8,
}

/// The features that a search has seen.
pub struct Features {
    regions: Vec<Region>,
    /// By counter.
    seen: Vec<u8>,
    hunks: Vec<Option<NonZeroU32>>,
    /// By whether a counter is near a change, and by its count.
    bits: [[u8; 256]; 2],
}

pub struct NewFeatures {
    pub features: Vec<Feature>,
    /// Some counter had never been hit at all.
    pub has_new_counter: bool,
}

struct Region {
    address: usize,
    length: usize,
    /// Of an old side, only these counters are read. The rest say what the new side's do.
    only: Option<Vec<usize>>,
}

impl Features {
    /// The subjects must be loaded. `near_changes` is by subject, in the order of their loading.
    pub fn new(near_changes: &[Vec<Hunk>], is_old_side: impl Fn(usize) -> bool) -> Self {
        let (mut regions, mut hunks, mut number) = (Vec::new(), Vec::new(), 0);
        for (at, (address, length)) in counters::regions().into_iter().enumerate() {
            let mut own = vec![None; length];
            for hunk in near_changes.get(at).into_iter().flatten() {
                number += 1;
                for &counter in hunk.iter().filter(|&&counter| (counter as usize) < length) {
                    own[counter as usize] = NonZeroU32::new(number);
                }
            }
            let only =
                is_old_side(at).then(|| (0..length).filter(|&counter| own[counter].is_some()).collect());
            regions.push(Region { address, length, only });
            hunks.append(&mut own);
        }
        let bits = [false, true].map(|is_near| std::array::from_fn(|count| bit(count as u8, is_near)));
        Features { regions, seen: vec![0; hunks.len()], hunks, bits }
    }

    /// `None` if the counter is far from any change.
    pub fn hunk_of(&self, counter: u32) -> Option<NonZeroU32> {
        self.hunks[counter as usize]
    }

    pub fn has_seen(&self, counter: u32) -> bool {
        self.seen[counter as usize] != 0
    }

    /// Clears the counters, and lists those that were hit, in order.
    pub fn take(&self, features: &mut Vec<Feature>) {
        features.clear();
        let mut first = 0;
        for region in &self.regions {
            // SAFETY: this region is ours, or a library announced it and is never unloaded. Its own threads may race
            // with us for a counter, and any byte is a valid count.
            let counts = unsafe { std::slice::from_raw_parts_mut(region.address as *mut u8, region.length) };
            let mut take_one = |at: usize, count: u8| {
                let bits = &self.bits[usize::from(self.hunks[first + at].is_some())];
                features.push(Feature { counter: (first + at) as u32, count: bits[usize::from(count)] });
            };
            match &region.only {
                Some(only) => drain_some(counts, only.iter().copied(), &mut take_one),
                None => drain_all(counts, &mut take_one),
            }
            first += region.length;
        }
    }

    /// Those that are new, which are now seen.
    pub fn note(&mut self, features: &[Feature]) -> Option<NewFeatures> {
        let is_new = |feature: &&Feature| self.seen[feature.counter as usize] & feature.count == 0;
        let features: Vec<Feature> = features.iter().filter(is_new).copied().collect();
        let has_new_counter = features.iter().any(|feature| self.seen[feature.counter as usize] == 0);
        features.iter().for_each(|feature| self.seen[feature.counter as usize] |= feature.count);
        (!features.is_empty()).then_some(NewFeatures { features, has_new_counter })
    }
}

/// Far from a change, fewer counts are told apart, which keeps the corpus small.
fn bit(count: u8, is_near_change: bool) -> u8 {
    1 << match (count, is_near_change) {
        (..=1, _) => 0,
        (..=3, true) => count - 1,
        (_, true) => (count.ilog2() as u8 + 1).min(7),
        (..=7, false) => 1,
        (_, false) => 2,
    }
}

fn drain_some(counts: &mut [u8], positions: impl Iterator<Item = usize>, hit: &mut impl FnMut(usize, u8)) {
    for at in positions {
        if counts[at] != 0 {
            hit(at, std::mem::take(&mut counts[at]));
        }
    }
}

fn drain_all(counts: &mut [u8], hit: &mut impl FnMut(usize, u8)) {
    let (length, blocks) = (counts.len(), counts.as_chunks_mut::<BLOCK>().0);
    for (block_at, block) in blocks.iter_mut().enumerate() {
        let words = block.as_chunks_mut::<8>().0;
        if words.iter().fold(0, |any, word| any | u64::from_le_bytes(*word)) == 0 {
            continue;
        }
        for (word_at, word) in words.iter_mut().enumerate() {
            let mut rest = u64::from_le_bytes(std::mem::take(word));
            while rest != 0 {
                let byte_at = rest.trailing_zeros() as usize / 8;
                hit(block_at * BLOCK + word_at * 8 + byte_at, (rest >> (8 * byte_at)) as u8);
                rest &= !(0xff << (8 * byte_at));
            }
        }
    }
    drain_some(counts, length - length % BLOCK..length, hit);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_counter_that_was_hit_is_listed_in_order_and_cleared() {
        let hits = [(0, 1), (7, 255), (8, 2), (63, 128), (64, 3), (128, 4), (130, 5)];
        let (mut counts, mut listed) = ([0; 131], Vec::new());
        hits.iter().for_each(|&(at, count)| counts[at] = count);
        drain_all(&mut counts, &mut |at, count| listed.push((at, count)));
        assert_eq!((listed, counts), (hits.to_vec(), [0; 131]));
    }
}
