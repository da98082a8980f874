//! The `europoly` command: the prompt, the play-test lab and the tools for rules' authors.

mod args;
mod author;
mod cli;
mod lab;
mod language;
mod play;
mod render;
mod review;
mod terminal;
mod usage;

#[cfg(feature = "fuzz")]
pub use play::rehearse;
pub use play::{Policy, describe, duration, pending_question, play, read_move};
pub use render::{Picture, draw_board};
pub use review::review;
pub use {cli::run, lab::Files, lab::train::announce, language::Language};
