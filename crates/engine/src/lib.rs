//! Runs subjects: the worker, the search, triage and measuring.
//!
//! It writes what it finds into a [`dissent_results::Report`], and tells a [`dissent_results::Reporter`]
//! what it is doing. It words nothing itself.

pub mod advisory;
pub mod advisory_db;
pub mod advisory_release;
pub mod campaign;
pub mod catalogue;
pub mod commands;
pub mod config;
pub mod config_edit;
pub mod cpu;
pub mod emulation;
pub mod files;
pub mod finding_file;
pub mod fuzz;
pub mod options;
pub mod output;
pub mod primitives;
pub mod project;
pub mod project_build;
pub mod retrial;
pub mod saved;
pub mod session;
pub mod shard;
pub mod subject;
pub mod timing;
pub mod try_input;
pub mod vectors;
mod vendor;
pub mod worker;
mod wycheproof;
