//! Notes, in words.

use dissent_results::Note;

pub fn sentence(note: &Note) -> String {
    match note {
        // Audits.
        Note::NothingChanged { revision } => format!("No dependency has changed since {revision}."),

        // Searches.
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
