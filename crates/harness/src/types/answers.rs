//! What has been worked out about traits. Among adapters that wrap each other, as parallel iterators do, the same
//! questions come up by the million.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;

use crate::ty::{Bound, Name, Ty};

/// Of one sort. Later ones go unanswered, and the compiler decides.
const MOST_QUESTIONS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Maybe,
    Yes,
}

#[derive(Default)]
pub struct Answers {
    pub traits: Memo<Question, Truth>,
    /// With the name of the associated type.
    pub projections: Memo<(Question, Name), Option<Ty>>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Question {
    pub ty: Ty,
    pub bound: Bound,
    pub depth: u32,
}

pub struct Memo<Q, A>(RefCell<HashMap<Q, A>>);

impl<Q: Eq + Hash, A: Clone> Memo<Q, A> {
    /// `None` once there have been too many questions.
    pub fn answer(&self, question: Q, work_out: impl FnOnce() -> A) -> Option<A> {
        if let Some(known) = self.0.borrow().get(&question) {
            return Some(known.clone());
        }
        if self.0.borrow().len() >= MOST_QUESTIONS {
            return None;
        }
        let answer = work_out();
        self.0.borrow_mut().insert(question, answer.clone());
        Some(answer)
    }
}

impl<Q, A> Default for Memo<Q, A> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}
