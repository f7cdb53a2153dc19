//! Costs from run to run: the folder that holds them, and the change points in them.

mod context;
mod entry;
mod recorder;
mod timeline;

pub use self::recorder::Recorder;
pub use self::timeline::read;
