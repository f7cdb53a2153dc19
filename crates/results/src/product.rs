//! What a command gives besides findings and a ledger.

use std::path::PathBuf;

use dissent_oracles::Spec;
use semver::Version;
use serde::Serialize;

use crate::finding::Finding;
use crate::measurement::Benchmark;

pub enum Product {
    Listing(Listing),
    /// `init`: the configuration, and what was added to it.
    Requirements {
        file: PathBuf,
        require: Vec<String>,
    },
    Adapter {
        file: PathBuf,
        adapter: PathBuf,
        name: String,
        primitive: String,
    },
    /// `accept`: the configuration, and the findings that it now accepts.
    Acceptance {
        file: PathBuf,
        findings: Vec<Finding>,
    },
    /// `report`.
    HtmlPage {
        file: PathBuf,
    },
    Completions {
        script: String,
    },
    /// `replay --emit-test`.
    Test {
        file: PathBuf,
        packages: Vec<TestPackage>,
    },
    /// `replay --emit-advisory`.
    AdvisoryFile {
        file: PathBuf,
    },
    Bisection(Box<Bisection>),
    Advisory(AdvisoryCheck),
    Benchmark(Benchmark),
    /// `--plan`.
    Plan(Outlook),
    /// `cache`.
    Cache(CacheSize),
}

/// What an audit or a gate would do. Every name here is a part of the published format.
#[derive(Default, Serialize)]
pub struct Outlook {
    pub searches: Vec<PlannedSearch>,
    pub unsearched: Vec<Unsearched>,
    /// Roughly, with the builds, on two cores and from an empty cache.
    pub seconds: f64,
    /// Whatever hasn't begun by then would fail.
    pub limit_seconds: Option<u64>,
}

#[derive(Serialize)]
pub struct PlannedSearch {
    #[serde(rename = "crate")]
    pub package: String,
    /// In an audit.
    pub old: Option<String>,
    pub new: String,
    pub harness: crate::crates::HarnessKind,
    pub library: String,
    pub primitive: String,
    /// Absent where the budget is in cases.
    pub search_seconds: Option<f64>,
    /// It runs only if the searches before it leave changed lines to reach.
    pub if_needed: bool,
}

#[derive(Serialize)]
pub struct Unsearched {
    #[serde(rename = "crate")]
    pub package: String,
    #[serde(flatten)]
    pub why: crate::reasons::Skip,
}

#[derive(Serialize)]
pub struct CacheSize {
    pub folder: PathBuf,
    pub bytes: u64,
    pub limit_bytes: u64,
    pub bytes_by_kind: std::collections::BTreeMap<&'static str, u64>,
}

pub struct Listing {
    pub primitives: Vec<ListedPrimitive>,
    /// Absent if the user named a primitive or a family, which is then shown in full.
    pub overview: Option<Overview>,
}

pub struct Overview {
    pub advisories: Vec<ListedAdvisory>,
    pub studies: Vec<String>,
}

#[derive(Serialize)]
pub struct ListedAdvisory {
    pub id: String,
    pub title: String,
}

pub struct ListedPrimitive {
    pub spec: &'static Spec,
    pub subjects: Vec<ListedSubject>,
}

pub struct ListedSubject {
    pub name: String,
    pub pinned: Pinned,
    /// The lowest and the highest bound of the releases that its adapters cover, if they have any.
    pub bounds: Option<[String; 2]>,
    /// What its declaration says of the mode.
    pub about: String,
    pub is_default: bool,
}

/// Which release of a subject runs if the user names none.
pub enum Pinned {
    Installed,
    InProject,
    Origin(String),
}

/// Where behaviour changed. Every name here is a part of the published format.
#[derive(Serialize)]
pub struct Bisection {
    #[serde(rename = "crate")]
    pub package: String,
    pub first: Version,
    pub previous: Version,
    /// The finding came in with `first`. Otherwise it went.
    pub first_shows: bool,
    /// The releases between the two, which couldn't be tried.
    pub stepped_over: Vec<Version>,
    /// As it was seen again on its own release.
    #[serde(skip)]
    pub finding: Finding,
}

/// A Cargo package that runs an emitted test on one subject.
pub struct TestPackage {
    pub subject: String,
    pub manifest: PathBuf,
}

/// The advisory that `reproduce` was given.
pub struct AdvisoryCheck {
    pub id: String,
    pub title: String,
    pub explanation: String,
    pub url: String,
    /// Absent outside a project.
    pub project_affected: Option<bool>,
}
