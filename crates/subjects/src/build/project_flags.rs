//! Which of a project's own flags each of our builds takes.

use super::flavour::Flavour;
use crate::plan::Plan;
use crate::rustflags::key;
use crate::task::{Kind, Task};

/// Every flavour takes those that can change an answer. Only the plain one takes those that tune the code, since
/// the others are tuned for what they measure.
pub fn of(plan: &Plan, task: &Task, flavour: Flavour) -> Vec<String> {
    let (package, kind) = (&plan.graph.packages[task.package], task.work.kind);
    let common = plan.compilation.common_flags();
    let link_time = common.iter().find(|flag| key(flag) == "lto").cloned();
    let mut flags = if kind == Kind::Wrapper {
        common
    } else {
        plan.compilation.flags_for(&package.name, &package.version)
    };
    flags.retain(|flag| key(flag) != "lto");
    if task.work.is_build_time {
        flags.retain(|flag| key(flag) == "cfg");
        return flags;
    }
    // A generated harness is thousands of functions, and optimising those would take minutes.
    let is_harness = plan.has_interface && kind == Kind::Wrapper;
    if flavour != Flavour::Plain || plan.lightly_optimised || is_harness {
        flags.retain(|flag| !["opt-level", "codegen-units"].contains(&key(flag)));
    } else if let Some(link_time) = link_time.filter(|_| !plan.has_interface && kind != Kind::RunScript) {
        flags.push("-Cembed-bitcode=yes".to_owned());
        flags.extend((kind == Kind::Wrapper).then_some(link_time));
    }
    flags
}
