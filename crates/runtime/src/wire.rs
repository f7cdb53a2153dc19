//! The bytes of a program and of a transcript. Finding files and corpora store both.
//!
//! A program is a run of steps: the function's id and the length of its arguments, 32 bits each, and then the
//! arguments. A number is its length in a byte, and that many bytes. Bytes follow a 32-bit length, as a list's
//! items follow their count. A choice takes 16 bits. An earlier value is its step and its output, a byte each.
//! All is little-endian.

pub use crate::reader::{Reader, write_bytes, write_number};

/// A number, as in a program.
pub const UNSIGNED: u8 = 0;
/// The same, for the magnitude.
pub const NEGATIVE: u8 = 1;
/// The bits, as a number.
pub const F32: u8 = 2;
pub const F64: u8 = 3;
pub const CHAR: u8 = 4;
/// Bytes, as in a program.
pub const TEXT: u8 = 5;
pub const BYTES: u8 = 6;
/// A name, after its length in a byte.
pub const WORD: u8 = 7;
/// The same, for a name that ends in an opening bracket.
pub const OPEN: u8 = 8;
/// The same, for a name that stands before a value.
pub const LABEL: u8 = 9;
pub const CLOSE: u8 = 10;
/// A byte follows: the output that the step has kept for later ones.
pub const KEPT: u8 = 11;
/// The end of a step whose function was called.
pub const CALLED: u8 = 12;
/// The end of a step that lacked a value.
pub const SKIPPED: u8 = 13;

/// The word for any error.
pub const ERROR: &str = "Err(_)";

/// The function by which a worker learns which step is in hand.
pub const WATCH_STEPS: &str = "dissent_watch_steps";
