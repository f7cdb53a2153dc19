//! Searches by time, as users run them. `--runs` would turn off bursts and the sampling of the model.
//!
//! How far a second goes depends on the machine's load. So a search that falls short is made again
//! with more time. How soon a fault is found is for the benchmarks to say.

use serde_json::{Value, json};

use super::{Folder, Run};

const SECONDS: [u32; 4] = [1, 3, 9, 27];

impl Folder {
    /// Runs the command until it reports a finding like each of `wanted`.
    #[track_caller]
    pub fn search_for(&self, command: &str, wanted: &[Value]) -> Run {
        self.search(command, |run| {
            wanted.iter().all(|finding| !run.all("findings", finding.clone()).is_empty())
        })
    }

    /// Runs the command until it ends complete with this many comparisons. A finding that fails is
    /// never tried again, so a false alarm can't be outwaited.
    #[track_caller]
    pub fn search_through(&self, command: &str, comparisons: u64) -> Run {
        self.search(command, |run| {
            let is_through = run.code == 0 && run.json["comparisons"].as_u64() >= Some(comparisons);
            is_through || !run.all("findings", json!({"fails": true})).is_empty()
        })
    }

    #[track_caller]
    fn search(&self, command: &str, is_enough: impl Fn(&Run) -> bool) -> Run {
        let mut last = None;
        for seconds in SECONDS {
            let run = self.dissent(&format!("{command} --seed 1 --no-corpus --time {seconds}s"));
            assert!(run.code != 2, "{run}");
            if is_enough(&run) {
                return run;
            }
            last = Some(run);
        }
        panic!("the longest search fell short: {}", last.unwrap());
    }
}
