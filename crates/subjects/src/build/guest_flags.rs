//! The compiler's flags for a crate that is built for another processor.

use crate::plan::Plan;
use crate::processor::Architecture;
use crate::task::Kind;
use crate::toolchain::Kit;

/// As much as a native program has.
const WASM_STACK_BYTES: usize = 8 << 20;

/// `is_ours` is for the crate around the adapter, and for the runtime of a generated harness.
pub fn of(kit: &Kit, plan: &Plan, kind: Kind, is_ours: bool) -> Vec<String> {
    let mut flags = kit.flags.clone();
    if let Some(facade) = kit.facade.as_ref().filter(|_| is_ours) {
        flags.push(format!("--extern=std={}", facade.display()));
    }
    if kind != Kind::Wrapper {
        return flags;
    }
    if plan.has_interface {
        flags.push("--cfg=dissent_harness".to_owned());
    }
    if let Some(linker) = &kit.linker {
        // A static program needs no libraries of the other system's, and lies where its file says.
        flags.push(format!("-Clinker={}", linker.display()));
        flags.extend(["-Ctarget-feature=+crt-static", "-Crelocation-model=static"].map(String::from));
    }
    if kit.processor.architecture == Architecture::Wasm32 {
        flags.push(format!("-Clink-arg=-zstack-size={WASM_STACK_BYTES}"));
    }
    flags
}

/// `None` for a subject that is a library.
pub fn program_suffix(kit: Option<&Kit>) -> Option<&'static str> {
    kit.map(|kit| if kit.processor.architecture == Architecture::Wasm32 { ".wasm" } else { "" })
}
