//! Whether a call's time depends on its input, and whether a new version made that worse.
//!
//! The design is dudect's, one fixed input against random ones, but in pairs whose order a coin
//! decides. The coin alone makes the test valid, so drift and load cost time and not false alarms.

mod control;
mod detection;
mod evidence;
mod growth;
mod options;
mod peak;
mod sampler;
mod size;
mod welch;

pub use crate::pair::{Class, Pair};
pub use detection::{Detection, LeakReport, LeakTest};
pub use evidence::Bet;
pub use growth::{Growth, GrowthReport, GrowthTest, SideLeak};
pub use options::{GrowthOptions, LeakOptions};
pub use sampler::Inputs;
pub use size::{LeakSize, at_least_ns, at_most_ns};
pub use welch::WelchT;

use crate::budget::Budget;
use crate::clock::Clock;
use crate::error::Error;
use crate::harness::Call;
use sampler::Sampler;

/// Receives each batch of samples after it has been timed, for export.
pub type Sink<'a> = dyn FnMut(&[Pair]) + 'a;

/// Searches for a leak and, on an alarm, measures its size on fresh pairs.
///
/// # Errors
///
/// If the two inputs of a pair differ in length.
pub fn detect(
    call: &mut Call,
    inputs: &mut Inputs,
    options: &LeakOptions,
    mut sink: Option<&mut Sink>,
) -> Result<LeakReport, Error> {
    let mut test = LeakTest::new(options, Clock::get().step_ns);
    let mut sampler = Sampler::new(options.seed);
    let mut run = |budget: Budget, done: fn(&LeakTest) -> bool, test: &mut LeakTest| {
        let mut allowance = budget.start();
        while allowance.remains() && !done(test) {
            let batch = sampler.batch(call, inputs)?;
            allowance.spend(batch.len());
            test.push(&batch);
            if let Some(sink) = &mut sink {
                sink(&batch);
            }
        }
        Ok(())
    };
    run(options.search, LeakTest::alarmed, &mut test)?;
    if test.alarmed() {
        run(options.sizing, LeakTest::sized, &mut test)?;
        run(options.settling, LeakTest::settled, &mut test)?;
    }
    Ok(test.report())
}

/// Tests whether `new` leaks more than `old`, or less.
///
/// The sides take turns by the batch, in random order. That is fast enough for both to meet the
/// same load, and slow enough for each to run as warm as it does in [`detect`].
///
/// # Errors
///
/// If the two inputs of a pair differ in length.
pub fn compare(
    old: &mut Call,
    new: &mut Call,
    inputs: &mut Inputs,
    options: &GrowthOptions,
) -> Result<GrowthReport, Error> {
    let mut test = GrowthTest::new(options, Clock::get().step_ns);
    let mut sampler = Sampler::new(options.seed);
    let mut allowance = options.budget.start();
    while allowance.remains() && !test.decided() {
        let [old_batch, new_batch] = sampler.batch_each(old, new, inputs)?;
        allowance.spend(new_batch.len());
        test.push(&old_batch, &new_batch);
    }
    Ok(test.report())
}
