//! The borrow checker's rules, applied as a program runs: which values may borrow from which, and which must
//! go before one is used. It holds no value itself.
//!
//! It knows only that a type has a lifetime, so it assumes every loan that such a value could hold.

/// A set of slots.
pub type Set = u128;

pub const MOST_SLOTS: usize = Set::BITS as usize;

/// What a value may borrow from.
#[derive(Clone, Copy, Default)]
pub struct Loans {
    all: Set,
    /// Those of them that it may borrow mutably.
    exclusive: Set,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Shared,
    Exclusive,
    Move,
}

/// How long a reference to a slot's value lasts.
#[derive(Clone, Copy, PartialEq)]
pub enum Span {
    Call,
    /// The result or another argument may keep it.
    Lent,
    /// The value may keep a reference to itself.
    Forever,
}

#[derive(Default)]
pub struct Slots {
    loans: Vec<Loans>,
    live: Set,
    /// Those whose types have a lifetime, and so can take in a loan.
    borrowing: Set,
    /// Of the step in hand.
    arguments: Vec<Argument>,
    /// All that those arguments are or borrow from.
    pinned: Loans,
}

struct Argument {
    /// The loans that the call can copy from it.
    gives: Loans,
    /// The values that the call can put loans into, through it.
    takes: Set,
}

impl Slots {
    /// A slot for a value that the step in hand has made. `None` if there is no room.
    pub fn add(&mut self, may_borrow: bool) -> Option<usize> {
        let slot = Some(self.loans.len()).filter(|&slot| slot < MOST_SLOTS)?;
        let given = self.arguments.iter().fold(Loans::default(), |sum, argument| sum.with(argument.gives));
        self.loans.push(if may_borrow { given } else { Loans::default() });
        self.live |= 1 << slot;
        self.borrowing |= Set::from(may_borrow) << slot;
        Some(slot)
    }

    /// Makes the slot an argument of the step in hand. Returns the slots that must be dropped first, or `None`
    /// if the borrow checker would refuse.
    pub fn claim(&mut self, slot: usize, access: Access, span: Span) -> Option<Set> {
        let own: Set = 1 << slot;
        let is_shared = access == Access::Shared;
        let conflicts = |loans: Loans| own & if is_shared { loans.exclusive } else { loans.all } != 0;
        let doomed = self.with_borrowers(self.select(conflicts));
        if self.live & own == 0 || conflicts(self.pinned) || doomed & (self.pinned.all | own) != 0 {
            return None;
        }
        let (held, loan) = (self.loans[slot], Loans { all: own, exclusive: if is_shared { 0 } else { own } });
        self.pinned = self.pinned.with(held).with(loan);
        self.arguments.push(Argument {
            gives: if span == Span::Call { held } else { held.with(loan) },
            takes: (held.all | own) & self.borrowing,
        });
        if span == Span::Forever {
            self.loans[slot] = held.with(loan);
        }
        if access == Access::Move {
            self.live &= !own;
        }
        Some(doomed)
    }

    /// Each argument may have taken in the loans of the others. Call it however the step ended.
    pub fn end_step(&mut self) {
        for (at, taker) in self.arguments.iter().enumerate().filter(|(_, argument)| argument.takes != 0) {
            let others = self.arguments.iter().enumerate().filter(|(other, _)| *other != at);
            let given = others.fold(Loans::default(), |sum, (_, giver)| sum.with(giver.gives));
            for slot in members(taker.takes) {
                self.loans[slot] = self.loans[slot].with(given);
            }
        }
        self.arguments.clear();
        self.pinned = Loans::default();
    }

    /// Frees the next of the `doomed` that nothing borrows from. Once there is none, those that are left borrow
    /// from each other: they are given up, and must never be dropped.
    pub fn release(&mut self, doomed: Set) -> Option<usize> {
        let lent = members(self.live).fold(0, |lent, slot| lent | self.loans[slot].all);
        let free = doomed & self.live & !lent;
        let next = free.checked_ilog2().map(|slot| slot as usize);
        self.live &= !next.map_or(doomed, |slot| 1 << slot);
        next
    }

    fn select(&self, is_chosen: impl Fn(Loans) -> bool) -> Set {
        members(self.live).filter(|&slot| is_chosen(self.loans[slot])).fold(0, |set, slot| set | 1 << slot)
    }

    /// With all that borrow from them, at any remove.
    fn with_borrowers(&self, mut set: Set) -> Set {
        while set != 0 {
            let wider = set | self.select(|loans| loans.all & set != 0);
            if std::mem::replace(&mut set, wider) == wider {
                break;
            }
        }
        set
    }
}

impl Loans {
    fn with(self, other: Loans) -> Loans {
        Loans { all: self.all | other.all, exclusive: self.exclusive | other.exclusive }
    }
}

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(slot)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs one step, and returns what it dooms.
    fn step(
        slots: &mut Slots,
        arguments: &[(usize, Access, Span)],
        result_borrows: Option<bool>,
    ) -> Option<Set> {
        let claim = |&(slot, access, span)| {
            let doomed = slots.claim(slot, access, span)?;
            while slots.release(doomed).is_some() {}
            Some(doomed)
        };
        let doomed = arguments.iter().map(claim).sum::<Option<Set>>();
        result_borrows.filter(|_| doomed.is_some()).map(|may_borrow| slots.add(may_borrow));
        slots.end_step();
        doomed
    }

    /// Slot 0 owns, and slot 1 borrows from it.
    fn lent(access: Access) -> Slots {
        let mut slots = Slots::default();
        step(&mut slots, &[], Some(false));
        step(&mut slots, &[(0, access, Span::Lent)], Some(true));
        slots
    }

    #[test]
    fn using_an_owner_ends_the_loans_that_conflict() {
        use Access::*;
        for (loan, usage, doomed) in
            [(Shared, Shared, 0), (Shared, Exclusive, 0b10), (Shared, Move, 0b10), (Exclusive, Shared, 0b10)]
        {
            assert_eq!(step(&mut lent(loan), &[(0, usage, Span::Call)], None), Some(doomed));
        }
    }

    #[test]
    fn one_call_gets_no_two_arguments_that_conflict() {
        let (owner, moved) = ((0, Access::Exclusive, Span::Call), (1, Access::Move, Span::Call));
        for arguments in [[owner, owner], [moved, owner], [owner, moved], [moved, moved]] {
            assert_eq!(step(&mut lent(Access::Shared), &arguments, None), None);
        }
    }

    #[test]
    fn a_loan_follows_a_value_that_is_moved_or_put_into_another() {
        let mut slots = lent(Access::Shared);
        step(&mut slots, &[(1, Access::Move, Span::Call)], Some(true));
        step(&mut slots, &[], Some(true));
        step(&mut slots, &[(3, Access::Exclusive, Span::Lent)], Some(true));
        step(&mut slots, &[(4, Access::Exclusive, Span::Call), (2, Access::Shared, Span::Call)], None);
        assert_eq!(step(&mut slots, &[(0, Access::Move, Span::Call)], None), Some(0b11100));
    }

    #[test]
    fn borrowers_are_released_first_and_a_cycle_never() {
        let mut slots = lent(Access::Shared);
        step(&mut slots, &[], Some(true));
        step(&mut slots, &[(2, Access::Shared, Span::Forever)], None);
        assert_eq!(std::iter::from_fn(|| slots.release(Set::MAX)).collect::<Vec<_>>(), [1, 0]);
    }
}
