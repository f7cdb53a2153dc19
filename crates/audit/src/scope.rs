//! Cuts a plan down to the crates that were asked for, or to one shard's share.

use dissent_results::{Shard, Skip};

use crate::context::AuditOptions;
use crate::plan::{Plan, SourceState};

/// The first shard also takes all that needs no search.
pub fn is_first(shard: Option<Shard>) -> bool {
    shard.is_none_or(|shard| shard.index == 1)
}

pub fn apply(plan: &mut Plan, options: &AuditOptions) {
    let mut turn = 0;
    for planned in &mut plan.crates {
        if !options.narrowing.admits(&planned.change.name) && planned.source != SourceState::SameCode {
            planned.source = SourceState::LeftOut(Skip::Narrowed);
        }
        let Some(shard) = options.shard else { continue };
        let mut owner = 1;
        if planned.source == SourceState::Changed {
            owner += turn % shard.count;
            turn += 1;
        }
        if owner != shard.index {
            planned.source = SourceState::InOtherShard;
        }
    }
    let is_in_scope = |at: usize| {
        !matches!(plan.crates[at].source, SourceState::InOtherShard | SourceState::LeftOut(Skip::Narrowed))
    };
    plan.jobs.retain(|job| match job.role.generated_for() {
        Some(own) => is_in_scope(own),
        None => job.watched.iter().any(|&at| is_in_scope(at)),
    });
}
