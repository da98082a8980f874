//! The prompt: a loop that reads lines, hands them to a session, and prints what comes of them.

mod autosave;
mod complete;
mod input;
mod interpreter;
mod line;
mod privacy;
mod prompt;
mod question;
mod screen;

#[cfg(feature = "fuzz")]
pub use prompt::rehearse;
pub use prompt::{command, duration, play};
