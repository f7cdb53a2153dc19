//! What a timing finding rests on. Every name here is a part of the published format.

use serde::{Deserialize, Serialize};

use crate::back_end::BackEnd;
use crate::size_level::SizeLevel;
use crate::statistics::Interval;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// For a leak: any of `timing`, `taint` and `division`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub methods: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leak: Option<Measured>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<Site>,
    /// What Valgrind saw of the subject, if it ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valgrind: Option<BackEnd>,
    /// For a cost: the least change that counts, as a fraction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ratios: Vec<Ratio>,
    /// Where the instructions differ, the largest difference first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<Function>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline_ns: Option<f64>,
    /// Further measurements, in words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
    /// What `remarks` are worded from. Empty in a finding that was read from a file.
    #[serde(skip)]
    pub observations: Vec<Observation>,
}

impl Evidence {
    /// The method of a leak on another processor.
    pub const BY_TRACE: &str = "trace";

    pub fn is_traced(&self) -> bool {
        self.methods.iter().any(|method| method == Self::BY_TRACE)
    }
}

/// A further measurement behind a finding.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    /// `elsewhere` is the share of CPU time on other threads, and `left` counts those that stayed.
    Threads { elsewhere: f64, cores: f64, left: usize },
    /// Absent for a side with too few rounds.
    Parsing { old: Option<Parsed>, new: Option<Parsed> },
    /// Of the slowest input, and the most of so many random ones.
    Instructions { worst: u64, random: u64, inputs: u64 },
    /// Of one call, counted on the processor itself.
    NativeInstructions { old: u64, new: u64 },
}

/// A call's time, split into parsing its inputs and the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parsed {
    pub parsing_ns: f64,
    pub rest_ns: f64,
}

/// A processor's own dependence on data is smaller than this: sound SHA-2 and SHA-3 code shows about 0.2 ns.
pub const SLIGHT_LEAK_NS: f64 = 0.5;

/// A leak as the clock saw it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Measured {
    /// The class of secret that was set against random ones.
    pub fixed: String,
    /// What it was set against instead, if its cases are constructed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rival: Option<String>,
    /// How much longer that class takes, on the view of the leak that shows it best.
    pub size_ns: Option<Interval>,
    pub view: String,
    pub old_size_ns: Option<Interval>,
    pub welch_t: Option<f64>,
    /// The 1st to the 99th percentile of the times with the fixed secret, and then with random ones.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub percentiles_ns: Option<[Vec<f32>; 2]>,
}

/// A place where memcheck saw the secret decide something.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub kind: SiteKind,
    #[serde(rename = "crate")]
    pub package: String,
    pub file: String,
    /// Zero if the compiler gave neither this code nor its callers a line.
    pub line: usize,
    pub function: String,
    pub source: String,
    /// Absent if it shows in the plain build.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opt_level: Option<SizeLevel>,
}

impl Site {
    pub fn is_division(&self) -> bool {
        self.kind == SiteKind::Division
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SiteKind {
    Branch,
    Address,
    /// The secret reaches the dividend or the divisor.
    Division,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ratio {
    pub size_bytes: usize,
    /// This side's time over the baseline's, and that of an identical copy of the baseline.
    pub ratio: Interval,
    pub control: Option<Interval>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// Instructions in one call.
    pub old: u64,
    pub new: u64,
}
