//! Why there is no harness.

use crate::rustdoc::Unreadable;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Subject(#[from] dissent_subjects::Error),
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("it is no library that can be linked")]
    NoLibrary,
    #[error("it has no `pub fn`; write one, or list its functions with `adapter!`")]
    NoFunction,
    #[error(
        "no call of `{0}` can be written. Give it arguments that are numbers, text, bytes, lists or tuples of them, or types that public functions return"
    )]
    Uncallable(String),
    #[error("the generated harness doesn't compile, and no one call is to blame: {0}")]
    Unfit(String),
}
