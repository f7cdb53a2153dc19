//! `dissent replay`.

use anyhow::Result;
use dissent_audit::replay::{self, Options, Side};
use dissent_results::Report;

use crate::cli::{Expected, Replay};

pub fn run(arguments: &Replay, report: &mut Report) -> Result<()> {
    let Replay { finding, subjects, emit_test, emit_advisory, expect, primitive, common } = arguments;
    let session = common.trust.open(report)?;
    if let Some(primitive) = primitive {
        return replay::crash_input(&session, finding, primitive, subjects, &common.out, report);
    }
    let emit_test = emit_test.as_ref().map(Option::as_deref);
    let emit_advisory = emit_advisory.as_ref().map(Option::as_deref);
    let expected = expect.map(|side| match side {
        Expected::Old => Side::Old,
        Expected::New => Side::New,
    });
    replay::run(
        &session,
        &Options { finding, out: &common.out, subjects, emit_test, emit_advisory, expected },
        report,
    )
}
