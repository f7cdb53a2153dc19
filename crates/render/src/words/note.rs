//! Notes, in words.

use dissent_results::{AdapterEdit, Note};

pub fn sentence(note: &Note) -> String {
    match note {
        // Audits.
        Note::NothingChanged { revision } => format!("No dependency has changed since {revision}."),
        Note::NoneMalicious => {
            "No release here is listed as malicious, but such lists are partial.".to_owned()
        }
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
        Note::Accepted { id, subject, summary, file } => {
            format!("Accepted {id} in {}: {subject} {summary}", file.display())
        }

        // Searches.
        Note::FewAccepted { unit, accepted, answered } => format!(
            "{} accepted only {} of {} cases, so little of its code may have run. Seeds of valid input would help.",
            super::ledger::unit(unit),
            dissent_results::thousands(*accepted),
            dissent_results::thousands(*answered)
        ),
        Note::OldSideKeepsState { subject, operation } => {
            format!("The old side of {subject} {operation} answers differently after earlier calls.")
        }
        Note::VectorsChecked { file, count } => {
            format!("Checked {} from {file}.", dissent_results::plural(*count, "vector"))
        }
        Note::CallBlocked { subject, call } => format!("{subject} was stopped from calling {call}."),
        Note::SettingsWithheld { library, file } => {
            format!("{library} was kept from reading {file}, so it ran with its defaults.")
        }

        // Timing.
        Note::LeakMended { secret, operation } => {
            format!("The old side leaks {secret} in {operation}, and no such leak was found on the new side.")
        }

        // Stored files.
        Note::Recorded(words) => words.clone(),
    }
}
