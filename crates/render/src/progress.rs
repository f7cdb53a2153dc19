//! Progress on standard error: a bar on a terminal, and plain lines anywhere else.

use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use dissent_results::{Event, Finding, Reporter};
use indicatif::{ProgressBar, ProgressStyle};

use crate::page::{plural, printable, roughly, thousands};
use crate::words;

const BAR_STEPS: u64 = 1000;

pub struct Progress {
    bar: ProgressBar,
    /// How far the whole audit is. It stands before each step.
    overall: Mutex<String>,
}

impl Reporter for Progress {
    fn event(&self, event: Event) {
        match event {
            Event::ReadingGraphs => self.step("reading both dependency graphs"),
            Event::ReadingCrate { name } => self.step(&format!("reading both sides of {name}")),
            Event::ReadingPowers => self.step("reading what each release can do"),
            Event::Watching { name } => self.step(&format!("watching the build-time code of {name}")),
            Event::StartingPeer { name, primitive } => self.step(&format!("starting {name} for {primitive}")),
            Event::Generating { name } => self.step(&format!("writing a harness for {name}")),
            Event::RunningTest { name } => self.step(&format!("running the test {name} on both releases")),
            Event::FindingReach => self.step("finding the changed lines that never ran"),
            Event::Crates { done, all, left } => {
                let words =
                    format!("{done} of {} done, {} left", plural(all, "crate"), roughly(left.as_secs_f64()));
                if self.bar.is_hidden() {
                    self.say(&words);
                }
                *self.overall.lock().unwrap_or_else(PoisonError::into_inner) = format!("[{words}] ");
            }
            Event::Urgent(finding) => {
                self.say(&format!("{}: {} {}", finding.kind.name(), finding.subject, finding.summary))
            }

            Event::Building { subject } => self.step(&format!("building {subject}")),
            Event::Searching { primitive } => self.measured_step(&format!("fuzzing {primitive}")),
            Event::Searched { share, comparisons, findings } => {
                self.bar.set_position((share * BAR_STEPS as f64) as u64);
                self.bar.set_message(format!("{} comparisons, {findings} findings", thousands(comparisons)));
            }
            Event::Sweeping => self.step("checking the uninstrumented builds"),
            Event::Stressing => self.step("calling from several threads, and many times over"),
            Event::Grouping => self.step("grouping the subjects"),

            Event::LookingForLeaks => self.step("looking for timing leaks"),
            Event::ComparingCosts => self.step("comparing costs"),
            Event::Timing { what } => self.step(&format!("timing {what}")),
            Event::Tracing { what } => self.step(&format!("tracing {what}")),
            Event::Emulating { subject } => self.step(&format!("replaying the inputs through {subject}")),
            Event::CountingCycles { what } => self.step(&format!("counting the cycles of {what}")),
            Event::SearchingForWorst { subject } => {
                self.step(&format!("searching {subject} for its slowest inputs"))
            }

            Event::Trying { release } => self.step(&format!("trying {release}")),
        }
    }

    fn word(&self, finding: &mut Finding) {
        words::finding::fill_in(finding);
    }
}

impl Default for Progress {
    fn default() -> Self {
        Progress { bar: ProgressBar::new_spinner(), overall: Mutex::default() }
    }
}

impl Progress {
    /// Starts a step of unknown length.
    fn step(&self, what: &str) {
        self.start(what, "{spinner} {prefix}");
    }

    fn measured_step(&self, what: &str) {
        self.bar.set_length(BAR_STEPS);
        self.bar.set_position(0);
        self.start(what, "{prefix} [{bar:24}] {wide_msg}");
    }

    /// A line that stays on the screen.
    fn say(&self, line: &str) {
        // Progress that can't be written is no reason to stop.
        let _ = self.bar.suspend(|| writeln!(std::io::stderr(), "{}", printable(line)));
    }

    fn start(&self, what: &str, template: &str) {
        if self.bar.is_hidden() {
            return self.say(what);
        }
        self.bar.set_style(
            ProgressStyle::with_template(template).expect("the templates are valid").progress_chars("=> "),
        );
        let overall = self.overall.lock().unwrap_or_else(PoisonError::into_inner);
        self.bar.set_prefix(format!("{overall}{}", printable(what)));
        self.bar.enable_steady_tick(Duration::from_millis(200));
    }

    /// Takes the bar off the screen, before the report is printed.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
