//! What a subject's machine code holds, on x86-64.
//!
//! Hand-written assembly keeps tables among its code, and a breakpoint in one would change the subject's answers.
//! So only those bytes are decoded that control can reach from the start of a function.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::unmeasured::Unmeasured;
use crate::files;
use crate::worker::Division;

/// Whether this machine's code can be read, and given breakpoints.
pub const IS_SUPPORTED: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

const LIMIT_MIB: u64 = 2048;
/// What every Rust library links.
const RUNTIME_LIBRARIES: [&str; 7] =
    ["libc.so", "libm.so", "libdl.so", "librt.so", "libpthread.so", "libgcc_s.so", "ld-linux"];

/// Addresses are the file's own.
#[derive(Default)]
pub struct MachineCode {
    pub divisions: Vec<Division>,
    /// Where each straight run of instructions starts.
    pub blocks: BTreeSet<u64>,
    /// It has a `cpuid` instruction, so what it does may depend on the processor.
    pub asks_processor: bool,
    /// Some of its work may be done by a shared library of the system, whose code isn't read.
    pub links_system_library: bool,
}

impl MachineCode {
    pub fn of(library: &Path) -> Result<Self, Unmeasured> {
        files::read(library, LIMIT_MIB)
            .and_then(|bytes| Self::parse(&bytes))
            .map_err(|cause| Unmeasured::Broken(format!("its machine code is unreadable: {cause:#}")))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let file = object::File::parse(bytes)?;
        let text = file.section_by_name(".text").context("it has no .text")?;
        let functions = file.symbols().filter(|symbol| {
            symbol.kind() == SymbolKind::Text && symbol.section_index() == Some(text.index())
        });
        let functions: Vec<Range<u64>> = functions
            .map(|symbol| symbol.address()..symbol.address().saturating_add(symbol.size()))
            .collect();
        ensure!(!functions.is_empty(), "it has no symbols");
        let mut code = Self::decode(text.data()?, text.address(), &functions);
        for library in file.import_libraries()? {
            let name = library?.name();
            code.links_system_library |=
                !RUNTIME_LIBRARIES.iter().any(|own| name.starts_with(own.as_bytes()));
        }
        Ok(code)
    }

    /// `text` lies at the address `start`.
    fn decode(text: &[u8], start: u64, functions: &[Range<u64>]) -> Self {
        let ends: BTreeMap<u64, u64> =
            functions.iter().filter(|it| !it.is_empty()).map(|it| (it.start, it.end)).collect();
        let mut decoder = Decoder::new(64, text, DecoderOptions::NONE);
        let (mut code, mut is_decoded) = (MachineCode::default(), vec![false; text.len()]);
        let mut pending: Vec<Block> =
            functions.iter().map(|function| Block { address: function.start, is_in_switch: false }).collect();
        while let Some(Block { address, mut is_in_switch }) = pending.pop() {
            let offset = address.wrapping_sub(start) as usize;
            if offset >= text.len() || decoder.set_position(offset).is_err() {
                continue;
            }
            decoder.set_ip(address);
            code.blocks.insert(address);
            let around = ends.range(..=address).next_back().filter(|(_, end)| address < **end);
            let end = around.map_or(u64::MAX, |(_, end)| *end);
            while decoder.can_decode() && decoder.ip() < end {
                let offset = decoder.position();
                // In a switch the walk goes on over what is known, as the next arm may lie behind it.
                let is_new = !std::mem::replace(&mut is_decoded[offset], true);
                let instruction = decoder.decode();
                if instruction.is_invalid() || !(is_new || is_in_switch) {
                    break;
                }
                let target = instruction.near_branch_target();
                if is_new {
                    code.take_note(&instruction, &text[offset..][..instruction.len()]);
                    pending.extend((target != 0).then_some(Block { address: target, is_in_switch: false }));
                }
                let mnemonic = instruction.mnemonic();
                // A table of jumps may lead anywhere in the rest of the function.
                is_in_switch |= is_new && mnemonic == Mnemonic::Jmp && target == 0 && around.is_some();
                let never_goes_on =
                    matches!(mnemonic, Mnemonic::Jmp | Mnemonic::Ret | Mnemonic::Ud2 | Mnemonic::Int3);
                if never_goes_on || (target != 0 && mnemonic != Mnemonic::Call) {
                    if (is_in_switch || !never_goes_on) && decoder.ip() < end {
                        pending.push(Block { address: decoder.ip(), is_in_switch });
                    }
                    break;
                }
            }
        }
        code
    }

    fn take_note(&mut self, instruction: &Instruction, bytes: &[u8]) {
        match instruction.mnemonic() {
            Mnemonic::Div | Mnemonic::Idiv => self.divisions.push(Division {
                address: instruction.ip(),
                bytes: bytes.to_vec(),
                is_relative: instruction.is_ip_rel_memory_operand(),
            }),
            Mnemonic::Cpuid => self.asks_processor = true,
            _ => {}
        }
    }
}

/// A block that is still to be decoded.
struct Block {
    address: u64,
    /// It comes after an indirect jump in its function.
    is_in_switch: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of one function at 0x1000.
    fn divisions(code: &str) -> Vec<u64> {
        let text = hex::decode(code.replace(' ', "")).unwrap();
        let function = 0x1000..0x1000 + text.len() as u64;
        let code = MachineCode::decode(&text, 0x1000, &[function]);
        let offsets: BTreeSet<u64> = code.divisions.iter().map(|it| it.address - 0x1000).collect();
        assert_eq!(offsets.len(), code.divisions.len());
        offsets.into_iter().collect()
    }

    #[test]
    fn a_division_is_found_where_control_reaches_and_nowhere_else() {
        let table: [(&str, &str, &[u64]); 7] = [
            ("each width and sign", "f6f1 66f7f1 f7f9 48f7f1 c3", &[0, 2, 5, 7]),
            ("a product", "f7e1 c3", &[]),
            ("a constant with a division's bytes", "b8f7f1f7f1 c3", &[]),
            ("a table after the return", "c3 f7f1", &[]),
            ("a table that is jumped over", "eb02 f7f1 f7f6 c3", &[4]),
            ("both ways of a branch", "7403 f7f1 c3 f7f6 c3", &[2, 5]),
            ("the arms of a switch, around known code", "7405 ffe0 f7f1 c3 c3 f7f6 c3", &[4, 8]),
        ];
        for (name, code, expected) in table {
            assert_eq!(divisions(code), expected, "{name}");
        }
    }
}
