//! The words of findings about leaks and costs.

use dissent_results::{CostShift, Finding, GrowthRate, Observation, Parsed, SLIGHT_LEAK_NS};

use super::evidence;
use crate::page::nanoseconds;
use crate::page::{plural, thousands};

pub const WHY_COST_MATTERS: &str = "A change of cost that the changelog doesn't explain is work added or a check \
    dropped. It is a hint, and no fault in itself.";
pub const WHAT_WORST_MEANS: &str =
    "That is the 90th percentile, with warm or evicted caches, whichever is slower. Slower inputs may exist.";
pub const UNSIZED_LEAK: &str =
    "Its size is too uncertain to fail on; allow more --time, or use a quieter machine.";
pub const NOT_SHOWN_TO_GROW: &str = "It was seen only on the new side. Timed in turn with the old side, it wasn't \
    shown to be larger, so it doesn't fail. `dissent leak` measures each side for longer.";

/// The size and the methods are a part of the summary, so that no view can leave them out.
pub fn leaks(finding: &Finding) -> String {
    match finding.timing.as_ref().and_then(evidence::leak_in_brief) {
        Some(brief) => format!("leaks, {brief}"),
        None => "leaks".to_owned(),
    }
}

pub fn why_leaks_matter(secret: &str) -> String {
    format!(
        "The time taken, or the memory touched, depends on `{secret}`. Where that is a secret, someone who can \
         measure either learns about it."
    )
}

pub fn slight_leak(is_taint_clean: bool) -> String {
    let taint = if is_taint_clean {
        "Taint found nothing, so it is taken for the processor's own dependence on data."
    } else {
        "A processor's own dependence on data is that small, but so is a table look-up. Taint, which tells them \
         apart, didn't run."
    };
    format!("It isn't shown to be over {SLIGHT_LEAK_NS} ns, and doesn't fail. {taint}")
}

pub fn slight_leak_in_unseen_code() -> String {
    format!(
        "It isn't shown to be over {SLIGHT_LEAK_NS} ns, and doesn't fail. A processor's own dependence on data is \
         that small, but so is a table look-up. Taint, which tells them apart, may not have seen this back end."
    )
}

pub fn changes_cost(shift: CostShift, laxer: Option<&str>) -> String {
    let change = match shift {
        CostShift::Steeper => "slows down more steeply as its input grows".to_owned(),
        CostShift::Flatter => "slows down less steeply as its input grows".to_owned(),
        CostShift::Ratio(ratio) if ratio > 1.0 => format!("takes {:.0}% longer", (ratio - 1.0) * 100.0),
        CostShift::Ratio(ratio) => format!("takes {:.0}% less time", (1.0 - ratio) * 100.0),
    };
    match laxer {
        Some(class) => format!("{change}, and accepts what it used to reject ({class})"),
        None => change,
    }
}

pub fn growth(rate: &GrowthRate) -> String {
    let [old, new] = [rate.old_ns, rate.new_ns].map(crate::page::nanoseconds);
    let times = format!(
        "With an argument of about {} bytes or items, the call took {old} and takes {new}.",
        rate.size
    );
    match rate.exponents {
        Some([old, new]) => format!(
            "{times} Its time grew as n^{old:.1}, and grows as n^{new:.1}, so a long input can tie it up."
        ),
        None => times,
    }
}

pub fn takes_at_worst(taken_ns: f64, finding: &Finding) -> String {
    let taken = format!("takes {} on the slowest input found", nanoseconds(taken_ns));
    match finding.timing.as_ref().and_then(|evidence| evidence.deadline_ns) {
        Some(deadline_ns) => {
            let side = if taken_ns > deadline_ns { "over" } else { "within" };
            format!("{taken}, {side} the deadline of {}", nanoseconds(deadline_ns))
        }
        None => taken,
    }
}

pub fn observation(observation: &Observation) -> String {
    match *observation {
        Observation::Threads { elsewhere, cores, left } => format!(
            "{:.0}% of its CPU time is on other threads, {cores:.1} cores are busy, and {} stayed behind",
            100.0 * elsewhere,
            plural(left, "thread")
        ),
        Observation::Parsing { old, new } => format!("old: {}; new: {}", parsed(old), parsed(new)),
        Observation::NativeInstructions { old, new } => {
            format!("instructions on the processor itself: {} → {}", thousands(old), thousands(new))
        }
        Observation::Instructions { worst, random, inputs } => format!(
            "{} instructions, against at most {} on {} random inputs",
            thousands(worst),
            thousands(random),
            thousands(inputs)
        ),
    }
}

fn parsed(parsed: Option<Parsed>) -> String {
    match parsed {
        Some(Parsed { parsing_ns, rest_ns }) => {
            format!("{} to parse and {} for the rest", nanoseconds(parsing_ns), nanoseconds(rest_ns))
        }
        None => "too few rounds to time parsing apart".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Kind;
    use dissent_results::{Evidence, Interval, Measured, Site, SiteKind};

    use super::*;

    #[test]
    fn a_leak_is_summed_up_with_its_methods_and_its_size() {
        let leak = Measured {
            fixed: "zero".to_owned(),
            rival: None,
            size_ns: Some(Interval { estimate: 0.21, low: 0.12, high: 0.3 }),
            view: "typical".to_owned(),
            old_size_ns: None,
            welch_t: None,
            percentiles_ns: None,
        };
        let [package, file, function, source] = Default::default();
        let site = Site { kind: SiteKind::Branch, package, file, line: 1, function, source, opt_level: None };
        let division = Site { kind: SiteKind::Division, ..site.clone() };
        let table = [
            (Some(leak.clone()), vec![], "leaks, by timing: +0.21 ns (+0.12 to +0.30)"),
            (None, vec![site.clone()], "leaks, by taint: in 1 place, with no size by the clock"),
            (None, vec![division], "leaks, by division: in 1 place, with no size by the clock"),
            (Some(leak), vec![site], "leaks, by timing and by taint: +0.21 ns (+0.12 to +0.30), in 1 place"),
        ];
        for (leak, sites, expected) in table {
            let timing = Some(Evidence { leak, sites, ..Evidence::default() });
            assert_eq!(
                leaks(&Finding { timing, ..Finding::bare(String::new(), Kind::Leak, "", "") }),
                expected
            );
        }
    }
}
