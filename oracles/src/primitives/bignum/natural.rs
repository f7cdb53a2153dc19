//! Natural numbers of any size, by the schoolbook methods. num-bigint is a subject, so the model can't use it.

use std::cmp::Ordering;

/// Limbs of 64 bits, the least significant first. The last is never zero, so equal numbers have equal limbs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Natural(Vec<u64>);

pub const LIMB_BITS: usize = 64;

impl Natural {
    pub const ZERO: Natural = Natural(Vec::new());

    pub fn from_limbs(mut limbs: Vec<u64>) -> Self {
        while limbs.last() == Some(&0) {
            limbs.pop();
        }
        Natural(limbs)
    }

    pub fn small(number: u64) -> Self {
        Self::from_limbs(vec![number])
    }

    pub fn power_of_two(exponent: usize) -> Self {
        let mut limbs = vec![0; exponent / LIMB_BITS + 1];
        limbs[exponent / LIMB_BITS] = 1 << (exponent % LIMB_BITS);
        Natural(limbs)
    }

    pub fn all_ones(bits: usize) -> Self {
        Natural(vec![u64::MAX; bits.div_ceil(LIMB_BITS)]).low_bits(bits)
    }

    /// The most significant byte comes first.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let limb = |chunk: &[u8]| chunk.iter().fold(0, |limb, &byte| limb << 8 | u64::from(byte));
        Self::from_limbs(bytes.rchunks(8).map(limb).collect())
    }

    /// The most significant byte comes first, and isn't zero. So zero has no bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_padded_bytes(0)
    }

    /// With zeros in front, if there would be fewer than `length` bytes.
    pub fn to_padded_bytes(&self, length: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(length.max(8 * self.0.len()));
        for limb in &self.0 {
            bytes.extend_from_slice(&limb.to_le_bytes());
        }
        bytes.resize(length.max(self.bits().div_ceil(8)), 0);
        bytes.reverse();
        bytes
    }

    pub fn limbs(&self) -> &[u64] {
        &self.0
    }

    /// Zero, past the last.
    pub fn limb(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    pub fn bit(&self, index: usize) -> bool {
        self.limb(index / LIMB_BITS) >> (index % LIMB_BITS) & 1 == 1
    }

    /// How many bits it takes to write.
    pub fn bits(&self) -> usize {
        self.0.last().map_or(0, |top| self.0.len() * LIMB_BITS - top.leading_zeros() as usize)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_one(&self) -> bool {
        self.0 == [1]
    }

    /// The number modulo 2 to the power of `count`.
    pub fn low_bits(&self, count: usize) -> Self {
        let mut limbs = self.0[..count.div_ceil(LIMB_BITS).min(self.0.len())].to_vec();
        if let Some(partial) = limbs.get_mut(count / LIMB_BITS) {
            *partial &= (1 << (count % LIMB_BITS)) - 1;
        }
        Self::from_limbs(limbs)
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.widened(self.0.len().max(other.0.len()) + 1);
        add_multiple(&mut sum, &other.0, 1);
        Self::from_limbs(sum)
    }

    /// `None` if the difference is negative.
    pub fn minus(&self, other: &Self) -> Option<Self> {
        let mut difference = self.widened(self.0.len().max(other.0.len()));
        let borrow = subtract_multiple(&mut difference, &other.0, 1);
        (borrow == 0).then(|| Self::from_limbs(difference))
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = vec![0; self.0.len() + other.0.len()];
        for (at, &factor) in other.0.iter().enumerate() {
            add_multiple(&mut product[at..=at + self.0.len()], &self.0, factor);
        }
        Self::from_limbs(product)
    }

    pub fn shifted_left(&self, amount: usize) -> Self {
        let whole = amount / LIMB_BITS;
        let mut limbs = vec![0; whole + self.0.len() + 1];
        add_multiple(&mut limbs[whole..], &self.0, 1 << (amount % LIMB_BITS));
        Self::from_limbs(limbs)
    }

    pub fn shifted_right(&self, amount: usize) -> Self {
        let limb = |at: usize| (join(self.limb(at + 1), self.limb(at)) >> (amount % LIMB_BITS)) as u64;
        Self::from_limbs((amount / LIMB_BITS..self.0.len()).map(limb).collect())
    }

    fn widened(&self, limbs: usize) -> Vec<u64> {
        let mut widened = vec![0; limbs];
        widened[..self.0.len()].copy_from_slice(&self.0);
        widened
    }
}

impl Ord for Natural {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.len().cmp(&other.0.len()).then_with(|| self.0.iter().rev().cmp(other.0.iter().rev()))
    }
}

impl PartialOrd for Natural {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Adds `factor` times `limbs` to `total`, which is no shorter, and returns what is carried out of it.
pub fn add_multiple(total: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for at in 0..total.len() {
        let limb = if at < limbs.len() { limbs[at] } else { 0 };
        let sum = u128::from(limb) * u128::from(factor) + u128::from(total[at]) + u128::from(carry);
        total[at] = sum as u64;
        carry = (sum >> LIMB_BITS) as u64;
    }
    carry
}

/// Takes `factor` times `limbs` from `total`, which is no shorter, and returns what had to be borrowed.
pub fn subtract_multiple(total: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    let mut borrow = 0;
    for at in 0..total.len() {
        let limb = if at < limbs.len() { limbs[at] } else { 0 };
        let owed = u128::from(limb) * u128::from(factor) + u128::from(borrow);
        let (left, is_short) = total[at].overflowing_sub(owed as u64);
        total[at] = left;
        borrow = (owed >> LIMB_BITS) as u64 + u64::from(is_short);
    }
    borrow
}

pub fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << LIMB_BITS | u128::from(low)
}
