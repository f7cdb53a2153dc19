//! Sets two traces side by side, and finds where they part.
//!
//! After a branch has gone two ways, what follows in that function may differ only because of it. So both traces
//! are taken up again where the function returns, which is the one place that is surely the same in both.

use std::collections::BTreeSet;

use dissent_results::SiteKind;

use super::code::Code;
use super::instruction::Effect;
use super::record::Step;

/// A place where two traces differ.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parting {
    pub kind: SiteKind,
    /// The instruction, then an address within each call that led to it.
    pub stack: Vec<u32>,
}

#[derive(Default)]
pub struct Alignment {
    pub partings: BTreeSet<Parting>,
    /// Of the first trace's steps.
    pub steps_compared: usize,
}

#[derive(Clone)]
struct Cursor<'a> {
    code: &'a Code,
    steps: &'a [Step],
    return_addresses: Vec<u32>,
}

pub fn align(code: &Code, first: &[Step], second: &[Step]) -> Alignment {
    let mut alignment = Alignment::default();
    let mut one = Cursor { code, steps: first, return_addresses: Vec::new() };
    let mut second = second;
    while let ([step, rest @ ..], [other, other_rest @ ..]) = (one.steps, second) {
        alignment.steps_compared += 1;
        if step.operands != other.operands {
            let is_division = matches!(code.at(step.address).map(|it| it.effect), Some(Effect::Divide(..)));
            let kind = if is_division { SiteKind::Division } else { SiteKind::Address };
            alignment.partings.insert(one.parting(kind, step.address));
        }
        if rest.first().map(|next| next.address) == other_rest.first().map(|next| next.address) {
            one.advance();
            second = other_rest;
            continue;
        }
        let branch = code.exit_after(step.address).map_or(step.address, |exit| exit.address);
        alignment.partings.insert(one.parting(SiteKind::Branch, branch));
        let mut two = Cursor { steps: second, ..one.clone() };
        for depth in (0..=one.return_addresses.len()).rev() {
            one.leave(depth);
            two.leave(depth);
            if one.address() == two.address() && one.return_addresses == two.return_addresses {
                break;
            }
        }
        second = two.steps;
    }
    alignment
}

impl Cursor<'_> {
    fn address(&self) -> Option<u32> {
        self.steps.first().map(|step| step.address)
    }

    fn advance(&mut self) {
        let Some((step, rest)) = self.steps.split_first() else { return };
        self.steps = rest;
        let Some(next) = self.address() else { return };
        // The emulator also ends a block where a page does, or after each instruction.
        let is_before_exit = |exit: u32| step.address < next && next <= exit;
        let is_next_instruction = || {
            self.code.at(step.address).is_some_and(|it| {
                !matches!(it.effect, Effect::Call | Effect::Jump) && next == step.address + it.length
            })
        };
        if is_next_instruction() {
            return;
        }
        match self.code.exit_after(step.address) {
            Some(exit) if is_before_exit(exit.address) => {}
            Some(exit) if exit.return_address.is_some() => self.return_addresses.extend(exit.return_address),
            // Thumb code also makes long jumps by `bl`, and those never return.
            _ => {
                let returned = self.return_addresses.iter().rposition(|&address| address == next);
                self.return_addresses.truncate(returned.unwrap_or(usize::MAX));
            }
        }
    }

    /// Goes on until fewer calls than this are unfinished, or the trace ends.
    fn leave(&mut self, depth: usize) {
        while !self.steps.is_empty() && self.return_addresses.len() >= depth {
            self.advance();
        }
    }

    fn parting(&self, kind: SiteKind, address: u32) -> Parting {
        let calls = self.return_addresses.iter().rev().map(|address| address - 1);
        Parting { kind, stack: [address].into_iter().chain(calls).collect() }
    }
}

#[cfg(test)]
mod tests {
    use dissent_subjects::Architecture;

    use super::super::code::Section;
    use super::*;

    const CALL: u32 = 0x9400_0000;
    const BRANCH: u32 = 0x5400_0001;
    const LOAD: u32 = 0x3862_6820;
    const RETURN: u32 = 0xd65f_03c0;

    /// A function that makes a call, loads and branches; and at 20, one that branches and loads.
    fn partings(first: &[(u32, u32)], second: &[(u32, u32)]) -> Vec<(SiteKind, Vec<u32>)> {
        let words = [CALL, LOAD, BRANCH, LOAD, RETURN, BRANCH, LOAD, BRANCH, RETURN];
        let section =
            Section { address: 0, bytes: words.iter().flat_map(|word| word.to_le_bytes()).collect() };
        let code = Code { architecture: Architecture::Aarch64, door: 0, sections: vec![section] };
        let steps = |steps: &[(u32, u32)]| -> Vec<Step> {
            steps.iter().map(|&(address, operands)| Step { address, operands }).collect()
        };
        let found = align(&code, &steps(first), &steps(second)).partings;
        found.into_iter().map(|parting| (parting.kind, parting.stack)).collect()
    }

    #[test]
    fn equal_traces_never_part() {
        let trace = [(0, 0), (20, 0), (24, 7), (28, 0), (32, 0), (4, 1), (8, 0), (16, 0)];
        assert_eq!(partings(&trace, &trace), []);
    }

    #[test]
    fn a_branch_hides_the_rest_of_its_function_and_nothing_in_its_caller() {
        let once = [(0, 0), (20, 0), (28, 0), (32, 0), (4, 1), (8, 0), (16, 0)];
        let twice =
            [(0, 0), (20, 0), (24, 7), (28, 0), (24, 8), (28, 0), (32, 0), (4, 2), (8, 0), (12, 0), (16, 0)];
        let expected =
            [(SiteKind::Branch, vec![8]), (SiteKind::Branch, vec![20, 3]), (SiteKind::Address, vec![4])];
        assert_eq!(partings(&once, &twice), expected);
        assert_eq!(partings(&twice, &once), expected);
    }

    #[test]
    fn a_block_is_laid_to_the_branch_that_ends_it() {
        let found =
            partings(&[(0, 0), (20, 0), (24, 0), (32, 0), (4, 0)], &[(0, 0), (20, 0), (24, 0), (20, 0)]);
        assert_eq!(found, [(SiteKind::Branch, vec![28, 3])]);
    }
}
