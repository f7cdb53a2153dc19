//! The other processors that a subject can be built for, and the tools that each takes.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

/// A target of the compiler's, which an emulator can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub triple: &'static str,
    pub architecture: Architecture,
    /// It has no standard library, but only `core` and `alloc`.
    pub is_bare: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    Aarch64,
    /// ARMv6-M, which the Cortex-M0 has.
    Thumb,
    Riscv32,
    Wasm32,
}

/// A program that isn't Rust's own.
pub(crate) struct Tool {
    pub name: &'static str,
    /// In Debian and Ubuntu.
    packages: &'static str,
}

impl Processor {
    /// Those that the short names stand for.
    pub const USUAL: [Processor; 4] = [
        Processor::with_std("aarch64-unknown-linux-gnu", Architecture::Aarch64),
        Processor::bare("thumbv6m-none-eabi", Architecture::Thumb),
        Processor::bare("riscv32imac-unknown-none-elf", Architecture::Riscv32),
        Processor::with_std("wasm32-unknown-unknown", Architecture::Wasm32),
    ];
    const OTHERS: [Processor; 5] = [
        Processor::bare("aarch64-unknown-none", Architecture::Aarch64),
        Processor::bare("riscv32imc-unknown-none-elf", Architecture::Riscv32),
        Processor::bare("riscv32im-unknown-none-elf", Architecture::Riscv32),
        Processor::bare("riscv32i-unknown-none-elf", Architecture::Riscv32),
        Processor::bare("wasm32v1-none", Architecture::Wasm32),
    ];

    /// The SP1 zkVM, which only counts cycles. Its executor takes the place of an emulator.
    pub const SP1: Processor = Processor::with_std("riscv32im-risc0-zkvm-elf", Architecture::Riscv32);

    const fn with_std(triple: &'static str, architecture: Architecture) -> Self {
        Processor { triple, architecture, is_bare: false }
    }

    const fn bare(triple: &'static str, architecture: Architecture) -> Self {
        Processor { triple, architecture, is_bare: true }
    }

    /// There is no operating system to ask for random bytes.
    pub(crate) fn has_no_system(self) -> bool {
        self.is_bare || self.architecture == Architecture::Wasm32
    }

    /// An engine compiles WebAssembly again, so its instructions aren't those that run.
    pub fn can_be_traced(self) -> bool {
        self.architecture != Architecture::Wasm32
    }

    pub(crate) fn emulator(self) -> Tool {
        let qemu = |name| Tool { name, packages: "qemu-user" };
        match self.architecture {
            Architecture::Aarch64 => qemu("qemu-aarch64"),
            Architecture::Thumb => qemu("qemu-arm"),
            Architecture::Riscv32 => qemu("qemu-riscv32"),
            Architecture::Wasm32 => Tool { name: "node", packages: "nodejs" },
        }
    }

    /// `None` where Rust's own will do. It also compiles bundled C.
    pub(crate) fn linker(self) -> Option<Tool> {
        (self.architecture == Architecture::Aarch64 && !self.is_bare).then_some(Tool {
            name: "aarch64-linux-gnu-gcc",
            packages: "gcc-aarch64-linux-gnu libc6-dev-arm64-cross",
        })
    }
}

impl Architecture {
    fn short_name(self) -> &'static str {
        match self {
            Architecture::Aarch64 => "aarch64",
            Architecture::Thumb => "thumbv6m",
            Architecture::Riscv32 => "riscv32",
            Architecture::Wasm32 => "wasm32",
        }
    }
}

impl Tool {
    pub fn find(&self, processor: Processor) -> Result<PathBuf, Error> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found =
            std::env::split_paths(&path).map(|folder| folder.join(self.name)).find(|file| file.is_file());
        found.and_then(|file| std::path::absolute(file).ok()).ok_or(Error::NoTool {
            target: processor.triple,
            name: self.name,
            packages: self.packages,
        })
    }
}

/// The folders that hold a program and its parts, wherever it is installed.
pub(crate) fn folders_of(program: &std::path::Path) -> Vec<PathBuf> {
    let program = program.canonicalize().unwrap_or_else(|_| program.to_owned());
    let prefix = program.ancestors().nth(2).unwrap_or(&program);
    let parts = ["lib", "libexec", "aarch64-linux-gnu"].map(|part| prefix.join(part));
    parts.into_iter().chain(program.parent().map(PathBuf::from)).collect()
}

impl FromStr for Processor {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let is_it = |known: &Processor| [known.triple, known.architecture.short_name()].contains(&name);
        let all = || Processor::USUAL.into_iter().chain(Processor::OTHERS);
        all().find(is_it).ok_or_else(|| Error::Name {
            text: name.to_owned(),
            problem: format!(
                "is no target that dissent can run; choose from: {}",
                Vec::from_iter(all().map(|known| known.triple)).join(", ")
            ),
        })
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.triple)
    }
}

impl Serialize for Processor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.triple)
    }
}

impl<'de> Deserialize<'de> for Processor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
