//! Why a measurement couldn't be made, and what that means for its unit.

use std::fmt;

use anyhow::Result;
use dissent_results::{End, Fault, Skip};

/// An error that ends one measurement, and not the run.
#[derive(Clone, Debug, PartialEq)]
pub enum Unmeasured {
    NoValgrind,
    NotOffered,
    /// No ordinary input gets a right answer, or the same one from both sides. The search reports that.
    NoUsableInput,
    /// The call works its secret out, so no byte of the input can be marked as one.
    ComputedSecret,
    /// The time allowed no round of calls.
    TooSlow,
    /// The run couldn't have told what it was looking for.
    TooNoisy,
    /// Two traces with one secret differ, as they do where a subject blinds it.
    TraceVaries,
    TooLongToTrace,

    /// The subject crashed or hung, in this way.
    Crashed(String),
    Garbled,
    /// The worker or a tool failed, with this message.
    Broken(String),
}

impl Unmeasured {
    /// For a measurement that is one step of many. Noise and a missing optional tool pass.
    pub fn end(&self) -> End {
        match self {
            Self::NoValgrind => End::Skipped(Skip::NotInstalled { name: "Valgrind".to_owned() }),
            Self::NotOffered => End::Skipped(Skip::NotOffered),
            Self::NoUsableInput => End::Skipped(Skip::NoUsableInput),
            Self::ComputedSecret => End::Skipped(Skip::ComputedSecret),
            Self::TooSlow => End::Skipped(Skip::TooSlow),
            Self::TooNoisy => End::Skipped(Skip::TooNoisy),
            Self::TraceVaries => End::Skipped(Skip::TraceVaries),
            Self::TooLongToTrace => End::Skipped(Skip::TooSlow),
            Self::Crashed(_) | Self::Garbled | Self::Broken(_) => End::Failed(self.fault()),
        }
    }

    /// For a measurement that is the command's whole purpose, so that no reason passes.
    pub fn fault(&self) -> Fault {
        match self {
            Self::TooNoisy | Self::TooSlow => Fault::Inconclusive,
            _ => Fault::error(self),
        }
    }
}

/// Sets a measurement that couldn't be made apart from an error.
pub fn measured<T>(result: Result<T>) -> Result<Result<T, Unmeasured>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(error) => error.downcast::<Unmeasured>().map(Err),
    }
}

impl fmt::Display for Unmeasured {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoValgrind => f.write_str("Valgrind is not installed; install the package `valgrind`"),
            Self::NotOffered => f.write_str("a subject doesn't offer the operation"),
            Self::NoUsableInput => f.write_str("no subject gives the right answer on ordinary input"),
            Self::ComputedSecret => f.write_str("only the clock can test this secret; use --method timing"),
            Self::TooSlow => f.write_str("the time allowed no round of calls; allow more --time"),
            Self::TooNoisy => f.write_str("the run was too short or too noisy to tell; allow more --time"),
            Self::TraceVaries => f.write_str("its trace differs from run to run, even with one secret"),
            Self::TooLongToTrace => f.write_str("one call runs too many instructions to be traced"),
            Self::Crashed(how) => write!(f, "the subject failed as it was measured: {how}"),
            Self::Garbled => f.write_str("the subject garbled the worker's messages"),
            Self::Broken(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Unmeasured {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_or_a_broken_tool_fails_its_unit_and_noise_does_not() {
        let table = [
            (Unmeasured::NoValgrind, false),
            (Unmeasured::TooNoisy, false),
            (Unmeasured::TooSlow, false),
            (Unmeasured::Crashed("ended by SIGSEGV".to_owned()), true),
            (Unmeasured::Garbled, true),
            (Unmeasured::Broken("dissent has a bug".to_owned()), true),
        ];
        for (why, fails) in table {
            let caught = measured::<()>(Err(why.clone().into())).unwrap().unwrap_err();
            assert_eq!(caught.end().fails(), fails, "{why:?}");
        }
        assert!(measured::<()>(Err(anyhow::anyhow!("the disk is full"))).is_err());
    }
}
