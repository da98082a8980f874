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

pub use autosave::Autosave;
pub use input::{Input, is_in_colour};
pub use interpreter::{AfterLine, Interpreter};
pub use line::{Line, rule_change, split};
pub use privacy::is_plain_terminal;
#[cfg(feature = "fuzz")]
pub use prompt::rehearse;
pub use prompt::{advice_on, command, duration, open_game, play};
