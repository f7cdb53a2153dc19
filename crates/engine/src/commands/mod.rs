//! The commands that neither search nor measure.

pub mod init;
pub mod list;
pub mod maintain;
pub mod merge;
mod provenance;
pub mod workflows;
