//! The `europoly` command: the prompt, the play-test lab and the tools for rules' authors.
//!
//! What is public here is for the Python binding and the fuzzers, and is promised to nobody.
#![doc(hidden)]

mod args;
mod author;
mod cli;
mod help;
mod lab;
mod language;
mod play;
mod profile;
mod render;
mod review;
mod serve;
mod terminal;
mod usage;
mod web;

pub use cli::run;
pub use lab::train::Announcement;
pub use lab::{Files, csv_rows};
pub use language::language_of_locale;
#[cfg(feature = "fuzz")]
pub use play::rehearse;
pub use play::{Autosave, duration, play};
pub use render::{Picture, draw_board};
pub use review::review;
pub use serve::{ServeOptions, resume_table, serve};
