//! The few small inputs that tell groups of subjects apart.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use dissent_oracles::{Caller, Case, Outcome, PLAIN, Status, minimise};
use dissent_results::{Answer, Call, Relation, Witness};
use dissent_subjects::process::interrupted;

use super::lineup::Lineup;
use super::probes::Probes;

/// Two groups, and how the first's answer stands to the second's.
type Contrast = (usize, usize, Relation);

/// A few cases, by their positions: the plainest of each class on which groups differ, and then as many
/// more as it takes to show each way in which any two do.
pub fn choose(lineup: &Lineup, cases: &[Case], answers: &[Vec<Outcome>]) -> Vec<usize> {
    let mut candidates: Vec<(usize, BTreeSet<Contrast>)> = (0..cases.len())
        .map(|at| (at, contrasts(answers.iter().map(|own| &own[at]))))
        .filter(|it| !it.1.is_empty())
        .collect();
    let place = |at: usize| {
        let reading = lineup.judge.primitive.read(&cases[at]);
        let class = lineup.spec().classes.iter().position(|class| class.name == reading.class());
        ((cases[at].operation(), class), reading.variety().count_ones())
    };
    candidates.sort_by_cached_key(|(at, _)| {
        let (call, answering) =
            (Call::of(lineup.spec(), &cases[*at]), answers.iter().filter(|own| own[*at].is_answer()).count());
        let is_text = cases[*at].field(0).iter().all(|byte| (b' '..=b'~').contains(byte));
        (
            place(*at).1,
            std::cmp::Reverse(answering),
            call.input.0.len(),
            cases[*at].wire().len() / 8,
            !is_text,
            cases[*at].wire().len(),
        )
    });
    let mut first: BTreeMap<_, usize> = BTreeMap::new();
    for (index, (at, _)) in candidates.iter().enumerate() {
        first.entry(place(*at).0).or_insert(index);
    }
    let mut chosen: Vec<usize> = first.into_values().collect();
    let mut shown: BTreeSet<Contrast> =
        chosen.iter().flat_map(|&index| candidates[index].1.clone()).collect();
    for (index, (_, contrasts)) in candidates.iter().enumerate() {
        if !contrasts.is_subset(&shown) {
            shown.extend(contrasts);
            chosen.push(index);
        }
    }
    let mut chosen: Vec<usize> = chosen.into_iter().map(|index| candidates[index].0).collect();
    chosen.sort_by_cached_key(|&at| place(at));
    chosen
}

/// Cuts a case down, until `deadline`, to one of its class that still shows every contrast in `outcomes`.
/// `groups` holds the subjects of each group.
pub fn shrink(
    lineup: &Lineup,
    probes: &mut Probes,
    groups: &[Vec<usize>],
    case: &Case,
    outcomes: Vec<Outcome>,
    deadline: Instant,
) -> Witness {
    let primitive = lineup.judge.primitive;
    let (class, wanted) = (primitive.read(case).class(), contrasts(&outcomes));
    let mut best = (case.clone(), outcomes);
    minimise(primitive, case.clone(), &mut |smaller| {
        if Instant::now() > deadline || interrupted() || primitive.read(smaller).class() != class {
            return false;
        }
        let outcomes: Option<Vec<Outcome>> =
            groups.iter().map(|members| shared_answer(probes, members, smaller)).collect();
        let kept = outcomes.filter(|outcomes| contrasts(outcomes).is_superset(&wanted));
        kept.map(|outcomes| best = (smaller.clone(), outcomes)).is_some()
    });
    Witness {
        class: class.to_owned(),
        call: Call::of(lineup.spec(), &best.0),
        outcomes: best.1.into_iter().map(|own| (&Outcome { detail: String::new(), ..own }).into()).collect(),
    }
}

/// `None` if the members differ.
fn shared_answer(probes: &mut Probes, members: &[usize], case: &Case) -> Option<Outcome> {
    let mut answers =
        members.iter().map(|&subject| probes.call(subject, case, PLAIN)).filter(Outcome::is_answer);
    let first = answers.next().unwrap_or_else(|| Status::Unsupported.into());
    answers.all(|answer| answer == first).then_some(first)
}

/// From each group's outcome on one case.
fn contrasts<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>) -> BTreeSet<Contrast> {
    let answers: Vec<Answer> = outcomes.into_iter().map(Answer::from).collect();
    let pairs = (0..answers.len()).flat_map(|a| (0..answers.len()).map(move |b| (a, b)));
    pairs.filter_map(|(a, b)| Some((a, b, Relation::between(&answers[a], &answers[b])?))).collect()
}
