//! How often `dissent leak` fails the pinned libraries that are meant to have no leak. It needs Valgrind.
//!
//! `cargo bench --bench leaks -- [SECTION]...`. Each half keeps its results, so the two can be run apart and
//! still add up. A half that is run again starts afresh.

mod support;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dissent_subjects::Library;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use support::dissent;

/// A test is one class of one secret in one library.
const TESTS_IN_A_HALF: usize = 250;
const SECONDS_IN_A_TEST: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Half {
    Loaded,
    Quiet,
}

/// One run of `dissent leak`.
struct Job {
    library: String,
    primitive: String,
    operation: String,
    /// The classes of all its secrets, which share the run's time.
    classes: u32,
}

/// One secret in one run, as it is kept.
#[derive(Serialize, Deserialize)]
struct Row {
    library: String,
    /// The entry of the report's `leaks`.
    test: Value,
    /// Its finding fails the run.
    fails: bool,
}

fn main() {
    support::run_sections(&[
        ("build", || println!("  {} operations can be tested", jobs(Half::Loaded).len())),
        ("loaded", || run(Half::Loaded)),
        ("quiet", || run(Half::Quiet)),
        ("total", total),
    ]);
}

/// The libraries take turns, so that all are tested however few jobs are run. The halves start from opposite
/// ends of each library's operations, so that together they reach more of them.
fn jobs(half: Half) -> Vec<Job> {
    let mut by_library: BTreeMap<&str, VecDeque<Job>> = BTreeMap::new();
    for library in Library::built_in().iter().filter(|library| library.constant_time) {
        let pinned = library.pinned.version().expect("a built-in library is pinned to a release");
        for primitive in library.primitives_in(&[pinned]).into_iter().filter(|name| library.is_typical(name))
        {
            by_library.entry(&library.name).or_default().extend(offered(&library.name, primitive));
        }
    }
    let next = if half == Half::Loaded { VecDeque::pop_front } else { VecDeque::pop_back };
    let mut jobs = Vec::new();
    while by_library.values().any(|left| !left.is_empty()) {
        jobs.extend(by_library.values_mut().filter_map(next));
    }
    jobs
}

/// A run of one pair builds the library, and lists the operations with a secret that it offers.
fn offered(library: &str, name: &str) -> Vec<Job> {
    let primitive = dissent_oracles::primitive(name).expect("a library's primitives exist");
    let listed = dissent(&format!("leak {name} --subject {library} --method timing --runs 1")).json;
    let operations: BTreeSet<&str> = entries(&listed["leaks"]).map(|test| text(&test["operation"])).collect();
    let job = |operation: &str| {
        let position = primitive.spec().operation(operation);
        let secrets = primitive.secrets().iter().filter(|secret| Some(secret.operation) == position);
        Job {
            library: library.to_owned(),
            primitive: name.to_owned(),
            operation: operation.to_owned(),
            classes: secrets.map(|secret| secret.tests()).sum(),
        }
    };
    operations.into_iter().map(job).collect()
}

/// The loaded half is its own load: it has one more run going than there are cores.
fn run(half: Half) {
    let jobs = jobs(half);
    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    let at_once = if half == Half::Loaded { cores + 1 } else { 1 };
    let queue = Mutex::new(jobs.iter().cycle());
    let kept = Mutex::new((File::create(half.file()).expect("the target folder is writable"), 0));
    let work = || {
        while kept.lock().expect("no run panics").1 < TESTS_IN_A_HALF {
            let job = queue.lock().expect("no run panics").next().expect("there are libraries");
            let rows = job.run();
            let (file, tests) = &mut *kept.lock().expect("no run panics");
            for row in rows {
                *tests += row.tests();
                writeln!(file, "{}", serde_json::json!(row)).expect("the target folder is writable");
            }
        }
    };
    std::thread::scope(|scope| (0..at_once).for_each(|_| drop(scope.spawn(work))));
    summarise(&half.rows());
}

fn total() {
    let halves = [Half::Loaded, Half::Quiet];
    for half in halves.iter().filter(|half| !half.file().exists()) {
        println!("  not run yet: there is no {}", half.file().display());
    }
    summarise(&Vec::from_iter(halves.into_iter().flat_map(Half::rows)));
}

fn summarise(rows: &[Row]) {
    let tests: usize = rows.iter().map(Row::tests).sum();
    let libraries: BTreeSet<&str> = rows.iter().map(|row| row.library.as_str()).collect();
    println!("  {tests} tests of {} secrets in {} libraries", rows.len(), libraries.len());
    let mut by_standing: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    for row in rows {
        by_standing.entry(row.standing()).or_default().push(row);
    }
    by_standing.entry(UNEXPLAINED).or_default();
    for (standing, rows) in by_standing {
        println!("  {standing}: {}", rows.len());
        for row in rows.iter().filter(|_| standing != QUIET) {
            println!("    {}", row.describe());
        }
    }
}

impl Half {
    fn file(self) -> PathBuf {
        let name = if self == Half::Loaded { "leaks-loaded.jsonl" } else { "leaks-quiet.jsonl" };
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
    }

    fn rows(self) -> Vec<Row> {
        let kept = fs::read_to_string(self.file()).unwrap_or_default();
        kept.lines().map(|line| serde_json::from_str(line).expect("we wrote it")).collect()
    }
}

impl Job {
    fn run(&self) -> Vec<Row> {
        let Job { library, primitive, operation, classes } = self;
        let seconds = classes * SECONDS_IN_A_TEST;
        let ran = dissent(&format!(
            "leak {primitive} --subject {library} --operation {operation} --time {seconds}s"
        ));
        let row = |test: &Value| {
            let fails = ran.findings().iter().any(|it| it["class"] == test["secret"] && it["fails"] == true);
            Row { library: library.clone(), test: test.clone(), fails }
        };
        let rows: Vec<Row> = entries(&ran.json["leaks"]).map(row).collect();
        assert_eq!(ran.exit == 1, rows.iter().any(|row| row.fails), "{}", ran.json);
        rows
    }
}

const QUIET: &str = "nothing seen";
const UNEXPLAINED: &str = "fails, and taint doesn't report it";

impl Row {
    /// A leak that fails ends its secret's tests, and a class that the library refuses has none.
    fn tests(&self) -> usize {
        entries(&self.test["timing"]["classes"]).count()
    }

    fn standing(&self) -> &'static str {
        match text(&self.test["timing"]["verdict"]) {
            _ if self.fails && self.places() > 0 => "fails, and taint reports it",
            _ if self.fails => UNEXPLAINED,
            _ if self.test["taint"].is_null() => "taint didn't finish",
            "nothing-above" => QUIET,
            "slight" => "slight",
            _ => "inconclusive",
        }
    }

    fn places(&self) -> usize {
        entries(&self.test["taint"]["sites"]).count()
    }

    fn describe(&self) -> String {
        let (test, clock) = (&self.test, &self.test["timing"]);
        let what = ["subject", "primitive", "operation", "secret"].map(|key| text(&test[key])).join(" ");
        let by_clock = match clock["size_ns"]["estimate"].as_f64() {
            Some(size_ns) => {
                format!("{size_ns:+.2} ns, {}, on {}", text(&clock["view"]), text(&clock["fixed"]))
            }
            None => text(&clock["verdict"]).to_owned(),
        };
        format!("{what}: {by_clock}; {} places by taint", self.places())
    }
}

fn entries(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
