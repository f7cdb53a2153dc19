//! The command line. It is a contract: what is here keeps working in every later release.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use dissent_engine::options::{self, SearchOptions, TimingOptions};
use dissent_engine::session::Session;
use dissent_engine::subject::{Choice, Peers};
use dissent_engine::timing::cost::DEFAULT_THRESHOLD;
use dissent_oracles::Kind;
use dissent_results::Report;
use dissent_results::SizeLevel;
use dissent_results::{DEFAULT_FOLDER, Shard};
use dissent_subjects::{Origin, Processor, SubjectName};

use crate::in_project::InProject;
use crate::print::{PROGRESS, Wanted};

const EXIT_CODES: &str = "Exit codes: 0 pass, 1 findings, 2 error, 3 incomplete.";
const LONGEST_TIME: Duration = Duration::from_secs(366 * 24 * 3600);

/// Feeds identical inputs to cryptographic and encoding libraries, and reports where they disagree.
#[derive(Parser)]
#[command(name = "dissent", version, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value = "text")]
    pub format: Format,
    /// Fold nothing in the report, and log each step on standard error
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show the primitives, or one's operations, profiles and subjects
    List { primitive: Option<String> },
    /// Search for inputs on which libraries differ from each other or from the specification
    Fuzz(Fuzz),
    /// Give one input to each library, and show the answers
    Try(Try),
    /// See whether a finding still shows
    Replay(Replay),
    /// Find what behaves differently after an upgrade
    #[command(
        override_usage = "dissent audit [OPTIONS] <CRATE> <OLD> <NEW>\n       dissent audit [OPTIONS] --base <REV>"
    )]
    Audit(Box<Audit>),
    /// Name the first release that behaves as a finding says
    Bisect(Bisect),
    /// Show an advisory's fault and its fix, and whether this project is affected
    Reproduce(Reproduce),
    /// Test whether time depends on a secret, by statistics and by taint
    Leak(Leak),
    /// Time libraries side by side, and flag the gaps that point to something
    Bench(Bench),
    /// Search for the inputs that make an operation slowest
    Worst(Worst),
    /// Test this project's own versions of the libraries that it uses, and fail only on what is new
    Gate(Box<Gate>),
    /// Join the findings and corpora of several runs, such as shards
    Merge(Merge),
    /// Write one HTML page from an output folder and a history
    Report(Html),
    /// Write a dissent.toml for this project, or an adapter for your own code
    Init(Init),
    /// Record in dissent.toml that a finding has been reviewed
    Accept(Accept),
    /// Show how much the cache of builds and results holds, or clear it
    Cache(Cache),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// For work on dissent itself. Not a stable interface
    #[command(subcommand, hide = true)]
    Maintain(Maintain),
    #[command(hide = true)]
    Worker,
}

#[derive(Args)]
pub struct Fuzz {
    /// Primitives or families, as `dissent list` names them
    #[arg(required = true, value_name = "PRIMITIVE")]
    pub primitives: Vec<String>,
    #[command(flatten)]
    pub subjects: Subjects,
    /// Add the subjects in other languages that are installed, and your own programs
    #[arg(long)]
    pub peers: bool,
    /// Search only this operation
    #[arg(long)]
    pub operation: Option<String>,
    /// Hold every subject to this profile, known differences included
    #[arg(long)]
    pub profile: Option<String>,
    /// Also try a folder of raw inputs, or check a file in Wycheproof's JSON format
    #[arg(long, value_name = "PATH")]
    pub import: Vec<PathBuf>,
    /// Write the cases and the profile's answers to this file, as JSON lines
    #[arg(long, value_name = "FILE")]
    pub export: Option<PathBuf>,
    /// Also replay the inputs under an emulator: aarch64, thumbv6m, riscv32, wasm32, or a whole triple
    #[arg(long = "target", value_name = "TRIPLE", value_delimiter = ',')]
    pub targets: Vec<Processor>,
    /// Run as one of N machines, for `dissent merge`
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Try {
    pub primitive: String,
    pub operation: String,
    /// A value is text, hex:DIGITS or file:PATH. Repeat a field for each item of a list
    #[arg(value_name = "FIELD=VALUE")]
    pub fields: Vec<OsString>,
    /// Take another way to the answer, such as a stream
    #[arg(long, default_value = "plain")]
    pub route: String,
    /// Add the subjects in other languages that are installed, and your own programs
    #[arg(long)]
    pub peers: bool,
    #[command(flatten)]
    pub subjects: Subjects,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Replay {
    /// A finding's file or id
    pub finding: PathBuf,
    /// Try it on these in place of its own subject
    #[arg(long = "subject", value_name = "SUBJECT")]
    pub subjects: Vec<SubjectName>,
    /// Also write a Rust test that needs only the library, to FILE or into the output folder
    #[arg(long, value_name = "FILE", require_equals = true, num_args = 0..=1, group = "emitted")]
    pub emit_test: Option<Option<PathBuf>>,
    /// Also write an advisory for `dissent reproduce`, to FILE or into the output folder
    #[arg(long, value_name = "FILE", require_equals = true, num_args = 0..=1, group = "emitted")]
    pub emit_advisory: Option<Option<PathBuf>>,
    /// The side whose answer the test or the advisory calls right [default: by the specification, or the one that doesn't fail]
    #[arg(long, value_enum, value_name = "SIDE", requires = "emitted")]
    pub expect: Option<Expected>,
    /// The file is a crash input of this primitive's cargo-fuzz target
    #[arg(long, conflicts_with = "emitted")]
    pub primitive: Option<String>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Expected {
    Old,
    New,
}

#[derive(Args)]
pub struct Audit {
    /// A crate, as CRATE[/MODE][+FEATURE]..., or a runtime such as python
    #[arg(value_name = "CRATE", required_unless_present = "base", requires = "new")]
    pub name: Option<SubjectName>,
    /// A version, path:DIR or git:URL#REV
    pub old: Option<Origin>,
    /// The same
    pub new: Option<Origin>,
    /// Audit all that differs between this project's lockfile and that of the commit where it left REV
    #[arg(long, value_name = "REV", conflicts_with = "name")]
    pub base: Option<String>,
    /// With --base, take acceptances from the working tree and not from REV
    #[arg(long, conflicts_with = "name")]
    pub trust_acceptances: bool,
    /// Call the audit incomplete if a changed line never ran
    #[arg(long)]
    pub require_reach: bool,
    /// Only read what each release can newly do. Nothing is built or run
    #[arg(long, conflicts_with_all = ["require_reach", "harness", "vet_draft"])]
    pub no_build: bool,
    /// Run only adapters, or only harnesses that are generated from each crate's API [default: both]
    #[arg(long, value_enum)]
    pub harness: Option<Harness>,
    /// Also compare both sides under an emulator: aarch64, thumbv6m, riscv32, wasm32, or a whole triple
    #[arg(long = "target", value_name = "TRIPLE", value_delimiter = ',', conflicts_with = "no_build")]
    pub targets: Vec<Processor>,
    /// Fail whatever hasn't begun after this long [default: with --base and no --time or --runs, 30m]
    #[arg(long, value_parser = time, value_name = "TIME")]
    pub limit: Option<Duration>,
    /// Leave out the tests of leaks and costs
    #[arg(long, conflicts_with = "threshold")]
    pub no_timing: bool,
    /// Let these fail the audit: any change of cost, or any new or changed build-time code
    #[arg(long, value_enum, value_name = "KIND", value_delimiter = ',')]
    pub deny: Vec<DeniableInAudit>,
    #[command(flatten)]
    pub timing: Timing,
    /// Search again, even where an earlier audit did with the same sources and settings
    #[arg(long)]
    pub fresh: bool,
    /// With --base, take this machine's share of the crates, for `dissent merge`
    #[arg(long, value_name = "K/N", conflicts_with_all = ["name", "no_build"])]
    pub shard: Option<Shard>,
    /// Print an entry for cargo-vet's audits.toml, with the report as comments
    #[arg(long)]
    pub vet_draft: bool,
    #[command(flatten)]
    pub allowing: Allowing,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub project: InProject,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Harness {
    Adapter,
    Generated,
}

#[derive(Args)]
pub struct Bisect {
    /// A finding's file or id
    pub finding: PathBuf,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Reproduce {
    /// A RUSTSEC, CVE or GHSA id, or an advisory's file. All ids but those in `dissent list` need the RustSec database
    pub advisory: String,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Leak {
    pub primitive: String,
    #[command(flatten)]
    pub subjects: Subjects,
    /// Test only this operation
    #[arg(long)]
    pub operation: Option<String>,
    /// Use only this method [default: both, or timing alone without Valgrind]
    #[arg(long, value_enum)]
    pub method: Option<Method>,
    /// Also look for division by a secret in builds at these levels
    #[arg(long, value_name = "s,z", value_delimiter = ',', value_parser = size_level)]
    pub opt_level: Vec<SizeLevel>,
    /// Compare an emulator's traces, in place of those methods: aarch64, thumbv6m, riscv32, or a whole triple
    #[arg(long = "target", value_name = "TRIPLE", value_delimiter = ',', conflicts_with_all = ["method", "opt_level", "csv"])]
    pub targets: Vec<Processor>,
    /// How long to look in all [default: 1s for each class of each secret, and 3s for one of RSA decryption]
    #[arg(long, value_parser = time)]
    pub time: Option<Duration>,
    /// Stop each test after this many pairs of calls
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub runs: Option<u64>,
    /// Seed the inputs and their order [default: at random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Write every pair of times to this file
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    Timing,
    Taint,
}

#[derive(Args)]
pub struct Bench {
    /// [default: all]
    #[arg(value_name = "PRIMITIVE")]
    pub primitives: Vec<String>,
    #[command(flatten)]
    pub subjects: Subjects,
    /// Time only this operation
    #[arg(long)]
    pub operation: Option<String>,
    /// Message lengths, in place of 128 B to 1 MiB
    #[arg(long = "size", value_name = "BYTES", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(..=1 << 20))]
    pub sizes: Vec<u32>,
    /// Counts of items for operations that take lists, in place of 1 to 64
    #[arg(long = "batch", value_name = "N", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..=1024))]
    pub batches: Vec<u32>,
    /// Repeat a published study. `dissent list` names them
    #[arg(long, value_name = "NAME", conflicts_with_all = ["primitives", "named", "all", "operation", "sizes", "batches", "history"])]
    pub study: Option<String>,
    /// Count cycles in this zkVM's executor, with and without its precompiles, in place of taking times
    #[arg(long, value_name = "ZKVM", value_parser = ["sp1"], conflicts_with = "history")]
    pub target: Option<String>,
    /// Leave out the instruction counts, which take Valgrind
    #[arg(long)]
    pub no_instructions: bool,
    /// Also write the measurements to this file
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Add this run to the history in this folder, and report its change points
    #[arg(long, value_name = "DIR")]
    pub history: Option<PathBuf>,
    /// How long to measure in all [default: 2s an operation and at least 6s; 10s a study]
    #[arg(long, value_parser = time)]
    pub time: Option<Duration>,
    /// Seed the inputs and their order [default: at random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Let findings of this kind fail the run
    #[arg(long, value_enum, value_name = "KIND")]
    pub deny: Option<Deniable>,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Worst {
    pub primitive: String,
    pub operation: String,
    #[command(flatten)]
    pub subjects: Subjects,
    /// The length of the message, in bytes
    #[arg(long, value_name = "BYTES", default_value_t = 256, value_parser = clap::value_parser!(u32).range(..=1 << 18))]
    pub size: u32,
    /// Fail if the slowest input takes longer than this, such as 200us
    #[arg(long, value_parser = time)]
    pub deadline: Option<Duration>,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Timing {
    /// The least change of cost to flag, in per cent [default: 3]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    threshold: Option<f64>,
    /// Also look for division by a secret in builds at these levels
    #[arg(long, value_name = "s,z", value_delimiter = ',', value_parser = size_level, conflicts_with = "no_timing")]
    opt_level: Vec<SizeLevel>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Deniable {
    Cost,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DeniableInAudit {
    Cost,
    BuildChange,
}

#[derive(Args)]
pub struct Gate {
    /// Add the costs to the history in this folder, and report shifts that nothing explains
    #[arg(long, value_name = "DIR")]
    pub history: Option<PathBuf>,
    /// Let findings of this kind fail the run
    #[arg(long, value_enum, value_name = "KIND")]
    pub deny: Option<Deniable>,
    /// Run as one of N machines, for `dissent merge`
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub allowing: Allowing,
    #[command(flatten)]
    pub search: Search,
    #[command(flatten)]
    pub reports: Reports,
    #[command(flatten)]
    pub common: Common,
    #[command(flatten)]
    pub project: InProject,
}

#[derive(Args)]
pub struct Allowing {
    /// List findings of these kinds, such as divergence or power, and don't fail on them
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kind)]
    pub allow: Vec<Kind>,
}

#[derive(Args)]
pub struct Cache {
    #[arg(value_enum, default_value = "show")]
    pub action: CacheAction,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum CacheAction {
    Show,
    Clear,
}

#[derive(Args)]
pub struct Merge {
    /// Output folders
    #[arg(required = true, value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// The folder for the joined findings and corpus
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    pub out: PathBuf,
    #[command(flatten)]
    pub reports: Reports,
}

#[derive(Args)]
pub struct Html {
    /// The output folder to report on
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    pub out: PathBuf,
    /// Also show the history in this folder
    #[arg(long, value_name = "DIR")]
    pub history: Option<PathBuf>,
    /// Where to write the page [default: report.html in the output folder]
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

/// Each is written whatever the verdict.
#[derive(Args)]
pub struct Reports {
    /// Also write the result as SARIF 2.1.0, for code scanning
    #[arg(long, value_name = "FILE")]
    pub sarif: Option<PathBuf>,
    /// Also write it as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Also write it as Markdown, for a pull request
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Service {
    Github,
    Gitlab,
}

#[derive(Args)]
pub struct Init {
    /// Also write the jobs for this service
    #[arg(long, value_enum, value_name = "SERVICE", num_args = 0..=1, default_missing_value = "github", conflicts_with = "adapter")]
    pub workflows: Option<Service>,
    /// Where the jobs get dissent, as git:URL#COMMIT [default: where this one came from]
    #[arg(long, value_name = "SOURCE", requires = "workflows")]
    pub source: Option<Origin>,
    /// Write an adapter of this name
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Hold the adapter to this primitive [default: it is any number of plain functions]
    #[arg(long, requires = "adapter")]
    pub primitive: Option<String>,
    /// The crate that it calls, if that isn't NAME
    #[arg(long = "crate", value_name = "CRATE", requires = "adapter")]
    pub package: Option<String>,
    /// A folder of inputs for it to start from
    #[arg(long, value_name = "DIR", requires = "adapter")]
    pub seeds: Option<PathBuf>,
    #[command(flatten)]
    pub trust: Trust,
}

#[derive(Args)]
pub struct Accept {
    /// A finding's id or file, or the id of a change, which stands for all of its findings
    #[arg(value_name = "ID", required_unless_present = "packages")]
    pub findings: Vec<PathBuf>,
    /// Accept all that failed in this crate, in the last run
    #[arg(long = "crate", value_name = "NAME")]
    pub packages: Vec<String>,
    /// Why it is acceptable
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub reason: String,
    /// The last day on which that holds, as YYYY-MM-DD
    #[arg(long, value_name = "DATE")]
    pub until: Option<jiff::civil::Date>,
    /// Where the finding was saved
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    pub out: PathBuf,
}

#[derive(Subcommand)]
pub enum Maintain {
    /// Build every release that an adapter covers, and check it on the standard's examples
    Matrix { libraries: Vec<String> },
    /// Write the lockfiles that are missing from a checkout of dissent
    Pin { checkout: PathBuf },
}

#[derive(Args)]
pub struct Subjects {
    /// LIBRARY[/MODE][+FEATURE]...[@VERSION], in place of the default set
    #[arg(long = "subject", value_name = "SUBJECT")]
    pub named: Vec<SubjectName>,
    /// Add the modes and libraries that the default set leaves out
    #[arg(long = "all-subjects", conflicts_with = "named")]
    pub all: bool,
}

#[derive(Args)]
pub struct Search {
    /// How long to search in all, builds apart [default: 30s a primitive; in an audit 20s, and in worst 10s, a library; in a gate 5m]
    #[arg(long, value_parser = time)]
    pub time: Option<Duration>,
    /// Stop each search after this many cases
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub runs: Option<u64>,
    /// Search in this many processes [default: 1; under a generated harness, the cores that are free]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub jobs: Option<u16>,
    /// Seed the search [default: at random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Start from no stored input
    #[arg(long)]
    pub no_corpus: bool,
}

#[derive(Args)]
pub struct Common {
    /// The folder for findings and the corpus
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    pub out: PathBuf,
    #[command(flatten)]
    pub trust: Trust,
}

#[derive(Args, Default)]
pub struct Trust {
    /// Build and run the subjects with all of your rights
    #[arg(long)]
    pub no_sandbox: bool,
    /// A checkout of the RustSec database [default: the one that cargo-audit keeps, if it is there]
    #[arg(long, value_name = "DIR")]
    pub advisory_db: Option<PathBuf>,
    /// Keep Cargo off the network
    #[arg(long)]
    pub offline: bool,
}

impl Command {
    pub fn wanted(&self) -> Wanted<'_> {
        let mut wanted = Wanted { title: self.title(), ..Wanted::default() };
        if let Some(Reports { sarif, junit, summary }) = self.reports() {
            wanted.sarif = sarif.as_deref();
            wanted.junit = junit.as_deref();
            wanted.summary = summary.as_deref();
        }
        wanted
    }

    /// Moves to the project that `--manifest-path` names.
    pub fn enter_project(&mut self) -> anyhow::Result<()> {
        let (project, common, reports, history) = match self {
            Command::Audit(it) => (&it.project, &mut it.common, &mut it.reports, None),
            Command::Gate(it) => (&it.project, &mut it.common, &mut it.reports, it.history.as_mut()),
            _ => return Ok(()),
        };
        let optional =
            [&mut common.trust.advisory_db, &mut reports.sarif, &mut reports.junit, &mut reports.summary];
        project.enter(optional.into_iter().flatten().chain(history).chain([&mut common.out]))
    }

    /// What its result is saved as, for `dissent report`. A later run of the same title takes its place.
    fn title(&self) -> Option<String> {
        let words = match self {
            Command::Fuzz(fuzz) => [vec!["fuzz".to_owned()], fuzz.primitives.clone()].concat(),
            Command::Bench(bench) => {
                [vec!["bench".to_owned()], bench.primitives.clone(), Vec::from_iter(bench.study.clone())]
                    .concat()
            }
            Command::Audit(audit) => {
                ["audit".to_owned()].into_iter().chain(audit.name.iter().map(ToString::to_string)).collect()
            }
            Command::Leak(leak) => vec!["leak".to_owned(), leak.primitive.clone()],
            Command::Worst(worst) => {
                vec!["worst".to_owned(), worst.primitive.clone(), worst.operation.clone()]
            }
            Command::Reproduce(it) => vec!["reproduce".to_owned(), it.advisory.clone()],
            Command::Gate(_) => vec!["gate".to_owned()],
            Command::Merge(_) => vec!["merge".to_owned()],
            _ => return None,
        };
        Some(words.join(" "))
    }

    fn reports(&self) -> Option<&Reports> {
        match self {
            Command::Fuzz(Fuzz { reports, .. }) | Command::Merge(Merge { reports, .. }) => Some(reports),
            Command::Audit(audit) => Some(&audit.reports),
            Command::Gate(gate) => Some(&gate.reports),
            _ => None,
        }
    }
}

impl Search {
    pub fn options(&self) -> SearchOptions {
        SearchOptions {
            time: self.time,
            runs: self.runs,
            jobs: self.jobs.map(usize::from),
            seed: self.seed(),
            from_stored: !self.no_corpus,
        }
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| fastrand::u32(..).into())
    }
}

impl Timing {
    pub fn options(&self, denies_cost: bool, has_project: bool) -> TimingOptions {
        let threshold = self.threshold.map_or(DEFAULT_THRESHOLD, |percent| percent / 100.0);
        let (size_levels, is_profile_unknown) =
            (self.opt_level.clone(), !has_project && self.opt_level.is_empty());
        TimingOptions { denies_cost, threshold, size_levels, is_profile_unknown }
    }
}

impl Subjects {
    /// With no peers.
    pub fn choice(&self) -> Choice<'_> {
        Choice { named: &self.named, all: self.all, peers: Peers::None }
    }
}

impl Trust {
    pub fn open(&self, report: &mut Report) -> anyhow::Result<Session> {
        let trust = options::Trust {
            no_sandbox: self.no_sandbox,
            advisory_db: self.advisory_db.clone(),
            offline: self.offline,
        };
        Session::open(&trust, &*PROGRESS, report)
    }
}

/// For when the command line doesn't parse.
pub fn asks_for_json() -> bool {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    arguments.iter().any(|argument| argument == "--format=json")
        || arguments.windows(2).any(|pair| pair == ["--format", "json"])
}

fn time(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(time) if !time.is_zero() && time <= LONGEST_TIME => Ok(time),
        _ => Err("write a time with its unit, above zero and up to a year, such as 30s, 5m or 2h".to_owned()),
    }
}

fn kind(text: &str) -> Result<Kind, String> {
    serde_json::from_value(text.into()).map_err(|error| error.to_string())
}

fn size_level(text: &str) -> Result<SizeLevel, String> {
    SizeLevel::named(text).ok_or_else(|| "choose from: s, z".to_owned())
}

fn percent(text: &str) -> Result<f64, String> {
    let number =
        text.trim_end_matches('%').parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.ok_or_else(|| "write a number above zero, such as 5".to_owned())
}
