//! Chooses the next input: a mutation, a fresh one, or one that a subject's own comparisons suggest.
//!
//! The last is the "input-to-state" idea of Redqueen (NDSS 2019). Where a subject compared some of
//! the input with something else, that something is put in its place. A magic value then falls in a
//! handful of cases, which matters most where each case costs a signature.

use std::collections::{HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};

use dissent_oracles::{Case, Generator, Spec};
use memchr::memmem;

use super::compares::{self, Numbers};

/// A longer suggestion is tried and not kept, as it would slow every later mutation.
const LONGEST_KEPT: usize = 512;
const LONGEST_FIELD: u64 = 1 << 20;
/// One ordinary case in this many has its comparisons traced.
const SAMPLE: u32 = 32;
/// The longest chain of suggestions, each from the last. A trigger checked byte by byte needs one a byte.
const DEEPEST: u32 = 64;
const MOST_QUEUED: usize = 512;
const MOST_KEYS: usize = 1 << 16;

pub struct Mutator {
    spec: &'static Spec,
    words: Vec<Vec<u8>>,
    dice: fastrand::Rng,
    queue: VecDeque<(Vec<u8>, u32)>,
    /// How often each comparison has been met.
    met: HashMap<u64, u32>,
    next: Turn,
}

/// What is to be done with the input that libFuzzer tests next.
#[derive(Default)]
pub struct Turn {
    /// It comes from the mutator, and not from a corpus that is being loaded.
    pub is_mutation: bool,
    /// Set if it is to be traced: how many suggestions led to it.
    pub depth: Option<u32>,
    /// An input to test in its place, and not to keep.
    pub stand_in: Option<Vec<u8>>,
}

impl Mutator {
    pub fn new(spec: &'static Spec, words: Vec<Vec<u8>>, seed: u64) -> Self {
        let dice = fastrand::Rng::with_seed(seed);
        Mutator { spec, words, dice, queue: VecDeque::new(), met: HashMap::new(), next: Turn::default() }
    }

    pub fn turn(&mut self) -> Turn {
        std::mem::take(&mut self.next)
    }

    /// Changes the input at the start of `buffer`, and returns its new length.
    pub fn mutate(&mut self, generator: &Generator, buffer: &mut [u8], size: usize) -> usize {
        self.next.is_mutation = true;
        self.next.depth = (self.dice.u32(..SAMPLE) == 0).then_some(0);
        let roll = self.dice.u8(..32);
        let suggestion = if self.dice.bool() { self.queue.pop_front() } else { None };
        let input = match (suggestion, roll) {
            (Some((input, depth)), _) => {
                self.next.depth = Some(depth);
                input
            }
            (None, 0..8) => return Generator::fresh(buffer, &mut self.dice),
            (None, 8..12) if !self.words.is_empty() => self.with_word(&generator.case(&buffer[..size])),
            (None, 12) => self.with_mutated_field(&generator.case(&buffer[..size])),
            (None, _) => match generator.spelled_out(&buffer[..size]) {
                Some(case) => self.with_mutated_field(&case),
                None => return libfuzzer_sys::fuzzer_mutate(buffer, size, buffer.len().min(size + 64)),
            },
        };
        if input.len() > LONGEST_KEPT.min(buffer.len()) {
            self.next.stand_in = Some(input);
            return size.max(1);
        }
        buffer[..input.len()].copy_from_slice(&input);
        input.len()
    }

    /// Has these inputs tried soon.
    pub fn offer(&mut self, inputs: impl Iterator<Item = Vec<u8>>) {
        inputs.for_each(|input| self.enqueue(input, 0, false));
    }

    /// Draws suggestions from the comparisons that were just traced.
    pub fn learn(&mut self, input: &[u8], case: &Case, depth: u32) {
        let log = compares::take();
        if depth >= DEEPEST {
            return;
        }
        if self.met.len() > MOST_KEYS {
            self.met.clear();
        }
        // A value may be seen in the case, or only in the input, as when a subject decodes what the generator encoded.
        let spelled = Generator::spell(case);
        let places = if spelled == input { vec![input] } else { vec![&spelled, input] };
        let lesson = Lesson { case, places, depth: depth + 1 };
        for numbers in &log.constant {
            self.suggest_length(&lesson, numbers);
            self.suggest_number(&lesson, numbers, true);
        }
        for numbers in &log.variable {
            self.suggest_number(&lesson, numbers, false);
            self.suggest_number(
                &lesson,
                &Numbers { wanted: numbers.found, found: numbers.wanted, ..*numbers },
                false,
            );
        }
        for (a, b) in &log.strings {
            self.suggest(&lesson, a, b, None);
            self.suggest(&lesson, b, a, None);
        }
    }

    fn suggest_number(&mut self, lesson: &Lesson, numbers: &Numbers, is_constant: bool) {
        let significant = 8 - (numbers.wanted | numbers.found).leading_zeros() as usize / 8;
        // Small values in wide registers are counts and lengths.
        if numbers.width > 1 && (numbers.wanted <= 0xff || numbers.found <= 0xff) {
            return;
        }
        let step = is_constant.then_some(numbers.after);
        let (wanted, found) = (numbers.wanted.to_le_bytes(), numbers.found.to_le_bytes());
        self.suggest(lesson, &wanted[..significant], &found[..significant], step);
        if significant > 1 {
            let (wanted, found) = (numbers.wanted.to_be_bytes(), numbers.found.to_be_bytes());
            self.suggest(lesson, &wanted[8 - significant..], &found[8 - significant..], step);
        }
    }

    /// `step` is absent where `wanted` may have been computed from the input, and so be worthless.
    fn suggest(&mut self, lesson: &Lesson, wanted: &[u8], found: &[u8], step: Option<u64>) {
        for (which, place) in lesson.places.iter().enumerate() {
            let Some(first) = memmem::find(place, found) else { continue };
            let times = self.meet((wanted, step, which, lesson.case.operation(), lesson.case.route()));
            // What is wanted twice is likely a constant.
            if !is_due(times) || (step.is_none() && times == 1) {
                continue;
            }
            let mut starts: Vec<usize> = memmem::find_iter(place, found).take(3).collect();
            starts
                .extend(memmem::rfind(place, found).filter(|last| !starts.contains(last) && *last != first));
            for start in starts {
                let mut input = place.to_vec();
                input[start..start + wanted.len()].copy_from_slice(wanted);
                self.enqueue(input, lesson.depth, wanted.len() > 2);
            }
        }
    }

    fn suggest_length(&mut self, lesson: &Lesson, numbers: &Numbers) {
        if numbers.width != 8 || !(5..=LONGEST_FIELD).contains(&numbers.wanted) {
            return;
        }
        let (case, wanted) = (lesson.case, numbers.wanted as usize);
        for index in self
            .spec
            .operation_of(case)
            .byte_fields()
            .filter(|&index| case.field(index).len() as u64 == numbers.found)
        {
            if !is_due(self.meet((wanted, index, case.operation(), case.route()))) {
                continue;
            }
            // An encoded text stays well formed if it keeps its end and grows by its own first symbols.
            let field = case.field(index);
            let filler = if field.is_empty() { b"A" } else { &field[..field.len().min(2)] };
            for length in [wanted, wanted + 1, (wanted + 1).next_multiple_of(4)] {
                let mut resized: Vec<u8> =
                    filler.iter().copied().cycle().take(length.saturating_sub(field.len())).collect();
                resized.extend(&field[field.len().saturating_sub(length)..]);
                self.enqueue(Generator::spell(&case.with_field(index, &resized)), lesson.depth, false);
            }
        }
    }

    fn meet(&mut self, key: impl Hash) -> u32 {
        let mut hasher = DefaultHasher::new();
        key.hash(&mut hasher);
        let times = self.met.entry(hasher.finish()).or_default();
        *times = times.wrapping_add(1);
        *times
    }

    fn enqueue(&mut self, input: Vec<u8>, depth: u32, is_urgent: bool) {
        if is_urgent {
            self.queue.push_front((input, depth));
        } else {
            self.queue.push_back((input, depth));
        }
        self.queue.truncate(MOST_QUEUED);
    }

    fn with_word(&mut self, case: &Case) -> Vec<u8> {
        let word = self.words[self.dice.usize(..self.words.len())].clone();
        self.with_field(case, |field, dice| {
            let room = field.len().saturating_sub(word.len());
            match dice
                .choice([None, Some(0), Some(0), Some(room), Some(dice.clone().usize(..=room))])
                .flatten()
            {
                Some(start) if field.len() >= word.len() => {
                    field[start..start + word.len()].copy_from_slice(&word)
                }
                _ => *field = word,
            }
        })
    }

    fn with_mutated_field(&mut self, case: &Case) -> Vec<u8> {
        self.with_field(case, |field, dice| {
            // Half of the time it can't grow, as most fields of a signature scheme have one size.
            let (size, room) = (field.len(), (field.len() + usize::from(dice.bool()) * 32).max(1));
            field.resize(room, 0);
            let size = libfuzzer_sys::fuzzer_mutate(field, size, room);
            field.truncate(size);
        })
    }

    fn with_field(&mut self, case: &Case, change: impl FnOnce(&mut Vec<u8>, &mut fastrand::Rng)) -> Vec<u8> {
        let fields: Vec<usize> = self.spec.operation_of(case).byte_fields().collect();
        let Some(index) = self.dice.choice(fields) else { return Generator::spell(case) };
        let mut field = case.field(index).to_vec();
        change(&mut field, &mut self.dice);
        Generator::spell(&case.with_field(index, &field))
    }
}

/// One traced case.
struct Lesson<'a> {
    case: &'a Case,
    /// The inputs that give it.
    places: Vec<&'a [u8]>,
    depth: u32,
}

/// A suggestion may need the right case around it, so it is made again, ever more seldom.
fn is_due(times: u32) -> bool {
    times <= 4 || times.is_power_of_two()
}
