//! A guest's machine code.

use dissent_subjects::{Architecture, Guest};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind};

use super::instruction::{self, Effect, Instruction};
use crate::files;
use crate::timing::unmeasured::Unmeasured;

const PROGRAM_LIMIT_MIB: u64 = 2048;
/// The function through which a guest makes every call.
const DOOR: &str = "dissent_call";

pub struct Code {
    pub architecture: Architecture,
    /// Where a trace begins.
    pub door: u32,
    pub(super) sections: Vec<Section>,
}

pub struct Section {
    pub address: u32,
    pub bytes: Vec<u8>,
}

/// The instruction that ends a run of others.
#[derive(Clone, Copy)]
pub struct Exit {
    pub address: u32,
    /// Present for a call.
    pub return_address: Option<u32>,
}

impl Code {
    pub fn of(guest: &Guest) -> Result<Self, Unmeasured> {
        let unreadable = |cause: String| Unmeasured::Broken(format!("its program is unreadable: {cause}"));
        let bytes = files::read(&guest.program, PROGRAM_LIMIT_MIB)
            .map_err(|cause| unreadable(format!("{cause:#}")))?;
        let file = object::File::parse(&*bytes).map_err(|cause| unreadable(cause.to_string()))?;
        let door = file.symbol_by_name(DOOR).ok_or_else(|| unreadable(format!("it lacks {DOOR}")))?;
        let mut sections = Vec::new();
        for section in file.sections().filter(|section| section.kind() == SectionKind::Text) {
            let bytes = section.data().map_err(|cause| unreadable(cause.to_string()))?.to_vec();
            sections.push(Section { address: section.address() as u32, bytes });
        }
        // The lowest bit of a symbol marks Thumb code.
        Ok(Code { architecture: guest.processor.architecture, door: door.address() as u32 & !1, sections })
    }

    pub fn at(&self, address: u32) -> Option<Instruction> {
        let rest = self.sections.iter().find_map(|section| {
            section
                .bytes
                .get(address.checked_sub(section.address)? as usize..)
                .filter(|rest| !rest.is_empty())
        })?;
        let word = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
        Some(instruction::decode(self.architecture, u32::from_le_bytes(word)))
    }

    /// The first call or jump from this address on.
    pub fn exit_after(&self, mut address: u32) -> Option<Exit> {
        loop {
            let Instruction { length, effect } = self.at(address)?;
            match effect {
                Effect::Call => return Some(Exit { address, return_address: Some(address + length) }),
                Effect::Jump => return Some(Exit { address, return_address: None }),
                _ => address += length,
            }
        }
    }
}
