//! Whether a changed constant is one that the crates above name.

use dissent_engine::campaign::Lineup;
use dissent_oracles::calls::{Interface, Program, Shape, Step, Term};
use dissent_oracles::{Caller, Case, PLAIN};
use dissent_results::Finding;
use dissent_subjects::Flavour;

use super::dependents::Words;

/// The function of a program that only reads one of the crate's free constants.
pub fn only_constant(lineup: &Lineup, case: &Case) -> Option<usize> {
    let [step] = &lineup.program(case)?.steps[..] else { return None };
    let function = &lineup.interface()?.functions[step.function];
    (function.is_choice_of_constants() && !function.is_member).then_some(step.function)
}

pub fn constants_of(lineup: &Lineup, finding: &Finding) -> Option<usize> {
    only_constant(lineup, &finding.call.case(lineup.spec()).ok()?)
}

/// Many constants share a function, and a finding shows only one of them.
pub fn named_constants_differ(
    lineup: &Lineup,
    interface: &Interface,
    function: usize,
    words: &Words,
) -> bool {
    let [Shape::Choice(options)] = &interface.functions[function].arguments[..] else {
        return interface.functions[function].mentions.iter().any(|word| words.by_path.contains(word));
    };
    let mut probes = lineup.probes(Flavour::Plain);
    for (at, option) in (0..).zip(options) {
        let Shape::Form { text: path, .. } = option else { return true };
        if path.rsplit("::").next().is_none_or(|name| words.by_path.contains(name)) {
            let step =
                Step::new(interface, 0, function, vec![Term::Choice(at, Box::new(Term::Form(Vec::new())))]);
            let case = Program { steps: vec![step] }.case(interface);
            let [old, new] = [0, lineup.subjects.len() - 1].map(|side| probes.call(side, &case, PLAIN));
            if old != new || !old.is_ok() {
                return true;
            }
        }
    }
    probes.check().is_err()
}
