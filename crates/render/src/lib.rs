//! All wording and formats: text, Markdown, JSON, SARIF, JUnit, cargo-vet and HTML.
//!
//! It knows only results, and reads and writes no file.

mod cause;
mod change;
mod changes;
mod cost_table;
mod crates;
pub mod csv;
mod detail;
mod groups;
mod headlines;
mod history;
pub mod html;
pub mod json;
pub mod junit;
mod markdown;
mod page;
mod product;
mod progress;
mod review;
pub mod sarif;
pub mod summary;
mod table;
pub mod text;
mod timing;
mod tried;
mod values;
pub mod vet;
pub mod words;

pub use page::{Screen, printable_lines};
pub use progress::Progress;
