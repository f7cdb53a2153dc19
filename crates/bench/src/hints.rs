//! Gaps in cost that point to something. Libraries differ as a matter of course, so a gap is a finding
//! only with something else beside it.

use anyhow::Result;
use dissent_engine::campaign::Lineup;
use dissent_engine::timing::cost;
use dissent_oracles::{Caller, Case, Generator, Kind, Outcome, Status, minimise};
use dissent_results::{Deed, Evidence, Finding, Measurement, Ratio};
use dissent_subjects::Flavour;

use crate::workload::Workload;

/// A subject that takes at most this share of the others' median time is much faster.
const MUCH_FASTER: f64 = 0.7;
/// A power of the size this much above the baseline's is another kind of growth, and not a fixed cost fading.
const STEEPER_POWER: f64 = 0.5;
const PROBED_CASES: usize = 2000;
/// The calls that it may take to find one that only the fast subject accepts, in all.
const PROBING_NS: f64 = 2e9;

/// The findings, with their subjects. The workloads are of one operation of one lineup.
pub fn of(workloads: &[Workload], measurements: &[Measurement], seed: u64) -> Result<Vec<(usize, Finding)>> {
    let mut findings = Vec::new();
    let subjects: Vec<usize> = workloads.iter().map(|workload| workload.subject).collect();
    for own in Measurement::by_subject(measurements) {
        let Some(workload) = workloads.iter().find(|workload| workload.name == own[0].subject) else {
            continue;
        };
        let (&Workload { lineup, subject, operation, .. }, name) = (workload, workload.operation_name());
        if own.iter().any(|at| at.threads != Some(1)) {
            findings.extend(cost::parallelism(lineup, subject, operation)?.map(|finding| (subject, finding)));
        }
        let ratio = |at: &Measurement| {
            Some(Ratio { size_bytes: at.size_bytes?, ratio: at.ratio, control: at.control })
        };
        let ratios = own
            .iter()
            .filter(|at| at.batch.is_none() && at.baseline != at.subject)
            .filter_map(ratio)
            .collect();
        let timing = Some(Evidence { ratios, ..Evidence::default() });

        let is_beside = |at: &&Measurement| (at.size_bytes, at.batch) == (own[0].size_bytes, own[0].batch);
        let beside = measurements.iter().filter(is_beside);
        let cases = PROBED_CASES
            .min((PROBING_NS / beside.clone().map(|at| at.call_ns.estimate).sum::<f64>()) as usize);
        let mut others: Vec<f64> =
            beside.filter(|at| at.subject != own[0].subject).map(|at| at.ratio.estimate).collect();
        others.sort_by(f64::total_cmp);
        let share = others.get(others.len().saturating_sub(1) / 2).map(|median| own[0].ratio.high / median);
        if let Some(share) = share.filter(|share| *share <= MUCH_FASTER)
            && let Some((case, outcome)) = accepted_alone(lineup, subject, &subjects, operation, cases, seed)?
        {
            let mut finding =
                lineup.describe_conduct(subject, Kind::Cost, "faster-and-laxer", name, Some(&case));
            lineup.add_evidence(&mut finding, subject, &case, &outcome, &mut lineup.probes(Flavour::Plain));
            let class = lineup.judge.primitive.read(&case).class();
            finding.deed = Some(Deed::FasterAndLaxer { share, class: class.to_string() });
            findings.push((subject, Finding { timing: timing.clone(), ..finding }));
        }
        if grows_steeply(own) {
            let case = cost::honest(lineup, operation, cost::SIZES[0], 0);
            let mut finding = lineup.describe_conduct(subject, Kind::Cost, "growth-rate", name, Some(&case));
            finding.deed = Some(Deed::SlowsSteeply { baseline: own[0].baseline.clone() });
            findings.push((subject, Finding { timing, ..finding }));
        }
    }
    Ok(findings)
}

/// Between the two largest points its time per byte doubles, and it grows by a higher power than the baseline.
fn grows_steeply(own: &[Measurement]) -> bool {
    let Some([small, large]) = own.last_chunk() else { return false };
    let span = large.extent().zip(small.extent()).map_or(1.0, |(large, small)| large as f64 / small as f64);
    span >= 2.0
        && large.call_ns.low / small.call_ns.high > 2.0 * span
        && (large.ratio.low / small.ratio.high).log(span) > STEEPER_POWER
}

/// A case that the subject accepts and all the others reject.
fn accepted_alone(
    lineup: &Lineup,
    subject: usize,
    all: &[usize],
    operation: u16,
    most_cases: usize,
    seed: u64,
) -> Result<Option<(Case, Outcome)>> {
    let Some(generator) =
        Generator::new(lineup.judge.primitive, |offered, route| (offered, route) == (operation, 0))
    else {
        return Ok(None);
    };
    let (mut probes, mut dice, mut input) =
        (lineup.probes(Flavour::Plain), fastrand::Rng::with_seed(seed), [0; 128]);
    let mut is_alone = |case: &Case| {
        all.iter().all(|&at| {
            probes.call(at, case, 0).status == if at == subject { Status::Ok } else { Status::Rejected }
        })
    };
    let cases = std::iter::repeat_with(|| {
        let length = Generator::fresh(&mut input, &mut dice);
        generator.case(&input[..length])
    });
    let found = cases
        .take(most_cases)
        .find(&mut is_alone)
        .map(|case| minimise(lineup.judge.primitive, case, &mut is_alone));
    let found = found.map(|case| (probes.call(subject, &case, 0), case));
    probes.check().map(|()| found.map(|(outcome, case)| (case, outcome)))
}
