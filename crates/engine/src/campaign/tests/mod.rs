//! Triage and the accounts, on subjects that are plain functions.

mod accounts;
mod fake;
mod leads;
mod noise;
mod side_effects;
mod stalls;
