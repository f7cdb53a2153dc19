//! How much a search really did, for each operation of each subject.

use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Tally {
    pub comparisons: u64,
    /// Those of them in which some subject answered `ok`.
    pub successes: u64,
    /// By subject and operation. Old sides aren't counted.
    pub counts: BTreeMap<(usize, u16), Counts>,
}

/// What came of one case for one subject. A case that it can't take has no mark.
#[derive(Clone, Copy)]
pub enum Mark {
    ComparedOk,
    ComparedOther,
    /// It answered, and what it is held to didn't.
    AloneOk,
    AloneOther,
    /// It wasn't given the case, which looks like one that killed it.
    Withheld,
}

/// The cases of each [`Mark`].
#[derive(Clone, Copy, Default)]
pub struct Counts(pub [u64; Mark::COUNT]);

impl Tally {
    pub fn count_comparison(&mut self, is_accepted: bool) {
        self.comparisons += 1;
        self.successes += u64::from(is_accepted);
    }

    pub fn mark(&mut self, subject: usize, operation: u16, mark: Mark) {
        self.counts.entry((subject, operation)).or_default().0[mark as usize] += 1;
    }

    pub fn add(&mut self, other: Tally) {
        self.comparisons = self.comparisons.saturating_add(other.comparisons);
        self.successes = self.successes.saturating_add(other.successes);
        for (key, counts) in other.counts {
            let own = self.counts.entry(key).or_default();
            *own = own.plus(counts);
        }
    }

    pub fn of(&self, subject: usize, operation: u16) -> Counts {
        self.counts.get(&(subject, operation)).copied().unwrap_or_default()
    }
}

impl Mark {
    pub const COUNT: usize = 5;

    #[inline]
    pub fn of_answer(is_compared: bool, is_ok: bool) -> Self {
        match (is_compared, is_ok) {
            (true, true) => Mark::ComparedOk,
            (true, false) => Mark::ComparedOther,
            (false, true) => Mark::AloneOk,
            (false, false) => Mark::AloneOther,
        }
    }
}

impl Counts {
    pub fn answered(self) -> u64 {
        self.sum(&[Mark::ComparedOk, Mark::ComparedOther, Mark::AloneOk, Mark::AloneOther])
    }

    pub fn compared(self) -> u64 {
        self.sum(&[Mark::ComparedOk, Mark::ComparedOther])
    }

    pub fn accepted(self) -> u64 {
        self.sum(&[Mark::ComparedOk, Mark::AloneOk])
    }

    pub fn withheld(self) -> u64 {
        self.sum(&[Mark::Withheld])
    }

    pub fn plus(self, other: Counts) -> Counts {
        Counts(std::array::from_fn(|at| self.0[at].saturating_add(other.0[at])))
    }

    /// A subject can write any number on the board, so nothing here may overflow.
    fn sum(self, marks: &[Mark]) -> u64 {
        marks.iter().fold(0, |sum: u64, &mark| sum.saturating_add(self.0[mark as usize]))
    }
}
