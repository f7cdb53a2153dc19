//! Things that a reader should know, and that have no bearing on the verdict.

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    // Audits.
    NothingChanged {
        revision: String,
    },

    // Searches.
    /// A library was kept from its settings file, and ran with its defaults.
    SettingsWithheld {
        library: String,
        file: String,
    },

    // Timing.
    LeakMended {
        secret: String,
        operation: String,
    },

    // Stored files.
    /// An earlier run's note, in its words.
    Recorded(String),
}
