//! The cases that a guest is given: the host's corpus, and then new ones like it. The search had no feedback
//! from code that only the guest has, so the corpus alone says little about that.

use dissent_oracles::calls::{Author, Program, Vocabulary};
use dissent_oracles::{Case, Generator, Primitive};
use fastrand::Rng;

use crate::campaign::Aim;

pub struct Cases<'a> {
    primitive: &'static dyn Primitive,
    generator: Generator,
    inputs: &'a [Vec<u8>],
    vocabulary: Vocabulary,
    /// Where the cases are programs.
    author: Option<Author<'static>>,
    dice: Rng,
}

impl<'a> Cases<'a> {
    /// `inputs` are the corpus.
    pub fn new(
        primitive: &'static dyn Primitive,
        generator: Generator,
        inputs: &'a [Vec<u8>],
        aim: &Aim,
        seed: u64,
    ) -> Self {
        let vocabulary = || Vocabulary::new(aim.seeds.clone(), aim.words.clone(), aim.numbers.clone());
        let author = primitive.interface().map(|interface| Author::new(interface, vocabulary(), seed));
        Cases { primitive, generator, inputs, vocabulary: vocabulary(), author, dice: Rng::with_seed(seed) }
    }

    /// The standard's examples and the corpus, the shortest first.
    pub fn known(&self) -> Vec<Case> {
        let examples = self.primitive.examples().into_iter().map(|example| Generator::spell(&example.case));
        let mut cases: Vec<Case> = examples.filter_map(|input| self.generator.spelled_out(&input)).collect();
        cases.extend(self.inputs.iter().filter_map(|input| self.case_of(input)));
        cases.sort_by_key(|case| case.wire().len());
        cases
    }

    /// `None` if this try came to nothing.
    pub fn fresh(&mut self) -> Option<Case> {
        let parent = self.dice.choice(self.inputs).filter(|_| self.dice.bool());
        let Some((interface, author)) = self.primitive.interface().zip(self.author.as_mut()) else {
            let mut buffer = [0; 128];
            let length = Generator::fresh(&mut buffer, &mut self.dice);
            let mut input = parent.map_or(&buffer[..length], Vec::as_slice).to_vec();
            self.vocabulary.mutate(&mut input, false, &mut self.dice);
            return self.case_of(&input);
        };
        let parent = parent.and_then(|input| Program::read(interface, &self.generator.spelled_out(input)?));
        let program = match parent.filter(|parent| !parent.steps.is_empty()) {
            Some(parent) => author.mutate(&parent, &[]),
            None => author.fresh(self.dice.choice(0..interface.functions.len())?),
        };
        Some(program?.case(interface))
    }

    /// A program may call a function that the guest lacks.
    fn case_of(&self, input: &[u8]) -> Option<Case> {
        match self.primitive.interface() {
            Some(interface) => {
                self.generator.spelled_out(input).filter(|it| Program::read(interface, it).is_some())
            }
            None => Some(self.generator.case(input)),
        }
    }
}
