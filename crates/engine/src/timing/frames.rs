//! From an address in an ELF file, for any processor, to the lines that it was compiled from.

use std::path::{Path, PathBuf};

use super::unmeasured::Unmeasured;

/// One function on a stack, inlined or not.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub function: String,
    /// Empty for code that has no debug information.
    pub path: PathBuf,
    /// Zero if the compiler gave it none.
    pub line: usize,
}

/// The debug information of one file.
pub struct Symbols(addr2line::Loader);

impl Symbols {
    pub fn of(file: &Path) -> Result<Self, Unmeasured> {
        addr2line::Loader::new(file)
            .map(Symbols)
            .map_err(|cause| Unmeasured::Broken(format!("its debug information is unreadable: {cause}")))
    }

    /// The functions that the instruction at this address lies in, the innermost first. There is always one.
    ///
    /// The address is the file's own, wherever that was loaded. For a return address, give the one before it.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        let mut frames = Vec::new();
        if let Ok(mut found) = self.0.find_frames(address) {
            while let Ok(Some(frame)) = found.next() {
                let name = frame.function.as_ref().and_then(|function| function.demangle().ok());
                let location = frame.location.as_ref();
                frames.push(Frame {
                    function: name.map_or_else(|| self.symbol(address), Into::into),
                    path: location.and_then(|location| location.file).unwrap_or_default().into(),
                    line: location.and_then(|location| location.line).unwrap_or(0) as usize,
                });
            }
        }
        if frames.is_empty() {
            frames.push(Frame { function: self.symbol(address), path: PathBuf::new(), line: 0 });
        }
        frames
    }

    fn symbol(&self, address: u64) -> String {
        let name = self.0.find_symbol(address).unwrap_or_default();
        addr2line::demangle_auto(name.into(), None).into()
    }
}
