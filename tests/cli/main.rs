//! End-to-end tests: the real binary, on real libraries and on fixtures with planted faults.
//!
//! `cargo test` runs the quick ones. The rest are ignored, each with a reason that starts with its
//! tier: `ci`, `releases` or `heavy`. `ci/tier` runs those, as `CONTRIBUTING.md` describes.

mod advisories;
mod back_ends;
mod base;
mod build_time;
mod causes;
mod ciphers;
mod configuration;
mod confinement;
mod deciding;
mod differences;
mod divisions;
mod elsewhere;
mod emitted;
mod errors;
mod exchange;
mod families;
mod formats;
mod gate;
mod generated;
mod history;
mod hostile;
mod install;
mod integers;
mod interruption;
mod lattices;
mod leads;
mod libraries;
mod manual;
mod page;
mod pairings;
mod peers;
mod planted;
mod powers;
mod programs;
mod registries;
mod releases;
mod remembered;
mod replay;
mod rsa_and_ecdh;
mod scope;
mod shipped;
mod sides;
mod support;
mod tables;
mod targets;
mod timing;
mod verdicts;
mod workflows;
