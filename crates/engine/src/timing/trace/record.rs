//! Reads QEMU's log of one call.

use std::time::Duration;

use anyhow::{Result, bail};
use dissent_oracles::Status;
use dissent_subjects::process::interrupted;
use dissent_subjects::{Architecture, Error, Guest, GuestCall, Logged, Logging};

use super::code::Code;
use super::instruction::{Effect, Operand};
use crate::timing::unmeasured::Unmeasured;

/// For each line of the log.
const PATIENCE: Duration = Duration::from_secs(60);
/// A trace that keeps so many takes 400 MB, and some minutes to record.
const MOST_STEPS: usize = 50_000_000;

/// A block of instructions, or a single one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub address: u32,
    /// For a single load, store or division: a digest of the registers that decide its time. Otherwise zero.
    pub operands: u32,
}

pub struct Recording {
    /// Of single instructions, only those that can [tell something](Window::is_telling).
    pub steps: Vec<Step>,
    /// With those that weren't kept.
    pub steps_run: u64,
    pub status: Status,
}

/// The steps of the call, out of all that the program runs.
struct Window<'a> {
    code: &'a Code,
    logging: Logging,
    previous: u32,
    /// The address at which the call ends, while it runs.
    end: Option<u32>,
    steps: Vec<Step>,
    steps_run: u64,
}

/// The log's last word on each register.
#[derive(Default)]
struct Registers {
    values: [u64; 32],
    counter: u32,
}

/// In a fresh process, so that the heap and every table that is made on first use are alike each time.
pub fn record(guest: &Guest, code: &Code, call: &GuestCall, logging: Logging) -> Result<Recording> {
    let mut process = guest.start(Some(logging))?;
    process.send(call);
    let mut window = Window::new(code, logging);
    let mut registers = Registers::default();
    loop {
        let step = match process.next(PATIENCE) {
            _ if interrupted() => bail!(Error::Interrupted),
            Logged::Answer(outcome) if outcome.status.is_fatal() => {
                bail!(Unmeasured::Crashed(outcome.detail))
            }
            Logged::Answer(_) if window.steps.is_empty() => {
                bail!(Unmeasured::Broken("QEMU's log has a form that we don't know".to_owned()))
            }
            Logged::Answer(outcome) => {
                return Ok(Recording {
                    steps: window.steps,
                    steps_run: window.steps_run,
                    status: outcome.status,
                });
            }
            Logged::Line(line) if logging == Logging::Registers => {
                registers.read(code.architecture, line).then(|| registers.step(code))
            }
            Logged::Line(line) => block_address(line).map(|address| Step { address, operands: 0 }),
        };
        window.extend(step);
        if window.steps.len() > MOST_STEPS {
            bail!(Unmeasured::TooLongToTrace);
        }
    }
}

impl<'a> Window<'a> {
    fn new(code: &'a Code, logging: Logging) -> Self {
        Window { code, logging, previous: 0, end: None, steps: Vec::new(), steps_run: 0 }
    }

    fn extend(&mut self, step: Option<Step>) {
        let Some(step) = step else { return };
        if step.address == self.code.door && self.steps.is_empty() {
            self.end = self.code.exit_after(self.previous).and_then(|exit| exit.return_address);
        }
        self.end.take_if(|end| *end == step.address);
        if self.end.is_some() {
            self.steps_run += 1;
            if self.logging != Logging::Registers || self.is_telling(step) {
                self.steps.push(step);
            }
        }
        self.previous = step.address;
    }

    /// Most instructions are arithmetic, which has nothing to compare, unless it shows where a jump has led.
    fn is_telling(&self, step: Step) -> bool {
        let effect = |address: u32| self.code.at(address).map(|instruction| instruction.effect);
        let follows_jump = matches!(effect(self.previous), None | Some(Effect::Call | Effect::Jump));
        follows_jump || effect(step.address) != Some(Effect::Other)
    }
}

/// From a line such as `Trace 0: 0x7f10 [00000000/000200f4/00000000/00000000] name`.
pub fn block_address(line: &[u8]) -> Option<u32> {
    let second = line.strip_prefix(b"Trace ")?.split(|&byte| byte == b'/').nth(1)?;
    Some(hexadecimal(second)? as u32)
}

impl Registers {
    /// Takes one line of a dump. Returns whether that was its last register.
    fn read(&mut self, architecture: Architecture, line: &[u8]) -> bool {
        let mut words = line.split(|&byte| byte == b' ' || byte == b'=').filter(|word| !word.is_empty());
        let mut is_whole = false;
        while let Some((name, value)) = words.next().zip(words.next().and_then(hexadecimal)) {
            match (architecture, name) {
                (Architecture::Thumb, b"R15") => (self.counter, is_whole) = (value as u32, true),
                (_, b"PC" | b"pc") => self.counter = value as u32,
                (_, b"SP") => (self.values[31], is_whole) = (value, true),
                (_, [b'R' | b'X' | b'x', rest @ ..]) => {
                    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).take(2);
                    let number = digits.fold(0, |number, digit| 10 * number + usize::from(digit - b'0'));
                    self.values[number % 32] = value;
                    is_whole = number == 31;
                }
                _ => {}
            }
        }
        is_whole
    }

    fn step(&self, code: &Code) -> Step {
        let value = |operand: Operand| {
            let whole = self.values[usize::from(operand.register)];
            if operand.is_narrow { whole & u64::from(u32::MAX) } else { whole }
        };
        let values = match code.at(self.counter).map(|instruction| instruction.effect) {
            Some(Effect::Access(base, index)) => [value(base), index.map_or(0, value)],
            Some(Effect::Divide(dividend, divisor)) => [value(dividend), value(divisor)],
            _ => return Step { address: self.counter, operands: 0 },
        };
        let digest = xxhash_rust::xxh3::xxh3_64_with_seed(&values[0].to_le_bytes(), values[1]);
        Step { address: self.counter, operands: digest as u32 }
    }
}

fn hexadecimal(digits: &[u8]) -> Option<u64> {
    u64::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use super::super::code::Section;
    use super::*;

    #[test]
    fn arithmetic_is_counted_but_kept_only_where_a_jump_leads() {
        let [call, add, load, branch, back] =
            [0x9400_0000_u32, 0x8b00_0000, 0x3862_6820, 0x5400_0001, 0xd65f_03c0];
        let words = [call, add, add, add, load, add, branch, add, add, back];
        let section =
            Section { address: 0, bytes: words.iter().flat_map(|word| word.to_le_bytes()).collect() };
        let code = Code { architecture: Architecture::Aarch64, door: 8, sections: vec![section] };
        let mut window = Window::new(&code, Logging::Registers);
        for address in [0, 8, 12, 16, 20, 24, 28, 32, 36, 4] {
            window.extend(Some(Step { address, operands: 0 }));
        }
        let kept: Vec<u32> = window.steps.iter().map(|step| step.address).collect();
        assert_eq!((kept, window.steps_run), (vec![8, 16, 24, 28, 36], 8));
    }

    #[test]
    fn each_processors_dump_is_read_and_ends_once() {
        let dumps = [
            (
                Architecture::Thumb,
                "R00=00000001 R01=0000002a\nR12=00000000 R15=000200f4\nPSR=00000030 ---- T usr32",
            ),
            (
                Architecture::Aarch64,
                " PC=00000000000200f4 X00=01 X01=2a\nX30=00  SP=40\nPSTATE=40000000 -Z-- EL0t",
            ),
            (
                Architecture::Riscv32,
                " pc       000200f4\n x0/zero  00 x1/ra    0000002a\n x30/t5   00 x31/t6   00",
            ),
        ];
        for (architecture, dump) in dumps {
            let mut registers = Registers::default();
            let ends = dump.lines().filter(|line| registers.read(architecture, line.as_bytes())).count();
            assert_eq!((ends, registers.counter, registers.values[1]), (1, 0x200f4, 42), "{architecture:?}");
        }
    }

    #[test]
    fn a_blocks_line_gives_the_guests_address_and_not_the_emulators() {
        assert_eq!(
            block_address(b"Trace 0: 0x7f10 [00000480/000200f4/00000000/00000200] a::b"),
            Some(0x200f4)
        );
        assert_eq!(block_address(b"something/ab/that it printed"), None);
    }
}
