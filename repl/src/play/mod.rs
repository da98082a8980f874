//! The prompt: a game, a loop that reads lines, and the commands.

mod account;
mod autosave;
mod complete;
mod help;
mod hint;
mod input;
mod line;
mod moves;
mod prompt;
mod question;
mod secret;
mod session;
mod table;

pub use account::{describe, pending_question, read_move};
pub use {prompt::*, table::Policy};
