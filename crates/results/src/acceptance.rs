//! Acceptances. One covers what was reviewed: that finding, on those exact sources.

use jiff::civil::Date;

use crate::deed::{Lapse, Remark};
use crate::finding::{Disposition, Finding};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Acceptance {
    pub id: String,
    pub reason: String,
    /// The subjects that the finding was seen on.
    pub versions: Vec<String>,
    /// The keys of the finding's sources. Absent in an acceptance that was written without them.
    pub sources: Option<Vec<String>>,
    /// The last day on which it holds, in UTC.
    pub until: Option<Date>,
}

/// Marks a failing finding as accepted, or says why the acceptance nearest to it has lapsed.
pub fn apply_acceptances(acceptances: &[Acceptance], finding: &mut Finding, today: Date) {
    if !finding.fails {
        return;
    }
    let mut nearest = None;
    for acceptance in acceptances.iter().filter(|acceptance| acceptance.id.eq_ignore_ascii_case(&finding.id))
    {
        match acceptance.lapse(finding, today) {
            None => {
                finding.status = Disposition::Accepted;
                finding.fails = false;
                finding.remarks.push(Remark::Accepted { reason: acceptance.reason.clone() });
                return;
            }
            Some(Lapse::OtherVersions { .. }) if nearest.is_some() => {}
            lapse => nearest = lapse,
        }
    }
    let lapse = nearest.or_else(|| blanket(acceptances, finding));
    finding.remarks.extend(lapse.map(Remark::Lapsed));
}

/// Extends each acceptance to the other findings of the same `kin`.
pub fn share_acceptances(findings: &mut [&mut Finding]) {
    for at in 0..findings.len() {
        let kin = findings.iter().filter(|other| other.kin.is_some() && other.kin == findings[at].kin);
        let mut remarks = kin.flat_map(|other| &other.remarks);
        let acceptance = remarks.find(|remark| matches!(remark, Remark::Accepted { .. })).cloned();
        let finding = &mut findings[at];
        if let Some(acceptance) = acceptance.filter(|_| finding.fails) {
            (finding.status, finding.fails) = (Disposition::Accepted, false);
            finding.remarks.push(acceptance);
        }
    }
}

/// Takes a finding back to what it was before any acceptance was applied.
pub fn undo_acceptances(finding: &mut Finding) {
    if finding.status == Disposition::Accepted {
        (finding.status, finding.fails) = (Disposition::New, true);
    }
    finding.remarks.retain(|remark| !matches!(remark, Remark::Accepted { .. } | Remark::Lapsed(_)));
    finding.remark = None;
}

impl Acceptance {
    fn lapse(&self, finding: &Finding, today: Date) -> Option<Lapse> {
        if self.versions != finding.versions {
            return Some(Lapse::OtherVersions { accepted: self.versions.clone() });
        }
        for source in &finding.sources {
            let package = source.package.clone();
            match &self.sources {
                Some(reviewed) if !reviewed.contains(&source.key()) => {
                    return Some(Lapse::OtherSources { package });
                }
                None if !source.follows_from_versions => return Some(Lapse::NoDigest { package }),
                _ => {}
            }
        }
        self.until.filter(|until| *until < today).map(|on| Lapse::Expired { on })
    }
}

fn blanket(acceptances: &[Acceptance], finding: &Finding) -> Option<Lapse> {
    let primitive = dissent_oracles::primitive(&finding.primitive)?;
    if !primitive.spec().rules.is_empty() {
        return None;
    }
    let is_for_it = |other: &&Acceptance| other.sources.is_none() && other.versions == finding.versions;
    acceptances.iter().find(is_for_it).map(|acceptance| Lapse::BlanketId { id: acceptance.id.clone() })
}

#[cfg(test)]
mod tests {
    use dissent_oracles::Kind;

    use super::*;
    use crate::source::Source;

    const TODAY: Date = Date::constant(2030, 1, 2);

    fn source(package: &str, digest: &str, follows_from_versions: bool) -> Source {
        Source {
            package: package.into(),
            version: "1.0.0".into(),
            digest: digest.into(),
            follows_from_versions,
        }
    }

    fn acceptance(sources: Option<&[Source]>) -> Acceptance {
        Acceptance {
            id: "AB12".into(),
            versions: vec!["dep@1.0.0".into()],
            sources: sources.map(|sources| sources.iter().map(Source::key).collect()),
            ..Acceptance::default()
        }
    }

    fn finding(sources: &[Source]) -> Finding {
        let bare = Finding::bare("ab12".into(), Kind::Divergence, "dep", "any");
        Finding {
            versions: vec!["dep@1.0.0".into()],
            sources: sources.to_vec(),
            primitive: "bytes".into(),
            ..bare
        }
    }

    fn outcome(acceptances: &[Acceptance], mut finding: Finding) -> Result<(), Option<Lapse>> {
        apply_acceptances(acceptances, &mut finding, TODAY);
        assert_eq!(finding.fails, finding.status != Disposition::Accepted);
        match finding.remarks.pop() {
            Some(Remark::Accepted { .. }) if !finding.fails => Ok(()),
            Some(Remark::Lapsed(lapse)) if finding.fails => Err(Some(lapse)),
            _ => Err(None),
        }
    }

    #[test]
    fn an_acceptance_covers_the_reviewed_sources_and_no_later_edit() {
        let reviewed = [source("dep", "aa", false), source("dep", "bb", false)];
        let accepted = [acceptance(Some(&reviewed))];
        assert_eq!(outcome(&accepted, finding(&reviewed)), Ok(()));

        let edited = [source("dep", "aa", false), source("dep", "cc", false)];
        let lapse = Lapse::OtherSources { package: "dep".into() };
        assert_eq!(outcome(&accepted, finding(&edited)), Err(Some(lapse)));

        let with_another_crate = [&reviewed[..], &[source("inner", "dd", false)]].concat();
        let lapse = Lapse::OtherSources { package: "inner".into() };
        assert_eq!(outcome(&accepted, finding(&with_another_crate)), Err(Some(lapse)));
    }

    #[test]
    fn one_with_no_digests_holds_only_for_the_published_releases_that_it_names() {
        let accepted = [acceptance(None)];
        assert_eq!(outcome(&accepted, finding(&[source("dep", "aa", true)])), Ok(()));
        let with_a_fork = [source("dep", "aa", true), source("fork", "bb", false)];
        assert_eq!(
            outcome(&accepted, finding(&with_a_fork)),
            Err(Some(Lapse::NoDigest { package: "fork".into() }))
        );
    }

    #[test]
    fn one_that_stood_for_all_changes_under_an_adapter_is_named_as_lapsed() {
        let other = Finding { id: "cd34".into(), ..finding(&[source("dep", "aa", true)]) };
        assert_eq!(
            outcome(&[acceptance(None)], other.clone()),
            Err(Some(Lapse::BlanketId { id: "AB12".into() }))
        );
        assert_eq!(outcome(&[acceptance(Some(&other.sources))], other), Err(None));
    }

    #[test]
    fn one_ends_after_its_last_day_or_with_other_versions() {
        let until = |day| [Acceptance { until: Some(Date::constant(2030, 1, day)), ..acceptance(None) }];
        assert_eq!(outcome(&until(2), finding(&[])), Ok(()));
        assert_eq!(
            outcome(&until(1), finding(&[])),
            Err(Some(Lapse::Expired { on: Date::constant(2030, 1, 1) }))
        );

        let earlier = Acceptance { versions: vec!["dep@0.9.0".into()], ..acceptance(None) };
        let lapse = Lapse::OtherVersions { accepted: earlier.versions.clone() };
        assert_eq!(outcome(std::slice::from_ref(&earlier), finding(&[])), Err(Some(lapse)));
        assert_eq!(outcome(&[earlier, acceptance(None)], finding(&[])), Ok(()));
    }
}
