//! `dissent try`.

use anyhow::Result;
use dissent_engine::try_input::Question;
use dissent_results::Report;

use crate::cli::Try;

pub fn run(arguments: &Try, report: &mut Report) -> Result<()> {
    let Try { primitive, operation, route, fields, .. } = arguments;
    let question = Question::read(primitive, operation, route, fields)?;
    let choice = arguments.subjects.choice().with_peers(arguments.peers);
    question.ask(&arguments.common.trust.open(report)?, &choice, report)
}
