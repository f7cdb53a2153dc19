//! The search for a generated harness. Its cases are programs, which libFuzzer's mutations would only garble, so
//! it keeps a corpus of its own. It reads the same counters and the same traced comparisons.

mod corpus;
mod explorer;
mod features;
mod hints;
mod leads;
mod runner;

pub use explorer::run;
