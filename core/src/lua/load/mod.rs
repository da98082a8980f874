//! From a script's text to what it declares.

pub mod actions;
pub mod analysis;
pub mod assignments;
pub mod bytecode;
pub mod compile;
mod decks;
pub mod declare;
pub mod entry;
pub mod freeze;
pub mod modules;
pub mod steps;
pub mod tokens;
mod variables;
pub mod wording;
