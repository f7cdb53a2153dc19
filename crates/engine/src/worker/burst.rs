//! Many small changes to one short case, or a few new cases, between two of libFuzzer's inputs.
//!
//! Where a call takes a tenth of a microsecond, libFuzzer's bookkeeping and the model cost many times
//! what the subjects do. So most cases skip both: the subjects' answers are only set against each
//! other, and coverage is looked at once for the whole burst. A disagreement goes to the judge, and
//! a burst that reaches new code goes to libFuzzer, case by case.

use dissent_oracles::{Case, Filler, Generator, Spec};

use super::counters::Counters;

const CASES: usize = 64;
const GENERATED_CASES: usize = 32;
const LONGEST_INPUT: usize = 128;
const LONGEST_CASE: usize = 80;

pub struct Burst {
    pub cases: Vec<Case>,
    filler: Filler,
    /// What generated cases came from.
    inputs: Vec<Vec<u8>>,
    counters: Counters,
    /// A case, and the field of it to change.
    parent: Option<(Case, usize)>,
    dice: fastrand::Rng,
}

impl Burst {
    /// The subjects must be loaded.
    pub fn new(filler: Filler, seed: u64) -> Self {
        Burst {
            cases: vec![Case::new(0); CASES],
            filler,
            inputs: Vec::new(),
            counters: Counters::new(),
            parent: None,
            dice: fastrand::Rng::with_seed(!seed),
        }
    }

    /// Makes the next cases, if it can. `last` is the fuzzer's latest.
    pub fn refill(&mut self, generator: &Generator, spec: &Spec, last: &Case) -> bool {
        if self.filler == Filler::Mutants {
            return self.derive(spec, last);
        }
        self.inputs.resize(GENERATED_CASES, Vec::new());
        self.cases.clear();
        for input in &mut self.inputs {
            input.resize(LONGEST_INPUT, 0);
            let length = Generator::fresh(input, &mut self.dice);
            input.truncate(length);
            let case = generator.case(input);
            if self.filler == Filler::GeneratedForEachRoute {
                self.cases.extend(generator.by_other_routes(&case));
            }
            self.cases.push(case);
        }
        true
    }

    /// The fuzzer's inputs that give these cases.
    pub fn inputs(&self) -> Vec<Vec<u8>> {
        match self.filler {
            Filler::Mutants => self.cases.iter().map(Generator::spell).collect(),
            Filler::Generated | Filler::GeneratedForEachRoute => self.inputs.clone(),
        }
    }

    /// Fills the burst with mutants of this case, or of the last one that was short enough.
    fn derive(&mut self, spec: &Spec, case: &Case) -> bool {
        let fields = || spec.operation_of(case).byte_fields().filter(|&index| !case.field(index).is_empty());
        let count = if case.wire().len() <= LONGEST_CASE { fields().count() } else { 0 };
        if let Some(index) = fields().take(count).nth(self.dice.usize(..count.max(1))) {
            self.parent = Some((case.clone(), index));
        }
        let Some((case, index)) = self.parent.as_ref().map(|(case, index)| (case, *index)) else {
            return false;
        };
        for mutant in &mut self.cases {
            let (field, roll) = (mutant.become_copy(case, index), self.dice.u64(..).to_le_bytes());
            for &[how, place, value, other] in &roll.as_chunks().0[..1 + usize::from(roll[0] >> 7)] {
                let [place, other] = [place, other].map(|byte| usize::from(byte) * field.len() / 256);
                field[place] = match how % 4 {
                    0 => value,
                    1 => field[other],
                    _ => field[place] ^ 1 << (value % 8),
                };
            }
        }
        true
    }

    /// Whether code has run that no burst ran before. It clears the counters, which libFuzzer would
    /// otherwise credit to its own input.
    pub fn reached_new_code(&mut self) -> bool {
        self.counters.show_news(|count| count.min(1))
    }
}
