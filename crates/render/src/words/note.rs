//! Notes, in words.

use dissent_results::{AdapterEdit, Note};

use crate::page::plural;

pub fn sentence(note: &Note) -> String {
    match note {
        // Audits.
        Note::NothingChanged { revision } => format!("No dependency has changed since {revision}."),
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
        Note::NoProject => "There is no Cargo.lock here, so no project was checked.".to_owned(),
        Note::ProjectLacks { name } => format!("This project is not affected: it doesn't use {name}."),
        Note::ProjectUnaffected { name, versions } => {
            format!("This project is not affected: it uses {name} {}.", versions.join(" and "))
        }
        Note::ProjectAffected { name, versions, fixed } => format!(
            "This project is affected: it uses {name} {}. Upgrade to {fixed} or later.",
            versions.join(" and ")
        ),

        // Setting up, and chores.
        Note::Workflow { name, was_there: true } => format!("Left {name} as it is."),
        Note::Workflow { name, was_there: false } => {
            format!("Wrote {name}. Its first lines say what to set.")
        }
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
