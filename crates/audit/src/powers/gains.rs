//! Sets what new code can do against what the old could. These are pure functions over lists of uses.

use std::collections::HashMap;

use dissent_results::Power;
use dissent_source::{Target, Use};
use dissent_subjects::is_compilers_tool;

use crate::shelf::Held;

/// The uses of each grave power that the old code didn't have.
pub fn of_library(old: &[Held], new: &[Held]) -> Vec<Held> {
    let (old, new) = (grave(old), grave(new));
    let mut gains = Vec::new();
    for power in Power::ALL {
        let had: Vec<&Use> = old.iter().map(|it| &it.usage).filter(|it| it.power == power).collect();
        let is_sure = had.iter().any(|usage| !usage.is_doubtful);
        let is_gain = |usage: &Use| match power {
            // Code that couldn't be read before may have changed.
            Power::Unread => !had.iter().any(|it| (&it.what, &it.digest) == (&usage.what, &usage.digest)),
            _ => had.is_empty() || (!is_sure && !usage.is_doubtful),
        };
        gains.extend(
            new.iter().filter(|it| it.usage.power == power && is_gain(&it.usage)).map(|&it| it.clone()),
        );
    }
    gains
}

/// What in build-time code is off the allow-list, and the old code didn't have. With no old code, all that is off it.
pub fn of_build(old: &[Held], new: &[Held]) -> Vec<Held> {
    let (old, new) = (extraordinary(old), extraordinary(new));
    let mut gains = of_library(&old, &new);
    let is_link = |held: &&Held| held.usage.power == Power::Foreign;
    if !old.iter().any(|held| is_link(&held)) {
        gains.extend(new.iter().filter(is_link).cloned());
    }
    for held in new_targets(&old, &new) {
        gains.extend((!gains.contains(&held)).then_some(held));
    }
    gains
}

/// A power that was there mustn't hide a new program, host or path, nor one more that is computed.
pub fn new_targets(old: &[Held], new: &[Held]) -> Vec<Held> {
    let mut gains = Vec::new();
    for power in [Power::Network, Power::Process, Power::File] {
        let [old, new] =
            [old, new].map(|uses| Vec::from_iter(uses.iter().filter(|it| it.usage.power == power)));
        let is_new = |target: &Target| old.iter().all(|it| it.usage.target != *target);
        let named =
            new.iter().filter(|it| matches!(it.usage.target, Target::Named(_)) && is_new(&it.usage.target));
        gains.extend(named.map(|&it| it.clone()));

        let [old, new] = [old, new].map(|uses| {
            Vec::from_iter(
                uses.into_iter()
                    .filter(|it| it.usage.target == Target::Computed && !it.usage.is_doubtful)
                    .cloned(),
            )
        });
        if new.len() > old.len() {
            gains.extend(unmatched(&old, &new));
        }
    }
    gains
}

/// The uses that have no twin in the old code, by the text of their lines.
pub fn unmatched(old: &[Held], new: &[Held]) -> Vec<Held> {
    fn key(held: &Held) -> (Power, &str, &str) {
        (held.usage.power, &held.usage.what, &held.usage.source)
    }
    let mut twins: HashMap<(Power, &str, &str), usize> = HashMap::new();
    old.iter().for_each(|held| *twins.entry(key(held)).or_default() += 1);
    let mut rest = Vec::new();
    for held in new {
        match twins.get_mut(&key(held)).filter(|count| **count > 0) {
            Some(count) => *count -= 1,
            None => rest.push(held.clone()),
        }
    }
    rest
}

/// What fails even in a crate that the project chose: all that could connect, or start more than a compiler's tools.
pub fn beyond_compiling(build_code: &[Held]) -> Vec<Held> {
    let is_beyond = |Held { usage, .. }: &Held| match (usage.power, &usage.target) {
        (Power::Process, Target::Named(program)) => !is_compilers_tool(program),
        (Power::Process, _) => true,
        (Power::Network, _) => !usage.is_doubtful,
        (Power::SystemCall, _) => true,
        (Power::Unread, _) => usage.digest.is_some(),
        _ => false,
    };
    extraordinary(build_code).into_iter().filter(is_beyond).collect()
}

/// An import or a type says nothing that the calls don't, and `unsafe` alone does nothing.
pub fn extraordinary(uses: &[Held]) -> Vec<Held> {
    let is_off_the_list = |Held { usage, .. }: &&Held| match (usage.power, &usage.target) {
        (_, Target::Ordinary) | (Power::Unsafe, _) => false,
        (_, Target::Given) => !usage.is_doubtful && !usage.is_preliminary,
        _ => true,
    };
    uses.iter().filter(is_off_the_list).cloned().collect()
}

fn grave(uses: &[Held]) -> Vec<&Held> {
    uses.iter().filter(|held| held.usage.power.is_grave()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Such as `process:cc file:? file:~`, where `?` is computed, `=` is ordinary and `~` is doubtful.
    fn uses(text: &str) -> Vec<Held> {
        let one = |word: &str| {
            let (power, name) = word.split_once(':').unwrap();
            let power = Power::ALL.into_iter().find(|it| it.name() == power).unwrap();
            let target = match name {
                "?" => Target::Computed,
                "=" => Target::Ordinary,
                "~" => Target::Given,
                _ => Target::Named(name.to_owned()),
            };
            let usage = Use { target, is_doubtful: name == "~", ..Use::new(power, name, "lib.rs", 1) };
            Held { holder: 0, usage }
        };
        text.split_whitespace().map(one).collect()
    }

    #[test]
    fn a_library_gains_only_a_power_that_it_lacked() {
        let table = [
            ("", "file:a unsafe:x foreign:x", "file:a"),
            ("file:a", "file:a file:b network:c", "network:c"),
            ("file:~", "file:~ file:b", "file:b"),
            ("file:~", "file:~ file:~", ""),
            ("unread:dlsym", "unread:dlsym unread:macro", "unread:macro"),
        ];
        for (old, new, gained) in table {
            assert_eq!(of_library(&uses(old), &uses(new)), uses(gained), "{old} to {new}");
        }
    }

    #[test]
    fn build_time_code_also_gains_by_each_new_program_or_path() {
        let table = [
            ("", "process:= file:= environment:= unsafe:x", ""),
            ("process:=", "process:= process:cc", "process:cc"),
            ("process:cc", "process:cc process:sh", "process:sh"),
            ("process:cc process:?", "process:? process:cc process:cc", ""),
            ("process:?", "process:? process:?", "process:?"),
            ("file:/usr", "file:$HOME/.ssh", "file:$HOME/.ssh"),
            ("environment:CC", "environment:CC environment:CXX", ""),
            ("", "foreign:?", "foreign:?"),
        ];
        for (old, new, gained) in table {
            assert_eq!(of_build(&uses(old), &uses(new)), uses(gained), "{old} to {new}");
        }
    }

    #[test]
    fn a_chosen_crate_may_compile_and_read_and_no_more() {
        let code = uses("process:cc process:$AR file:/usr environment:X process:curl process:? network:host");
        assert_eq!(beyond_compiling(&code), uses("process:curl process:? network:host"));
    }
}
