//! Subjects side by side: their times, instructions and threads, and the history of those.

pub mod command;
mod cycles;
pub mod gate;
mod hints;
pub mod history;
mod measure;
mod operation;
mod schedule;
pub mod study;
mod workload;
