//! One source file as the tokens that matter to the compiler, and an outline of its syntax.

mod attributes;
mod branches;
mod depth;
mod file;
mod gates;
mod items;
mod lexer;
mod macros;
mod outline;
mod paths;
mod predicate;
mod token;
mod walker;

pub use attributes::{is_documentation, is_test};
pub use branches::Condition;
pub use file::{Source, Tests};
pub use outline::{Declaration, Declared, Import, Module, Role};
pub use predicate::{FirstThatHolds, Predicate};
pub use token::{Bytes, Kind, Tokens, attribute, is_keyword, is_primitive, most_tokens};
