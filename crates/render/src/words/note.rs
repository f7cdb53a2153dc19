//! Notes, in words.

use dissent_results::{AdapterEdit, Note};

use super::{back_end, evidence};
use crate::page::plural;

pub fn sentence(note: &Note) -> String {
    match note {
        // Audits.
        Note::NothingChanged { revision } => format!("No dependency has changed since {revision}."),
        Note::MergeBase { revision, commit } => {
            format!("The old side is {commit:.12}, where this branch left {revision}.")
        }
        Note::NoMergeBase { revision } => format!(
            "The history here doesn't show where this branch left {revision}, so the old side is {revision} itself."
        ),
        Note::BuiltWith { compiler, flags } if flags.is_empty() => format!("Built with {compiler}."),
        Note::BuiltWith { compiler, flags } => format!("Built with {compiler} and {}.", flags.join(" ")),
        Note::BuildChanged { compilers, gained, lost } => {
            let mut parts = Vec::from_iter(compilers.as_ref().map(|[old, new]| format!("Rust {old} → {new}")));
            parts.extend((!gained.is_empty()).then(|| format!("now with {}", gained.join(" "))));
            parts.extend((!lost.is_empty()).then(|| format!("no longer with {}", lost.join(" "))));
            format!("The build has changed: {}. The crates that this bears on most count as changed.", parts.join("; "))
        }
        Note::Remembered { crates } => format!(
            "Remembered from an earlier run with the same sources and settings: {}. --fresh searches again.",
            crates.join(", ")
        ),
        Note::NoneMalicious => {
            "No release here is listed as malicious, but such lists are partial.".to_owned()
        }
        Note::RemovesMalicious { release, advisory } => format!(
            "This removes {release}, which {advisory} calls malicious. Treat any machine that built it, and its secrets, as compromised."
        ),
        Note::LightlyOptimised { subject } => format!(
            "Both sides of {subject} crash in a release build with this compiler. Where they do, they were compared at opt-level 1, and not timed."
        ),
        Note::AdapterChanged { name, edit: AdapterEdit::Added } => {
            format!("This branch adds the adapter {name}.")
        }
        Note::AdapterChanged { name, edit: AdapterEdit::Removed } => {
            format!("This branch removes the adapter {name}. The base revision's still counts.")
        }
        Note::AdapterChanged { name, edit: AdapterEdit::Edited { runs_as } } => {
            format!("This branch edits the adapter {name}. Both versions count, the branch's as {runs_as}.")
        }
        Note::StillRequired { package } => {
            format!("This branch drops {package} from `require`. The base revision's list still counts.")
        }
        Note::BranchAcceptances { ids, are_trusted: true } => {
            format!("This branch accepts {}, and --trust-acceptances was given.", ids.join(", "))
        }
        Note::BranchAcceptances { ids, are_trusted: false } => format!(
            "This branch accepts {}. That counts once it is in the base revision, or with --trust-acceptances.",
            ids.join(", ")
        ),

        // Searches.
        Note::FewAccepted { unit, accepted, answered } => format!(
            "{} accepted only {} of {} cases, so little of its code may have run. Seeds of valid input would help.",
            super::ledger::unit(unit),
            crate::page::thousands(*accepted),
            crate::page::thousands(*answered)
        ),
        Note::OldSideKeepsState { subject, operation } => {
            format!("The old side of {subject} {operation} answers differently after earlier calls.")
        }
        Note::VectorsChecked { file, count } => {
            format!("Checked {} from {file}.", crate::page::plural(*count, "vector"))
        }
        Note::CallBlocked { subject, call } => format!("{subject} was stopped from calling {call}."),
        Note::SettingsWithheld { library, file } => {
            format!("{library} was kept from reading {file}, so it ran with its defaults.")
        }

        // Timing.
        Note::LeakMended { secret, operation } => {
            format!("The old side leaks {secret} in {operation}, and no such leak was found on the new side.")
        }
        Note::DivisionMended { secret, operation, site } => format!(
            "The old side divides with {secret} in {operation}, at {} {}:{}{}, and the new side doesn't there.",
            site.package,
            site.file,
            site.line,
            evidence::at_level(site)
        ),
        Note::TracedLeakMended { target, secret, operation, site } => format!(
            "On {target}, the old side leaks {secret} in {operation}, by {} at {} {}:{}, and the new side doesn't there.",
            evidence::site_kind(site),
            site.package,
            site.file,
            site.line
        ),
        Note::DivisionsUnchecked => {
            "Division by a secret wasn't checked: that needs Linux on x86-64.".to_owned()
        }
        Note::BackEndUntainted { subject, back_end } => back_end::untainted(subject, back_end),
        Note::BackEndUncounted { subject, back_end } => back_end::uncounted(subject, back_end),

        // Gates.
        Note::RequiredButUnused { name } => {
            format!("dissent.toml requires {name}, which the project doesn't use.")
        }
        Note::UnusedAcceptances { ids } => format!(
            "dissent.toml accepts {}, which this run didn't find. Remove what no audit still needs.",
            ids.join(", ")
        ),

        // Advisories.
        Note::FaultAndFixSeen { affected, fixed } => {
            format!("The fault shows on {affected}, and not on {fixed}.")
        }
        Note::FixChanged { release, through } if through.is_empty() => format!(
            "This is what the fix's release changed: {release}. None of it is through a function that the advisory names, so it may not be the advisory's fault."
        ),
        Note::FixChanged { release, through } => format!(
            "This is what the fix's release changed: {release}. It shows through {}, which the advisory names.",
            through.join(" and ")
        ),
        Note::FaultSeen { affected } => format!("The fault shows on {affected}. The advisory names no fixed release to try."),
        Note::FailsUnfixed { release, through } if through.is_empty() => format!(
            "There is no fix to compare {release} with. It crashes as shown, but the advisory names no function, so that may be another fault."
        ),
        Note::FailsUnfixed { release, through } => format!(
            "There is no fix to compare {release} with. It fails through {}, which the advisory names, though perhaps for another reason.",
            through.join(" and ")
        ),
        Note::OnlyFailuresShow => "With no fix to compare with, only a crash can show, or a panic or a hang for a denial of service. For any other fault, write an advisory's `.toml` file with a `test`.".to_owned(),
        Note::NoProject => "There is no Cargo.lock here, so no project was checked.".to_owned(),
        Note::ProjectLacks { name } => format!("This project is not affected: it doesn't use {name}."),
        Note::ProjectUnaffected { name, versions } => {
            format!("This project is not affected: it uses {name} {}.", versions.join(" and "))
        }
        Note::ProjectAffected { name, versions, fixed } => format!(
            "This project is affected: it uses {name} {}. {}",
            versions.join(" and "),
            fixed.as_ref().map_or("No release is fixed.".to_owned(), |fixed| format!("Upgrade to {fixed} or later."))
        ),

        // Setting up, and chores.
        Note::Workflow { name, was_there: true } => format!("Left {name} as it is."),
        Note::Workflow { name, was_there: false } => format!("Wrote {name}."),
        Note::UnknownSource => "Set the variables DISSENT_GIT and DISSENT_REV to dissent's Git URL and a commit of it. A fork's pull request gets no variables, so better remove the files and write them again with --source git:URL#COMMIT.".to_owned(),
        Note::CacheNotTrimmed { error } => format!("The cache wasn't trimmed: {error}."),
        Note::ToolchainUnusable { message } => format!("An audit here would be incomplete, as {message}."),
        Note::Wrote { file } => format!("Wrote {file}."),
        Note::ReleasesChecked { library, family, passed, all } => {
            format!(
                "{library} ({family}): {passed} of {} give the standard's examples.",
                plural(*all, "release")
            )
        }

        // Stored files.
        Note::Merged { runs, into } => format!("Merged {} into {}.", plural(*runs, "run"), into.display()),
        Note::DoesNotShow { id, subject } => format!("{id} doesn't show on {subject}."),
        Note::OtherClone { made_in, tried_in } => format!(
            "The finding was made in {}. The files of this clone, {}, were used in place of those.",
            made_in.display(),
            tried_in.display()
        ),
        Note::Recorded(words) => words.clone(),
    }
}
